"""Language trees, and how far their levels follow the number of residues."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from symcore.grouping.subgroup.result import SubgroupResult
from symcore.grouping.subgroup.trees import LanguageTree
from symcore.report import palette
from symcore.report.blocks import Block, Facts, Heading, Paragraph, Table, Verbatim, printable, shown

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_ESTIMATORS = {
    "slr": "all roots at once, after Kendall and Holm",
    "mean": "Holm's mean over the frequency slices",
    "sum": "Holm's slices, summed",
    "pooled": "the frequency slices, pooled; symcore's own",
    "margin": "expected over shared roots; symcore's own, experimental",
}
_CLOSEST = 10
# More languages than this get no lines of their own in the plot of slices, and no names in the trees.
_MOST_LINES = 14
_MOST_NAMES = 250


def blocks(result: SubgroupResult) -> list[Block]:
    front = result.groups.filter(tree="broad front")
    facts = [
        ("estimator", result.estimator, _ESTIMATORS[result.estimator]),
        ("languages", f"{len(result.languages):,}", f"{len(result.left_out):,} left out" * bool(result.left_out)),
        ("roots", f"{result.roots_used:,}", f"of {result.roots:,}" * (result.roots_used < result.roots)),
        (
            "spread",
            f"{result.spread:.3f}",
            f"of ln level; shuffled {result.shuffled_spread:.3f}, p = {result.p_value:.2g}",
        ),
        (
            "correlation",
            shown(result.residue_correlation, "+.3f"),
            f"of level with residues; shuffled {shown(result.shuffled_residue_correlation, '+.3f')}",
        ),
        ("agreement", f"{front['in_both'].sum()} of {len(front)}", "groups are also in the neighbour-joining tree"),
    ]
    level = "slr" if result.estimator == "slr" else "level"
    columns = {
        "first": ("language", ""),
        "second": ("with", ""),
        "first_residues": ("residues", ","),
        "second_residues": ("and", ","),
        "shared": ("shared", ","),
        level: (level, ".4f" if result.estimator == "margin" else ",.1f"),
    }
    legend = ["Numbers are bootstrap support in percent."] * bool(result.conventions["resamples"])
    legend.append("An unrooted tree shows groups, but not which branch left first.")
    return [
        *map(Paragraph, _warnings(result)),
        Heading("Separation levels"),
        Facts(facts),
        *(
            block
            for title, tree in _trees(result)
            for block in (Heading(title), Verbatim(_outline(tree, result.languages)))
        ),
        Paragraph(" ".join(legend)),
        Heading("Lowest levels (the latest to part)"),
        Table.of(result.pairs.sort(level, maintain_order=True).head(_CLOSEST), columns),
    ]


def table(result: SubgroupResult) -> pl.DataFrame:
    return result.pairs


def draw(result: SubgroupResult, figure: "Figure") -> None:
    from symcore.report.dendrogram import INCHES_PER_LEAF

    heights = [max(2.6, 0.6 + INCHES_PER_LEAF * min(len(result.languages), _MOST_NAMES)), 3.4]
    figure.set_size_inches(11, sum(heights))
    upper, lower = np.ravel(figure.subfigures(2, 1, height_ratios=heights))  # type: ignore[arg-type]
    if warnings := _warnings(result):
        upper.suptitle("\n".join(warnings), color=palette.MODEL, fontsize=10)
    for axes, (title, tree) in zip(upper.subplots(1, 2), _trees(result), strict=True):
        _draw_tree(axes, tree, result.languages)
        axes.set_title(title + "; support in %" * bool(result.conventions["resamples"]))
    whole, own, slices = lower.subplots(1, 3, width_ratios=[1, 1, 1.3])
    _draw_levels(whole, result, "slr", "slr")
    if result.estimator == "slr":
        _draw_levels(own, result, "shared", "Shared roots")
    else:
        _draw_levels(own, result, "level", result.estimator)
    _draw_slices(slices, result)


def _warnings(result: SubgroupResult) -> list[str]:
    """Warnings to print above the tree. The result's notes give the details."""
    warnings = []
    if result.skipped_slices:
        warnings.append(f"This tree can mislead: '{result.estimator}' had to skip slices. Use 'pooled'.")
    if result.left_out:
        warnings.append(f"Languages left out as too little known to slice: {len(result.left_out):,}.")
    return warnings


def _trees(result: SubgroupResult) -> list[tuple[str, LanguageTree]]:
    front = f"Broad front of {result.estimator} ({'rooted' if result.rooted else 'unrooted'})"
    return [(front, result.tree), ("Neighbour joining of ln slr (unrooted)", result.nj_tree)]


def _outline(tree: LanguageTree, names: Sequence[str]) -> str:
    """A line for each language. A group's support stands on the branch that leads to it."""
    drawn = {leaf: [" " + printable(name)] for leaf, name in enumerate(names)}
    for node, branches in tree.children.items():
        lines = []
        for place, branch in enumerate(branches, 1):
            first, *rest = drawn.pop(branch)
            is_last = place == len(branches)
            fork = "└" if is_last else "├" if place > 1 else "┌" if node == tree.top else "┬"
            stem = tree.percent(branch) or "─"
            lines += [fork + stem + first, *((" " if is_last else "│") + " " * len(stem) + line for line in rest)]
        drawn[node] = lines
    return "\n".join(drawn[tree.top])


def _draw_tree(axes: "Axes", tree: LanguageTree, names: Sequence[str]) -> None:
    from symcore.report import dendrogram

    # Only the topology is drawn. Three branches at the top are two merges at one height.
    heights, rows, merges = [0.0] * len(names), {leaf: leaf for leaf in range(len(names))}, []
    sizes = [1] * len(names)
    for node, (first, *others) in tree.children.items():
        height, rows[node] = 1 + max(heights[rows[branch]] for branch in (first, *others)), rows[first]
        for branch in others:
            heights.append(height)
            sizes.append(sizes[rows[node]] + sizes[rows[branch]])
            merges.append((rows[node], rows[branch], height, sizes[-1]))
            rows[node] = len(heights) - 1
    is_named = len(names) <= _MOST_NAMES
    places = dendrogram.draw(axes, np.array(merges, np.float64), names if is_named else None)
    if tree.rooted:
        x, y = places[-1]
        axes.plot([x, 1.04 * x], [y, y], color=palette.OBSERVED, linewidth=1)
    for node in tree.support if is_named else ():
        place = tuple(places[rows[node]])
        axes.annotate(
            tree.percent(node), place, (-1.5, 1), textcoords="offset points", ha="right", va="bottom", size=6.5
        )
    axes.set_xticks([])
    axes.spines["bottom"].set_visible(False)


def _draw_levels(axes: "Axes", result: SubgroupResult, column: str, title: str) -> None:
    pairs = result.pairs
    residues = np.sqrt((pairs["first_residues"] * pairs["second_residues"]).to_numpy())
    is_crowded = len(pairs) > 500
    axes.scatter(residues, pairs[column], 3 if is_crowded else 12, alpha=0.6, linewidths=0, rasterized=is_crowded)
    axes.set(xlabel="residues of a pair (geometric mean)", ylabel="roots" if column == "shared" else "separation level")
    axes.set_title(f"{title} against residues")


def _draw_slices(axes: "Axes", result: SubgroupResult) -> None:
    from matplotlib.ticker import MaxNLocator

    from symcore.report.plots import label

    languages = len(result.languages)
    frequencies, residues = np.arange(1, languages + 1), np.zeros((languages, languages))
    for frequency, counts in result.slices.select("frequency", "residues").iter_rows():
        residues[frequency - 1] = counts
    if languages > _MOST_LINES:
        axes.fill_between(frequencies, residues.min(1), residues.max(1), alpha=0.3, linewidth=0, label="least to most")
        axes.plot(frequencies, residues.mean(1), label="mean of the languages")
        axes.legend()
    else:
        for index, name in enumerate(result.languages):
            style = "-" if index < len(palette.COLOURS) else "--"
            axes.plot(frequencies, residues[:, index], style, linewidth=1.2, label=label(name, 20))
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=8, labelspacing=0.3)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="languages that have a root", ylabel="residues", ylim=(0, None))
    axes.set_title("Frequency slices")
