"""Distances between intervals, each a weighted sum over differences of midpoints and of half-widths."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from symcore import checks
from symcore.errors import InputError
from symcore.grouping.intervals.bounds import of_array

FixedDistance: TypeAlias = Literal["wasserstein", "l2", "hausdorff", "tran-duckstein"]
Distance: TypeAlias = Literal[FixedDistance, "adaptive-l2"]


@dataclass(frozen=True)
class Formula:
    """One variable's part of a distance: squared or absolute differences (`rule`), times `weights`, over `divisor`.

    The weights, of the midpoint and then the half-width, are whole numbers so that ties in the data stay ties.
    A formula with no weight for half-widths adds a third of each interval's own squared half-width instead.
    """

    rule: Literal["squares", "adaptive", "absolute"]
    weights: tuple[int, ...]
    divisor: int = 1

    @property
    def compares_widths(self) -> bool:
        return len(self.weights) == 2

    def own_terms(self, half_widths: NDArray[np.float64]) -> NDArray[np.float64]:
        """For each variable, the part of these rows' summed distances that does not depend on the prototype."""
        terms: NDArray[np.float64] = np.square(half_widths[: 0 if self.compares_widths else None]).sum(axis=0) / 3
        return terms


FORMULAS: dict[Distance, Formula] = {
    "wasserstein": Formula("squares", (3, 1), 3),
    "l2": Formula("squares", (2, 2)),
    "adaptive-l2": Formula("adaptive", (2, 2)),
    # The larger difference of bounds is the sum of the absolute differences of midpoint and half-width.
    "hausdorff": Formula("absolute", (1, 1)),
    "tran-duckstein": Formula("squares", (1,)),
}


def midpoints_and_half_widths(bounds: NDArray[np.float64]) -> NDArray[np.float64]:
    """An array of rows, variables and the two coordinates."""
    points, lower, upper = np.empty(bounds.shape), bounds[..., 0], bounds[..., 1]
    np.add(upper, lower, out=points[..., 0])
    np.subtract(upper, lower, out=points[..., 1])
    points /= 2
    return points


def scales_of(points: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each variable's Wasserstein standard deviation; 1 for a variable that is the same in every row."""
    variances = (points - points[0]).var(axis=0)
    scales = np.sqrt(variances[:, 0] + variances[:, 1] / 3)
    return np.where(scales > 0, scales, 1.0)


def interval_distance(first: ArrayLike, second: ArrayLike, *, distance: FixedDistance = "wasserstein") -> float:
    """The distance between two intervals, or its sum over two rows of intervals. All but Hausdorff's are squared.

    Examples:
        >>> interval_distance([1, 3], [2, 8], distance="hausdorff")
        5.0
    """
    checks.choice("distance", distance, FixedDistance)
    if np.shape(first) != np.shape(second):
        raise InputError("both rows must hold the same number of intervals")
    formula, bounds = FORMULAS[distance], of_array([first, second])
    points = midpoints_and_half_widths(bounds.values)
    differences = np.abs(points[0] - points[1])[:, : len(formula.weights)] ** (1 if formula.rule == "absolute" else 2)
    return float((differences * formula.weights).sum() / formula.divisor + formula.own_terms(points[..., 1]).sum())
