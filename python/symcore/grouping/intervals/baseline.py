"""Whether a table has clusters at all: the same search on twins that have none."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from symcore import _core, progress
from symcore.grouping.intervals.distances import Formula, midpoints_and_half_widths, scales_of
from symcore.grouping.intervals.search import Search
from symcore.resampling.comparison import compare

Null: TypeAlias = Literal["cloud", "shuffle"]
Floats: TypeAlias = NDArray[np.float64]

# Every twin is searched anew, so the baseline takes a sample of the rows and fewer starts.
ROWS = 500
ROWS_PER_CLUSTER = 10
FEWEST_STARTS = 4
ROWS_TIMES_STARTS = 2000
# How far from a point rows still count towards its density, in halves of the distance between two prototypes.
REACH = 2 / 3


@dataclass(frozen=True)
class Baseline:
    """A sample of the rows beside its twins.

    Attributes:
        rows: The size of the sample.
        starts: The starts of each search.
        explained: The share of the sample's criterion that clusters remove.
        shuffled_explained: Its mean over the twins.
        shuffled_sd: Its standard deviation over the twins.
        gap: How far the rows thin out between two clusters, in standard errors. Not for shuffles.
        twins_gap: Its mean over the twins.
        p_value: The share of twins, the sample among them, with as deep a gap; of shuffles, that explain as much.
    """

    rows: int
    starts: int
    explained: float | None = None
    shuffled_explained: float | None = None
    shuffled_sd: float | None = None
    gap: float | None = None
    twins_gap: float | None = None
    p_value: float | None = None


@dataclass(frozen=True)
class Sample:
    """The rows on which the test runs. They and their twins get the same search."""

    points: Floats
    clusters: int
    starts: int

    @classmethod
    def of(cls, bounds: Floats, null: Null, clusters: int, starts: int, standardize: bool, seed: int) -> "Sample":
        rows = min(len(bounds), max(ROWS, ROWS_PER_CLUSTER * clusters))
        chosen = np.sort(np.random.default_rng(seed).choice(len(bounds), rows, replace=False))
        points = midpoints_and_half_widths(_from_first_row(bounds[chosen]))
        if standardize:
            points /= scales_of(midpoints_and_half_widths(_from_first_row(bounds)))[:, None]
        if null == "cloud":
            # Copies of a row would pass for a cluster. This also sorts the rows, so their order does not matter.
            points = np.unique(points, axis=0)
        return cls(points, clusters, min(starts, max(FEWEST_STARTS, ROWS_TIMES_STARTS // rows)))

    def baseline(self, null: Null, formula: Formula, twins: int, seed: int, threads: int) -> Baseline:
        none = Baseline(len(self.points), self.starts)
        if not 1 < self.clusters <= len(self.points) or (null == "shuffle" and self.points.shape[1] == 1):
            return none
        search = Search(self.points, formula, seed, threads)
        own_terms = formula.own_terms(self.points[..., 1]).sum() * formula.divisor
        with progress.stage(0, 1, twins + 1):
            removed, whole, gap = self._fit(search)
        if not whole or np.isnan(removed):
            return none
        with progress.stage(1, twins, twins + 1):
            if null == "shuffle":
                # No shuffle changes the criterion of a single cluster.
                shares = (whole - search.table.twins(self.clusters, self.starts, twins, seed, threads)) / (
                    whole + own_terms
                )
            else:
                fits = np.empty((twins, 3))
                for index, cloud in zip(range(twins), _clouds(search.compared, seed), strict=False):
                    with progress.stage(index, 1, twins):
                        fits[index] = self._fit(Search(cloud, formula, seed, threads))
                shares = fits[:, 0] / (fits[:, 1] + own_terms)
        test = compare(removed / (whole + own_terms), shares, "greater")
        found = replace(none, explained=test.observed, shuffled_explained=test.null_mean, shuffled_sd=test.null_sd)
        if null == "shuffle":
            return replace(found, p_value=test.p_value)
        # Gaps near 0 differ by rounding alone, which a tolerance that is a share of their size would not allow for.
        test = compare(round(gap, 9), fits[:, 2].round(9), "greater")
        return replace(found, gap=test.observed, twins_gap=test.null_mean, p_value=test.p_value)

    def _fit(self, search: Search) -> tuple[float, float, float]:
        """What the clusters remove of a single cluster's criterion, that criterion, and the deepest gap."""
        with progress.listening(lambda _share: None):
            whole = search.table.search(1, 1, search.seed, 1)[1][0]
        found, criteria = search.table.search(self.clusters, self.starts, search.seed, search.threads)
        if found is None:
            return np.nan, whole, np.nan
        return whole - criteria.min(), whole, _deepest_gap(search.compared, found)


def _from_first_row(bounds: Floats) -> Floats:
    """Bounds less the first row's lower ones, to 14 digits of the largest.

    The doubles near 1e6 + 0.1, 1e6 + 0.2 and so on are not evenly spaced, which would break ties that the data have.
    """
    largest = np.abs(bounds).max(axis=(0, 2), keepdims=True)
    factors = 10 ** (13 - np.floor(np.log10(np.maximum(largest, 1e-280))))
    shifted: Floats = np.rint((bounds - bounds[:1, :, :1]) * factors) / factors
    return shifted


def _clouds(points: Floats, seed: int) -> Iterator[Floats]:
    """Tables with exactly the covariance of these points, spread evenly along each of their principal axes.

    Of all clouds with one peak, a flat one is the likeliest to show a gap by chance.
    """
    rows, rng = len(points), np.random.default_rng([seed, 1])
    _, lengths, axes = np.linalg.svd((points - points.mean(axis=0)).reshape(rows, -1), full_matrices=False)
    axes = (lengths[:, None] * axes)[: rows - 1]
    while True:
        draws = rng.random((rows, len(axes)))
        yield (np.linalg.qr(draws - draws.mean(axis=0))[0] @ axes).reshape(points.shape)


def _deepest_gap(points: Floats, found: _core.intervals.Partition) -> float:
    """By how many standard errors the rows midway between two prototypes are fewer than those at the sparser one.

    The pairs are the edges of the prototypes' minimum spanning tree. A pair counts the rows in the prism over its
    shared border: that leaves out other clusters, and a convex cloud has no gap within a convex region.
    """
    rows = points.reshape(len(points), -1)
    centres = found.points.reshape(-1, rows.shape[1])
    stretch = np.exp(np.log(found.weights.reshape(centres.shape)).mean(axis=0) / 2)
    rows, centres = (rows - centres[0]) * stretch, (centres - centres[0]) * stretch
    products = centres @ centres.T
    squares = products.diagonal()
    # Squared distances to each prototype, less a term that is the same for all of them.
    scores = squares - 2 * rows @ centres.T
    between = squares + squares[:, None] - 2 * products
    own, deepest = scores.argmin(axis=1), -np.inf
    own_scores = scores.min(axis=1)
    for first, second in _spanning_tree(between):
        if between[first, second] <= 0:
            continue
        # The prototypes lie at -1 and 1.
        places = (scores[:, first] - scores[:, second]) / between[first, second]
        # Moving a row along the pair's line onto their border adds its place times this to its scores.
        slopes = products[second] - products[first]
        # Most rows then still lie nearer their own prototype, which is quicker to see than which is nearest.
        near = own_scores + places * slopes[own] >= scores[:, first] + places * slopes[first]
        near |= own == second
        nearest = (scores[near] + np.outer(places[near], slopes)).argmin(axis=1)
        places = places[near][(nearest == first) | (nearest == second)]
        left, middle, right = np.maximum(1 - np.abs(places - [[-1], [0], [1]]) / REACH, 0)
        surplus = min(left, right, key=np.sum) - middle
        deepest = max(deepest, surplus.sum() / np.sqrt(surplus @ surplus + 1))
    return float(deepest)


def _spanning_tree(distances: Floats) -> Iterator[tuple[int, int]]:
    """Prim's algorithm. SciPy's costs more to call than a whole twin of a small table."""
    waiting, nearest, reach = np.arange(len(distances)) > 0, np.zeros(len(distances), int), distances[0]
    while waiting.any():
        joined = int(np.where(waiting, reach, np.inf).argmin())
        yield int(nearest[joined]), joined
        waiting[joined] = False
        nearest, reach = np.where(distances[joined] < reach, joined, nearest), np.minimum(distances[joined], reach)
