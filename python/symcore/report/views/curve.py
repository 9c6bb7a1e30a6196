from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from symcore.panels.curve import CurveResult
from symcore.report import palette
from symcore.report.blocks import Block, Heading, Paragraph, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_POINT = {
    "kept": ("signs kept", ",d"),
    "pairs": ("pairs", ",d"),
    "entropy": ("entropy", ".3f"),
    "relative_entropy": ("relative", ".3f"),
    "null_mean": ("twins", ".3f"),
    "null_sd": ("SD", ".4f"),
}
_ENDS = {"name": ("system", ""), "class": ("class", "")} | {
    f"{column}_{end}": (
        f"{end if column == 'kept' else ''}\n{_POINT[column][0].split()[-1]}",
        _POINT[column][1],
    )
    for end in ("first", "last")
    for column in ("kept", "relative_entropy", "null_mean")
}
_CLASSES = {"writing": palette.BLUE, "not-writing": palette.VERMILION, "unknown": palette.GREEN}
_OWN = palette.BLACK, palette.PURPLE, palette.ORANGE, palette.SKY


def blocks(result: CurveResult) -> list[Block]:
    parts: list[Block] = []
    for name in result.own:
        parts += [Heading(f"The curve of {name}"), Table.of(result.curves.filter(name=name), _POINT)]
    figures = pl.col("kept", "relative_entropy", "null_mean")
    ends = (
        table(result)
        .group_by("name", "class", maintain_order=True)
        .agg(figures.first().name.suffix("_first"), figures.last().name.suffix("_last"))
    )
    size = f"{result.budget:,} signs" if result.budget else "its own size"
    return [
        *parts,
        Heading(f"The first and last point of each curve, at {size}"),
        Table.of(ends, _ENDS, frozenset(range(len(result.own)))),
        Paragraph(
            "Relative is the entropy of a sign given the one before, as a share of the most that the kept signs allow. "
            "Twins is its mean after shuffling. The gap between the two is the order that can be detected."
        ),
    ]


def table(result: CurveResult) -> pl.DataFrame:
    return pl.concat([result.curves, result.controls.with_columns(pl.lit("control").alias("class"))], how="diagonal")


def draw(result: CurveResult, figure: "Figure") -> None:
    with_panel = result.curves["name"].n_unique() > len(result.own)
    figure.set_size_inches(9 if with_panel else 6.5, 4.6)
    observed = figure.add_subplot(1, 1 + with_panel, 1)
    draw_curves(result, observed)
    figure.legend(loc="outside lower center", ncols=4 if with_panel else 2)
    if with_panel:
        draw_curves(result, figure.add_subplot(1, 2, 2, sharey=observed), twins=True)


def draw_curves(result: CurveResult, axes: "Axes", *, twins: bool = False) -> None:
    """Every system's curve or its twins', the controls, and the user's corpora in bold. The caller adds the legend."""
    from symcore.report.plots import label

    known = result.curves.filter(~pl.col("name").is_in(result.own))
    for class_, colour in _CLASSES.items():
        if len(part := known.filter(pl.col("class") == class_)):
            # One line for the class, broken between its systems.
            ends = np.cumsum(part["name"].rle().struct.field("len").to_numpy().astype(int))
            columns = "kept", "null_mean" if twins else "relative_entropy"
            x, y = (np.insert(part[column].cast(pl.Float64).to_numpy(), ends, np.nan) for column in columns)
            marker, last = palette.MARKERS[list(_CLASSES).index(class_)], (ends + np.arange(len(ends)) - 1).tolist()
            name = class_.replace("-", " ")
            axes.plot(x, y, color=colour, lw=0.8, alpha=0.75, marker=marker, ms=3, markevery=last, label=name)
    for name, dashes in (("random", "-."), ("rigid", ":")):
        part = result.controls.filter(name=name)
        axes.plot(part["kept"], part["relative_entropy"], dashes, color=palette.SHUFFLED, label=f"{name} control")
    for name, colour, marker in zip(result.own, cycle(_OWN), cycle(("*", *palette.MARKERS[3:]))):
        part, shown = result.curves.filter(name=name), label(name, 20)
        if not twins:
            axes.plot(part["kept"], part["relative_entropy"], color=colour, lw=2, marker=marker, label=shown)
        axes.plot(
            part["kept"], part["null_mean"], "--", color=colour, marker=marker, mfc="white", label=f"{shown}, twins"
        )
    axes.set(xlabel="commonest signs kept", ylabel="relative entropy", xlim=(0, None), ylim=(-0.03, 1.03))
    axes.set_title("The same curves after shuffling" if twins else "Rao's curve")
