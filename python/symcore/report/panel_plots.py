"""The panel's plots, each drawn on given axes. The caller adds the legend."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from matplotlib.axes import Axes

from symcore.panels.matching import OWN_GROUP
from symcore.panels.method import PanelResult
from symcore.report import palette
from symcore.report.plots import label

OWN = palette.BLACK
_KINDS: dict[str, dict[str, Any]] = {
    "writing": {"color": palette.BLUE, "marker": "o", "s": 18},
    "not writing": {"color": palette.VERMILION, "marker": "s", "s": 20},
    "unknown": {"color": palette.GREEN, "marker": "^", "s": 24},
    OWN_GROUP: {"color": OWN, "marker": "*", "s": 110},
}


def kinds(systems: pl.DataFrame) -> Iterator[tuple[pl.DataFrame, dict[str, Any]]]:
    """The systems of each class, the user's last, with the style of their points."""
    is_own = (pl.col("group") == OWN_GROUP) & (pl.col("source") == "")
    kind = pl.when(is_own).then(pl.lit(OWN_GROUP)).otherwise(pl.col("class").str.replace("-", " "))
    for name, style in _KINDS.items():
        if len(part := systems.filter(kind == name)):
            yield part, {**style, "label": name, "zorder": 3, "linewidths": 0}


def draw_twins(result: PanelResult, axes: Axes) -> None:
    """Each system's entropy, joined to its twins' mean."""
    systems = result.systems.sort("order_bits", "name").with_row_index("row")
    axes.hlines(systems["row"], systems["entropy"], systems["null_mean"], color=palette.SHUFFLED, linewidth=0.8)
    axes.scatter(
        systems["null_mean"], systems["row"], 14, "white", edgecolors=palette.SHUFFLED, zorder=2, label="twins"
    )
    for part, style in kinds(systems):
        axes.scatter(part["entropy"], part["row"], **style)
    axes.set_yticks(systems["row"], [label(name, 24) for name in systems["name"]], fontsize=7)
    own = {own.name for own in result.own}
    for name, tick in zip(systems["name"], axes.get_yticklabels(), strict=True):
        tick.set_fontweight("bold" if name in own else "normal")
    axes.set(xlabel="entropy (bits)", ylim=(-1, len(systems)), title="Each system and its twins")
    axes.tick_params("y", length=0)


def draw_fit(result: PanelResult, axes: Axes) -> None:
    """Entropy against the twins' entropy."""
    for part, style in kinds(result.systems):
        axes.scatter(part["null_mean"], part["entropy"], **style)
    twins = result.systems["null_mean"].to_numpy()
    ends, fit = np.array([twins.min(), twins.max()]), result.regression
    axes.plot(ends, ends, ":", color=palette.SHUFFLED, label="no order")
    if fit.slope is not None and fit.intercept is not None:
        axes.plot(ends, fit.intercept + fit.slope * ends, color=palette.SHUFFLED, label=f"fit, R² = {fit.r2:.2f}")
    axes.set(xlabel="entropy of the twins (bits)", ylabel="entropy (bits)", title="Entropy against the twins'")


def draw_auc(result: PanelResult, axes: Axes) -> None:
    """Each measure's AUC against each set of controls, at the matched size if there is one."""
    size = result.auc["size"][0]
    scores = result.auc.filter(size=size)
    measures, sets = (scores[name].unique(maintain_order=True).to_list() for name in ("measure", "controls"))
    colours = palette.GREEN, palette.ORANGE, palette.SKY, palette.PURPLE, palette.VERMILION
    for index, name in enumerate(sets):
        part = scores.filter(controls=name)
        rows = np.arange(len(measures)) + 0.7 * ((index + 0.5) / len(sets) - 0.5)
        colour = palette.BLUE if name == "all" else colours[index % len(colours)]
        marker, count = palette.MARKERS[index % len(palette.MARKERS)], part["control_count"].to_numpy().max()
        axes.hlines(rows, part["low"].to_numpy(), part["high"].to_numpy(), color=colour, linewidth=1)
        axes.scatter(part["auc"].to_numpy(), rows, 18, colour, marker=marker, label=f"{label(name, 16)} ({count})")
    axes.axvline(0.5, linestyle=":", color=palette.SHUFFLED)
    axes.set_yticks(range(len(measures)), measures)
    axes.set(xlim=(-0.03, 1.03), ylim=(len(measures) - 0.5, -0.5), xlabel=f"AUC at {size} size; a coin scores 0.5")
    axes.set_title("Writing against the controls")


def draw_rule(result: PanelResult, axes: Axes) -> None:
    """Each system on the plane of C_r and U_r."""
    for part, style in kinds(result.systems.drop_nulls("u_r")):
        axes.scatter(part["c_r"], part["u_r"], **style)
    axes.set_title("What the rule makes of each system")
