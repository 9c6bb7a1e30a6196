"""The search for the best partition, and the same search on shuffled tables."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from symcore import _core
from symcore.errors import InputError
from symcore.grouping.intervals.distances import Formula
from symcore.resampling.comparison import compare

# The baseline searches every shuffled table anew, so it takes a sample of the rows and fewer starts.
BASELINE_ROWS = 500
BASELINE_ROWS_PER_CLUSTER = 10
BASELINE_FEWEST_STARTS = 4
BASELINE_ROWS_TIMES_STARTS = 2000

# A start reached the best criterion if it is within this factor of it, which allows for rounding.
_SAME_OPTIMUM = 1 + 1e-10


@dataclass(frozen=True)
class Partition:
    """Clusters, numbered in order of their first rows.

    The arrays after `labels` have a row for each cluster and a column for each variable. `terms` holds the parts of
    the criterion.
    """

    labels: NDArray[np.int64]
    midpoints: NDArray[np.float64]
    half_widths: NDArray[np.float64]
    weights: NDArray[np.float64]
    terms: NDArray[np.float64]
    best_starts: int
    discarded_starts: int
    settled: bool


@dataclass(frozen=True)
class Baseline:
    """The share of the criterion that clusters remove, in a sample of the rows and in its shuffles."""

    rows: int
    starts: int
    explained: float | None = None
    shuffled_explained: float | None = None
    shuffled_sd: float | None = None
    p_value: float | None = None


class Search:
    """Clusters one table, given as midpoints and half-widths, under one distance."""

    def __init__(self, points: NDArray[np.float64], formula: Formula, seed: int, threads: int) -> None:
        self.points, self.formula, self.seed, self.threads = points, formula, seed, threads
        self.compared = points[..., : len(formula.weights)]
        weights = np.array(formula.weights, np.float64)
        self.table = _core.intervals.Table(self.compared.ravel(), self.compared[0].size, weights, formula.rule)

    def best(self, clusters: int, starts: int) -> Partition:
        found, criteria = self.table.search(clusters, starts, self.seed, self.threads)
        if found is None:
            raise InputError(self._why_none(clusters, starts))
        firsts = np.full(clusters, len(self.points))
        np.minimum.at(firsts, found.labels, np.arange(len(self.points)))
        order = np.argsort(firsts)
        labels = np.argsort(order)[found.labels]
        points, weights, scatter = (
            values.reshape(clusters, *self.compared.shape[1:])[order]
            for values in (found.points, found.weights, found.scatter)
        )
        terms = (weights * scatter).sum(axis=2) / self.formula.divisor
        if not self.formula.compares_widths:
            terms += [self.formula.own_terms(self.points[labels == cluster, :, 1]) for cluster in range(clusters)]
        return Partition(
            labels=labels,
            midpoints=points[..., 0],
            half_widths=points[..., 1] if self.formula.compares_widths else np.zeros_like(terms),
            weights=weights[..., 0] / self.formula.weights[0],
            terms=terms,
            best_starts=int((criteria <= criteria.min() * _SAME_OPTIMUM).sum()),
            discarded_starts=int(np.isinf(criteria).sum()),
            settled=found.settled,
        )

    def baseline(self, clusters: int, starts: int, permutations: int) -> Baseline:
        """The sample and its shuffles get the same search, which is what makes the p-value exact."""
        rows = min(len(self.points), max(BASELINE_ROWS, BASELINE_ROWS_PER_CLUSTER * clusters))
        starts = min(starts, max(BASELINE_FEWEST_STARTS, BASELINE_ROWS_TIMES_STARTS // rows))
        if clusters == 1 or self.points.shape[1] == 1:
            return Baseline(rows, starts)
        chosen = np.sort(np.random.default_rng(self.seed).choice(len(self.points), rows, replace=False))
        sample = Search(self.points[chosen], self.formula, self.seed, self.threads)
        observed = sample.table.search(clusters, starts, self.seed, self.threads)[1].min()
        shuffled = sample.table.twins(clusters, starts, permutations, self.seed, self.threads)
        # No shuffle changes the criterion of a single cluster.
        whole = sample.table.search(1, 1, self.seed, 1)[1][0]
        if np.isinf(observed) or np.isinf(shuffled).all() or not whole:
            return Baseline(rows, starts)
        total = whole + self.formula.own_terms(sample.points[..., 1]).sum() * self.formula.divisor
        test = compare((whole - observed) / total, (whole - shuffled) / total, "greater")
        return Baseline(rows, starts, test.observed, test.null_mean, test.null_sd, test.p_value)

    def _why_none(self, clusters: int, starts: int) -> str:
        distinct = len(np.unique(self.compared, axis=0))
        if distinct < clusters:
            kind = "rows" if self.formula.compares_widths else "rows of midpoints"
            return f"{clusters:,} clusters need as many different {kind}, and there are {distinct:,}; ask for fewer"
        return f"each of the {starts:,} starts left a cluster empty; ask for more starts or fewer clusters"
