"""A corpus beside its twins."""

from typing import TYPE_CHECKING

import numpy as np

from symcore.report import palette
from symcore.report.blocks import Block, Facts, Heading, Paragraph, Table, counted, shown
from symcore.report.null_histogram import draw_null
from symcore.sequence.order.method import OrderResult
from symcore.sequence.order.numbers import Numbers, as_frame
from symcore.statistics import rule

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_CONTRAST = {"entropy": ("entropy", ".4f"), "null_mean": ("twins", ".4f"), "order_bits": ("order", ".4f")}
_TEST = {"z": ("z", ".1f"), "p_value": ("p", ".2g")}


def blocks(result: OrderResult) -> list[Block]:
    context = result.conventions["context"]
    given = "the one before" if context == 1 else f"the {context} before"
    # Large corpora have so narrow a null that four decimals would hide it.
    bits = f".{max(4, 1 - int(np.floor(np.log10(result.null_sd or 1))))}f"
    sizes = counted(result.texts, "text"), counted(result.tokens, "sign"), counted(result.types, "type")
    shown_blocks: list[Block] = [
        Heading(f"{result.name}: {', '.join(sizes)}"),
        Facts(
            [
                ("entropy", shown(result.entropy, bits), f"bits in a sign, given {given}"),
                ("relative_entropy", shown(result.relative_entropy, ".4f"), "of the most that so many types allow"),
                (
                    "null_mean",
                    shown(result.null_mean, bits),
                    f"bits in {counted(len(result.null_distribution), 'twin')}",
                ),
                ("null_sd", shown(result.null_sd, bits), "their standard deviation"),
                ("order_bits", shown(result.order_bits, bits), "the order detectable at this size"),
                ("z", shown(result.z, ".1f"), "that order in standard deviations"),
                ("p_value", shown(result.p_value, ".3g"), "the chance of so low an entropy in a twin"),
                ("ljz_p", shown(result.ljz_p, ".4f"), "the share of twins with a higher one"),
                ("repetition_rate", shown(result.repetition_rate, ".4f"), "of repeated signs follow themselves"),
                ("duplicate_share", shown(result.duplicate_share, ".4f"), "of texts repeat an earlier one"),
                ("moved", shown(result.moved, ".4f"), "of the signs differ between a twin and the corpus"),
            ]
        ),
        Heading("The Lee-Jonathan-Ziman rule"),
        Facts(
            [
                ("c_r", shown(result.c_r, ".2f"), f"its gate for writing is {rule.GATE}"),
                ("u_r", shown(result.u_r, ".2f"), f"it sorts scripts at {rule.SEGMENTAL} and {rule.SYLLABIC}"),
                ("verdict", result.verdict, "the rule's answer, which is no evidence of writing"),
                ("gate_share", shown(result.gate_share, ".1%"), "of the shuffled twins pass the same gate"),
            ]
        ),
    ]
    if result.lags is not None:
        shown_blocks += [
            Heading("Order at a distance"),
            Table.of(result.lags, {"lag": ("lag", "d"), **_CONTRAST, **_TEST}),
        ]
    if result.windows is not None:
        columns = {"start": ("after sign", ",d"), **_CONTRAST, **_TEST, "c_r": ("C_r", ".2f"), "verdict": ("rule", "")}
        ranges = {name: result.windows[name].to_numpy() for name in ("entropy", "order_bits")}
        spans = [f"{name} from {values.min():.4f} to {values.max():.4f}" for name, values in ranges.items()]
        shown_blocks += [
            Heading(f"Stretches of {result.windows['tokens'][0]:,} signs"),
            Table.of(result.windows, columns),
            Paragraph(f"The choice of stretch moves {' and '.join(spans)}."),
        ]
    if result.blocks is not None:
        columns = {"size": ("signs", "d"), **_CONTRAST, "relative_entropy": ("entropy / log types", ".4f")}
        shown_blocks += [Heading("Blocks"), Table.of(result.blocks, columns)]
    return shown_blocks


def table(result: OrderResult) -> "pl.DataFrame":
    """The corpus's row, then those of any lags, stretches and blocks, told apart by `part`."""
    import polars as pl

    main = as_frame([vars(result)], Numbers, {"name": str})
    parts = {"lag": result.lags, "window": result.windows, "block": result.blocks}
    extra = [
        frame.with_columns(name=pl.lit(result.name), part=pl.lit(part))
        for part, frame in parts.items()
        if frame is not None
    ]
    return pl.concat([main.with_columns(part=pl.lit("corpus")), *extra], how="diagonal") if extra else main


def draw(result: OrderResult, figure: "Figure") -> None:
    series = [
        (frame, column, name)
        for frame, column, name in (
            (result.lags, "lag", "signs apart"),
            (result.windows, "start", "start of the stretch"),
            (result.blocks, "size", "signs in a block"),
        )
        if frame is not None
    ]
    figure.set_size_inches(6.4, 3.2 + 2.4 * len(series))
    first, *others = figure.subplots(1 + len(series), squeeze=False)[:, 0]
    draw_histogram(result, first)
    for axes, (frame, column, name) in zip(others, series, strict=True):
        axes.plot(frame[column], frame["null_mean"], "s--", color=palette.SHUFFLED, markersize=4, label="twins")
        axes.plot(frame[column], frame["entropy"], "o-", color=palette.OBSERVED, markersize=4, label="observed")
        axes.set(xlabel=name, ylabel="entropy (bits)")
        axes.locator_params("x", integer=True)
        axes.legend()


def draw_histogram(result: OrderResult, axes: "Axes", colour: str = palette.OBSERVED) -> None:
    """The twins' entropies, with the observed one marked."""
    from symcore.report.plots import label

    draw_null(axes, result.null_distribution, result.entropy, colour)
    axes.set_xlabel("entropy (bits)")
    axes.set_title(f"{label(result.name, 28)}: {result.order_bits:.3g} bits of order, p = {result.p_value:.2g}")
    axes.legend(loc="upper center", ncols=2, frameon=True, edgecolor="none", framealpha=1)
