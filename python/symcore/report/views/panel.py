"""The panel as tables. Its plots are in `report.panel_plots`."""

from typing import TYPE_CHECKING

import polars as pl

from symcore.panels.method import PanelResult
from symcore.report.blocks import UNDEFINED, Block, Heading, Paragraph, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def blocks(result: PanelResult) -> list[Block]:
    return [*tables(result), Heading("Findings"), *map(Paragraph, result.findings)]


def tables(result: PanelResult) -> list[Block]:
    size = "their own size" if result.budget is None else f"{result.budget:,} signs"
    columns = {
        "name": ("system", ""),
        "group": ("group", ""),
        "entropy": ("H", ".3f"),
        "null_mean": ("twins", ".3f"),
        "order_bits": ("bits", ".3f"),
        "p_value": ("p", ".2g"),
        "c_r": ("C_r", ".1f"),
        "verdict": ("rule says", ""),
    }
    # The rule is on trial here, so it is not asked about the user's own corpora.
    verdicts = pl.when(pl.int_range(pl.len()) >= len(result.own)).then("verdict").otherwise(pl.lit(""))
    shown: list[Block] = [
        Heading(f"{len(result.systems)} systems at {size}: entropy H and dependence of any kind, in bits"),
        Table.of(result.systems.with_columns(verdict=verdicts), columns, frozenset(range(len(result.own)))),
    ]
    for (name,), scores in result.auc.group_by("size", maintain_order=True):
        shown += [Heading(f"AUC at {name} size, with 95% intervals (1 is perfect, 0.5 a coin)"), _auc_table(scores)]
    if len(result.verdicts):
        known = result.verdicts.with_columns(known=pl.coalesce("script", "class"))
        counts = {verdict: (verdict, "d") for verdict in result.verdicts.columns[2:]}
        shown += [
            Heading("What the rule says of known systems"),
            Table.of(known, {"known": ("known as", ""), **counts}),
        ]
    for (name,), nearest in result.nearest.group_by("name", maintain_order=True):
        columns = {"neighbour": ("system", ""), "class": ("class", ""), "distance": ("distance", ".2f")}
        shown += [Heading(f"Nearest to {name}"), Table.of(nearest, columns)]
    return shown


def _auc_table(scores: pl.DataFrame) -> Table:
    sets = scores.group_by("controls", maintain_order=True).agg(pl.col("control_count").max())
    rows = [
        [measure, *(_interval(*figures) for figures in part.select("auc", "low", "high").rows())]
        for (measure,), part in scores.group_by("measure", maintain_order=True)
    ]
    return Table(["measure", *(f"{name} ({count})" for name, count in sets.rows())], rows, [False] * (1 + len(sets)))


def _interval(auc: float | None, low: float, high: float) -> str:
    if auc is None:
        return UNDEFINED
    return f"{auc:.2f} " + "-".join(f"{end:.2f}".removeprefix("0").replace("1.00", "1") for end in (low, high))


def table(result: PanelResult) -> pl.DataFrame:
    return result.systems


def draw(result: PanelResult, figure: "Figure") -> None:
    from symcore.report import panel_plots

    figure.set_size_inches(10, max(6, 1.2 + 0.135 * len(result.systems)))
    grid = figure.add_gridspec(2, 2)
    for place, plot, columns in (
        (grid[:, 0], panel_plots.draw_twins, 5),
        (grid[0, 1], panel_plots.draw_fit, 3),
        (grid[1, 1], panel_plots.draw_auc, 2),
    ):
        part = figure.add_subfigure(place)
        plot(result, part.subplots())
        part.legend(loc="outside lower center", ncols=columns, columnspacing=1, handletextpad=0.4)
