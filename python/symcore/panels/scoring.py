"""Whether any measure tells the panel's writing from the rest.

Systems from one source, such as a book's letters and its words, are not independent. So every interval here
counts sources.
"""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import polars as pl
from numpy.typing import NDArray

from symcore.statistics.rule import VERDICTS

# Which way writing is claimed to lie. Fixed in advance, so an AUC can be worse than a coin's.
DIRECTIONS = {"relative_entropy": -1, "c_r": 1, "repetition_rate": -1, "order_bits": 1, "ljz_p": 1}
CONTROL_SETS = ("molecular", "human-made", "natural")
NEAREST = 5
_Z = NormalDist().inv_cdf(0.975)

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
        low: The lower end of its 95% interval, and `high` the upper, from errors that are clustered by source (CR2).
        p_value: The two-sided test of that coefficient. The last three need two sources of each class.
    """

    systems: int
    intercept: float | None = None
    slope: float | None = None
    r2: float | None = None
    r2_with_class: float | None = None
    coefficient: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None


def regress(systems: pl.DataFrame) -> Regression:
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
    is_writing = (known["class"] == "writing").to_numpy()
    indicator = residuals @ is_writing
    if (squares := indicator @ indicator) < 1e-12:
        return Regression(len(known), intercept, slope, r2)
    coefficient = float(indicator @ left / squares)
    fit = len(known), intercept, slope, r2, r2 + float(coefficient**2 * squares / total), coefficient
    if min(known.filter(side)["source"].n_unique() for side in (_WRITING, _CONTROL)) < 2:
        return Regression(*fit)
    return Regression(
        *fit,
        *_clustered_test(
            entropy, indicator / squares, residuals - np.outer(indicator, indicator) / squares, _members(known)
        ),
    )


def _clustered_test(
    outcomes: NDArray[np.float64],
    weights: NDArray[np.float64],
    residuals: NDArray[np.float64],
    members: NDArray[np.float64],
) -> tuple[float, ...]:
    """The interval and p-value of the coefficient `weights @ outcomes`, after Bell and McCaffrey (2002).

    `residuals` is the matrix that turns outcomes into residuals. Each source's are scaled up by as much as the fit
    shrinks them, and the degrees of freedom are those of the resulting variance.
    """
    from scipy.special import stdtr, stdtrit

    terms = []
    for member in members > 0:
        shrinkage, axes = np.linalg.eigh(residuals[np.ix_(member, member)])
        scale = np.where(shrinkage > 1e-9, shrinkage, np.inf) ** -0.5
        terms.append(residuals[:, member] @ (axes * scale) @ axes.T @ weights[member])
    products = np.inner(terms, terms)
    if (error := float(np.linalg.norm(np.dot(terms, outcomes)))) < 1e-12:
        return ()
    coefficient, freedom = float(weights @ outcomes), np.trace(products) ** 2 / (products**2).sum()
    margin = float(stdtrit(freedom, 0.975)) * error
    return coefficient - margin, coefficient + margin, float(2 * stdtr(freedom, -abs(coefficient) / error))


def auc_table(by_size: dict[str, pl.DataFrame]) -> pl.DataFrame:
    """Each measure's AUC against each set of controls, with a 95% interval."""
    rows = []
    for size, systems in by_size.items():
        added = sorted(set(systems.filter(_CONTROL)["group"]) - set(CONTROL_SETS))
        for measure, direction in DIRECTIONS.items():
            scored = systems.drop_nulls(measure).with_columns(score=pl.col(measure) * direction)
            writing, every_control = scored.filter(_WRITING), scored.filter(_CONTROL)
            for name in (*CONTROL_SETS, *added, "all"):
                controls = every_control if name == "all" else every_control.filter(group=name)
                counts = len(writing), len(controls), controls["source"].n_unique()
                rows.append((measure, name, size, *auc_interval(writing, controls), *counts))
    return pl.DataFrame(rows, _AUC_SCHEMA, orient="row")


def auc_interval(writing: pl.DataFrame, controls: pl.DataFrame) -> tuple[float | None, ...]:
    if writing.is_empty() or controls.is_empty():
        return None, None, None
    wins = (1 + np.sign(np.subtract.outer(writing["score"].to_numpy(), controls["score"].to_numpy()))) / 2
    # An AUC varies no more than a share among as many trials as the smaller side has sources: Wilson's interval.
    auc, slack = float(wins.mean()), _Z**2 / min(side["source"].n_unique() for side in (writing, controls))
    margin = (slack * auc * (1 - auc) + slack**2 / 4) ** 0.5
    low, high = ((auc + slack / 2 + side * margin) / (1 + slack) for side in (-1, 1))
    return auc, min(max(low, 0), auc), max(min(high, 1), auc)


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
