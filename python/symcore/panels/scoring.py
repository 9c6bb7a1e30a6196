"""Whether any measure tells the panel's writing from the rest.

Systems from one source, such as a book's letters and its words, are not independent. So whatever is shuffled or
resampled here is a source.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from symcore.resampling.comparison import compare
from symcore.statistics.rule import VERDICTS

# Which way writing is claimed to lie. Fixed in advance, so an AUC can be worse than a coin's.
DIRECTIONS = {"relative_entropy": -1, "c_r": 1, "repetition_rate": -1, "order_bits": 1, "ljz_p": 1}
CONTROL_SETS = ("molecular", "human-made", "natural")
CLASS_SHUFFLES = 10_000
BOOTSTRAPS = 2000
NEAREST = 5

_WRITING, _CONTROL = pl.col("class") == "writing", pl.col("class") == "not-writing"
_AUC_SCHEMA = {
    **{"measure": str, "controls": str, "size": str, "auc": float, "low": float, "high": float},
    **{"writing_count": int, "control_count": int, "control_sources": int},
}


@dataclass(frozen=True)
class Regression:
    """Least squares of entropy on the twins' mean entropy, over the systems whose class is known.

    Attributes:
        systems: How many there are.
        intercept: The fitted entropy where the twins' is zero.
        slope: The fitted bits for each bit of the twins'.
        r2: The share of variance explained.
        r2_with_class: The same once an indicator of writing is added.
        coefficient: The indicator's coefficient in bits.
        p_value: The chance of one as large, either way, when classes are shuffled among sources.
    """

    systems: int
    intercept: float | None = None
    slope: float | None = None
    r2: float | None = None
    r2_with_class: float | None = None
    coefficient: float | None = None
    p_value: float | None = None


def regress(systems: pl.DataFrame, seed: int) -> Regression:
    known = systems.filter(_WRITING | _CONTROL)
    twin, entropy = known["null_mean"].to_numpy(), known["entropy"].to_numpy()
    if len(known) < 4 or np.ptp(twin) == 0 or np.ptp(entropy) == 0:
        return Regression(len(known))
    design = np.column_stack([np.ones(len(known)), twin])
    solver = np.linalg.pinv(design)
    residuals = np.eye(len(known)) - design @ solver
    intercept, slope = (solver @ entropy).tolist()
    left, total = residuals @ entropy, entropy.var() * len(known)
    r2 = float(1 - left @ left / total)

    # By Frisch and Waugh, an added indicator's coefficient comes from the two sets of residuals.
    members = _members(known)
    writing = members @ (known["class"] == "writing").to_numpy() > 0
    shuffled = np.random.default_rng(seed).permuted(np.tile(writing, (CLASS_SHUFFLES, 1)), axis=1)
    indicators = np.vstack([writing, shuffled]) @ (members @ residuals)
    squares = (indicators**2).sum(axis=1)
    if squares[0] < 1e-12:
        return Regression(len(known), intercept, slope, r2)
    coefficients = indicators @ left / np.maximum(squares, 1e-12)
    p_value = compare(abs(coefficients[0]), np.abs(coefficients[1:]), "greater").p_value
    gain = float(coefficients[0] ** 2 * squares[0] / total)
    return Regression(len(known), intercept, slope, r2, r2 + gain, float(coefficients[0]), p_value)


def auc_table(by_size: dict[str, pl.DataFrame], seed: int) -> pl.DataFrame:
    """Each measure's AUC against each set of controls, with a 95% bootstrap interval."""
    rows = []
    for size, systems in by_size.items():
        added = sorted(set(systems.filter(_CONTROL)["group"]) - set(CONTROL_SETS))
        for measure, direction in DIRECTIONS.items():
            scored = systems.drop_nulls(measure).with_columns(score=pl.col(measure) * direction)
            writing, every_control = scored.filter(_WRITING), scored.filter(_CONTROL)
            for name in (*CONTROL_SETS, *added, "all"):
                controls = every_control if name == "all" else every_control.filter(group=name)
                counts = len(writing), len(controls), controls["source"].n_unique()
                rows.append((measure, name, size, *_auc(writing, controls, seed), *counts))
    return pl.DataFrame(rows, _AUC_SCHEMA, orient="row")


def _auc(writing: pl.DataFrame, controls: pl.DataFrame, seed: int) -> tuple[float | None, ...]:
    if writing.is_empty() or controls.is_empty():
        return None, None, None
    wins = (1 + np.sign(np.subtract.outer(writing["score"].to_numpy(), controls["score"].to_numpy()))) / 2
    rng = np.random.default_rng(seed)
    rows, columns = (
        rng.multinomial(len(members), np.full(len(members), 1 / len(members)), BOOTSTRAPS) @ members
        for members in (_members(writing), _members(controls))
    )
    resampled = (rows @ wins * columns).sum(axis=1) / (rows.sum(axis=1) * columns.sum(axis=1))
    return float(wins.mean()), *np.quantile(resampled, [0.025, 0.975]).tolist()


def _members(systems: pl.DataFrame) -> NDArray[np.float64]:
    """A row for each source, with a 1 for each of its systems. A source of both classes counts as two."""
    _, source = np.unique((systems["class"] + " " + systems["source"]).to_list(), return_inverse=True)
    return np.eye(source.max() + 1)[:, source]


def verdict_table(systems: pl.DataFrame) -> pl.DataFrame:
    """How many systems of each known class and script the rule gives each verdict."""
    return (
        systems.filter(_WRITING | _CONTROL)
        .group_by("class", "script", maintain_order=True)
        .agg((pl.col("verdict") == verdict).sum().cast(pl.Int64).alias(verdict) for verdict in VERDICTS)
    )


def neighbours(systems: pl.DataFrame) -> pl.DataFrame:
    """For every system, the nearest ones of known class from other sources.

    The distance is Euclidean over entropy, order, the logarithm of the number of types and the repetition rate, each in
    standard deviations of the known systems. A measure that either system lacks is left out.
    """
    is_known = systems.select(_WRITING | _CONTROL).to_series().to_numpy()
    points = systems.select("entropy", "order_bits", pl.col("types").log(), "repetition_rate").to_numpy()
    rows = []
    if is_known.sum() > 1:
        spread = pl.DataFrame(points[is_known]).fill_nan(None).std().fill_null(0).to_numpy()[0]
        scaled = points[:, spread > 0] / spread[spread > 0]
        names, classes, groups, sources = (systems[name].to_list() for name in ("name", "class", "group", "source"))
        for name, source, point in zip(names, sources, scaled, strict=True):
            distances = np.sqrt(np.nansum((scaled - point) ** 2, axis=1))
            ranked = [i for i in np.argsort(distances, kind="stable") if is_known[i] and sources[i] != source]
            rows += [(name, names[i], classes[i], groups[i], distances[i]) for i in ranked[:NEAREST]]
    schema = {"name": str, "neighbour": str, "class": str, "group": str, "distance": float}
    return pl.DataFrame(rows, schema, orient="row")
