"""Clusters of intervals: their fit, their prototypes and their members."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from symcore.grouping.intervals.method import IntervalsResult
from symcore.report import palette
from symcore.report.blocks import Block, Facts, Heading, Paragraph, Table, shown
from symcore.resampling.comparison import LEVEL

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MEMBERS_LISTED = 8
CLASSES_LISTED = 4
PROTOTYPE_CELLS = 600
PANELS = 12
CLUSTERS_DRAWN = 12
ROWS_DRAWN = 60


def blocks(result: IntervalsResult) -> list[Block]:
    return [
        Heading(f"Interval clusters of {result.name}"),
        Facts(_facts(result)),
        *_baseline(result),
        _clusters(result),
        *_prototypes(result),
    ]


def _facts(result: IntervalsResult) -> list[tuple[str, str, str]]:
    reached = f"reached by {result.best_starts:,} of {result.conventions['starts']:,} starts"
    facts = [
        ("rows", f"{len(result.labels):,}", f"intervals in each: {result.variables.height:,}"),
        ("criterion", f"{result.criterion:,.8g}", f"within clusters; {reached}"),
        ("total inertia", f"{result.total_inertia:,.8g}", "the criterion of a single cluster"),
        ("explained", shown(result.explained, ".1%"), "the share of it that the clusters remove"),
    ]
    if result.corrected_rand is not None:
        facts.append(("corrected Rand", f"{result.corrected_rand:.4f}", "against the classes: 1 the same, 0 by chance"))
    if result.scaling_agreement is not None:
        facts.append(("scaling", f"{result.scaling_agreement:.4f}", "corrected Rand against standardised variables"))
    return facts


def _baseline(result: IntervalsResult) -> list[Block]:
    baseline = result.baseline
    if baseline.p_value is None:
        return []
    rows = f" on {baseline.rows:,} of the rows" if baseline.rows < len(result.labels) else ""
    # Use enough decimals to show the standard deviation. With fewer, the shares could look equal although p is small.
    spec = f".{next((places for places in range(1, 6) if (baseline.shuffled_sd or 1) * 100 * 10**places >= 1), 6)}%"
    shares = (
        f"clusters explain {baseline.shuffled_explained:{spec}} (SD {shown(baseline.shuffled_sd, spec)}), against "
        f"{baseline.explained:{spec}} in the table"
    )
    search = f"Both are the best of {baseline.starts:,} starts{rows}."
    if baseline.gap is None:
        return [Paragraph(f"With each variable shuffled on its own, {shares}: p = {baseline.p_value:.2g}. {search}")]
    finding = "A gap parts at least two of the clusters"
    if baseline.p_value > LEVEL:
        finding = "No gap between the clusters was shown, so they may be cuts through one cloud"
    return [
        Paragraph(
            f"{finding} (p = {baseline.p_value:.2g}). The deepest gap scores {baseline.gap:.1f}, against "
            f"{baseline.twins_gap:.1f} in single clouds with the same covariance. There, {shares}. {search}"
        )
    ]


def _clusters(result: IntervalsResult) -> Table:
    members = result.members
    names = pl.col("name" if "name" in members.columns else "row").cast(pl.String)
    listed = members.group_by("cluster").agg(members=_listed(names, MEMBERS_LISTED))
    frame = result.clusters.join(listed, on="cluster")
    columns = {"cluster": ("cluster", "d"), "size": ("size", ","), "criterion": ("criterion", ",.6g")}
    if "class" in members.columns:
        counts = members.group_by("cluster", "class").len().sort("len", "class", descending=[True, False])
        counted = pl.format("{} ({})", "class", "len")
        frame = frame.join(counts.group_by("cluster").agg(classes=_listed(counted, CLASSES_LISTED)), on="cluster")
        columns["classes"] = ("classes (rows)", "")
    return Table.of(frame.sort("cluster"), columns | {"members": ("members", "")})


def _listed(items: pl.Expr, most: int) -> pl.Expr:
    return items.head(most).str.join(", ") + pl.when(pl.len() > most).then(pl.lit(", …")).otherwise(pl.lit(""))


def _prototypes(result: IntervalsResult) -> list[Block]:
    if result.prototypes.height > PROTOTYPE_CELLS:
        return [Paragraph("The prototypes are too many to print here; the result's JSON has them all.")]
    variables = result.variables["variable"].to_list()
    lower, upper = (result.prototypes[side].to_numpy().reshape(-1, len(variables)) for side in ("lower", "upper"))
    # Three digits of each variable's range, so that close prototypes of large numbers still differ.
    ranges = np.ptp(result.bounds, axis=(0, 2))
    decimals = (2 - np.floor(np.log10(np.where(ranges > 0, ranges, 1)))).astype(int)
    specs = [f"z.{max(places, 0)}f" if -9 < places < 9 else ".4g" for places in decimals]
    cells = [
        [f"[{low:{spec}}, {high:{spec}}]" for low, high, spec in zip(*prototype, specs, strict=True)]
        for prototype in zip(lower, upper, strict=True)
    ]
    # Each table holds as many clusters as fit beside the variables' names.
    width = max(len("cluster 000"), *(len(cell) for prototype in cells for cell in prototype)) + 2
    step = max((80 - min(max(len("prototype"), *map(len, variables)), 24)) // width, 1)
    tables: list[Block] = []
    for first in range(0, len(cells), step):
        part = cells[first : first + step]
        headers = ["prototype", *(f"cluster {first + offset + 1}" for offset in range(len(part)))]
        tables.append(Table(headers, list(zip(variables, *part, strict=True)), [False] + [True] * len(part)))
    return tables


def table(result: IntervalsResult) -> pl.DataFrame:
    return result.members


def draw(result: IntervalsResult, figure: "Figure") -> None:
    """One panel for each variable: each row's interval as a line, over its cluster's prototype as a box."""
    from symcore.report.plots import label

    sizes, variables = result.clusters["size"].to_numpy(), result.variables["variable"].to_list()
    clusters = np.sort(np.argsort(-sizes, kind="stable")[:CLUSTERS_DRAWN])
    members = [np.flatnonzero(result.labels == cluster + 1) for cluster in clusters]
    if len(result.labels) > ROWS_DRAWN:
        members = [rows[:: -(-len(rows) * len(clusters) // ROWS_DRAWN)] for rows in members]
    gap = 2
    heights = np.array([max(len(rows), 3) for rows in members])
    tops = np.cumsum(heights + gap) - heights
    colours = [palette.COLOURS[index % len(palette.COLOURS)] for index in range(len(clusters))]
    fills, edges = ([(colour, opacity) for colour in colours] for opacity in (0.2, 0.7))
    lower, upper = (result.prototypes[side].to_numpy().reshape(len(sizes), -1)[clusters] for side in ("lower", "upper"))

    panels = min(len(variables), PANELS)
    down = -(-panels // 4)
    across = -(-panels // down)
    figure.set_size_inches(max(2.1 * across + 1, 7), down * max(2.2, 0.5 + 0.04 * (heights + gap).sum()) + 0.6)
    grid = figure.subplots(down, across, sharey=True, squeeze=False).ravel()
    for index, axes in enumerate(grid[:panels]):
        left, right = lower[:, index], upper[:, index]
        axes.use_sticky_edges = False
        axes.barh(tops + heights / 2, right - left, heights + 1, left, color=fills, ec=edges)
        for rows, top, height, colour in zip(members, tops, heights, colours, strict=True):
            places = top + (np.arange(len(rows)) + 0.5) * height / len(rows)
            ends = result.bounds[rows, index]
            axes.plot(ends.T, [places, places], color=colour, lw=1, marker="|", ms=2)
        axes.set_title(label(variables[index], 24))
        axes.locator_params(axis="x", nbins=4)
    for axes in grid[panels:]:
        axes.remove()
    grid[0].set_yticks(tops + heights / 2, [f"cluster {cluster + 1} ({sizes[cluster]:,})" for cluster in clusters])
    grid[0].invert_yaxis()

    counts = {
        "rows": (sum(map(len, members)), len(result.labels)),
        "clusters": (len(clusters), len(sizes)),
        "variables": (panels, len(variables)),
    }
    partial = ", ".join(f"{drawn:,} of {whole:,} {what}" for what, (drawn, whole) in counts.items() if drawn < whole)
    figure.suptitle(label(result.name, 70), x=0.01, ha="left")
    figure.supxlabel(f"Lines are rows; boxes are prototypes.{f' Drawn: {partial}.' if partial else ''}", fontsize=8)
