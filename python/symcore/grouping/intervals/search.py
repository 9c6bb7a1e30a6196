"""The search for the best partition."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from symcore import _core
from symcore.errors import InputError
from symcore.grouping.intervals.distances import Formula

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

    def _why_none(self, clusters: int, starts: int) -> str:
        distinct = len(np.unique(self.compared, axis=0))
        if distinct < clusters:
            kind = "rows" if self.formula.compares_widths else "rows of midpoints"
            return f"{clusters:,} clusters need as many different {kind}, and there are {distinct:,}; ask for fewer"
        return f"each of the {starts:,} starts left a cluster empty; ask for more starts or fewer clusters"
