"""The iterative categorisation procedure, beside random assignment and shuffled labels."""

from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from symcore import _core, progress
from symcore.grouping.scores import f_measure
from symcore.grouping.text_types import learners
from symcore.grouping.text_types.learners import TIE, Clusterer, Labels, Learner, Points
from symcore.resampling.comparison import compare

_RANDOM_ASSIGNMENTS = 1000


@dataclass(frozen=True)
class Score:
    """An F-measure, its means under random assignment and on shuffled labels, and the p-value against the latter."""

    f_measure: float
    baseline: float
    shuffled: float | None
    p_value: float | None


@dataclass(frozen=True)
class Procedure:
    points: Points
    labels: Labels
    permutations: int
    seed: int
    threads: int
    start: int | None = None

    def ranking(self, learner: Learner, cutoff: float) -> tuple[list[int], list[Score], bool]:
        """The categories in order, the score of each step, and whether the last step failed."""
        steps = int(self.labels.max())
        if learner == "centroid":
            order, found = self._signatures.rank(self.start, steps)
        else:
            order, found = learners.rank(self.points, self.labels, learner, self.seed, self.start, steps, cutoff)
        baselines = []
        for step, value in enumerate(found):
            baselines.append(self._baseline(learner, order[: step + 2]))
            if value < max(cutoff, baselines[-1]) - TIE:
                break
        scores = []
        for score in map(_score, found, baselines, self._shuffled_rankings(learner, len(baselines)).T):
            scores.append(score)
            # Also compare with shuffled labels: if one category holds most documents, noise passes the other two.
            if failed := score.f_measure < max(cutoff, score.baseline, score.shuffled or 0) - TIE:
                break
        return order[: len(scores) + 1], scores, failed

    def overall(self, learner: Learner) -> Score:
        """The score on all categories together."""
        steps = int(self.labels.max())
        baseline = self._baseline(learner, list(range(steps + 1)))
        if learner == "centroid":
            # Any order of selection ends with all categories.
            found = self._signatures.rank(self.start, steps)[1][-1]
            return _score(found, baseline, self._shuffled_centroids[:, -1])
        if learner == "svm":
            found, *shuffled = (
                learners.score(self.points, labels, learner, self.seed)
                for labels in [self.labels, *map(self._shuffled_labels, range(self.permutations))]
            )
            return _score(found, baseline, np.array(shuffled))
        clusters = learners.clustered(self.points, steps + 1, learner, self.seed)
        matches = _core.text_types.shuffled_matches(self.labels, clusters, self.permutations, self.seed, self.threads)
        return _score(f_measure(self.labels, clusters), baseline, matches)

    def _baseline(self, learner: Learner, categories: list[int]) -> float:
        """The mean F-measure of random assignments that keep the sizes of the categories."""
        sizes = np.bincount(self.labels)[categories]
        if learner not in get_args(Clusterer):
            # A category's expected F-measure is its share of the documents.
            return float(sizes @ sizes / sizes.sum() ** 2)
        labels = np.repeat(np.arange(len(sizes), dtype=np.uint32), sizes)
        return float(
            _core.text_types.shuffled_matches(labels, labels, _RANDOM_ASSIGNMENTS, self.seed, self.threads).mean()
        )

    def _shuffled_labels(self, replicate: int) -> Labels:
        return self.labels[_core.twins.permutation(len(self.labels), self.seed, "replicate", replicate)]

    @cached_property
    def _signatures(self) -> _core.text_types.Signatures:
        return _core.text_types.Signatures(self.points, self.labels)

    @cached_property
    def _shuffled_centroids(self) -> NDArray[np.float64]:
        """The nearest centroid's F-measures, a row for each shuffle and a column for each step."""
        steps = int(self.labels.max())
        scores = self._signatures.shuffled_rankings(self.start, steps, self.permutations, self.seed, self.threads)
        return scores.reshape(-1, steps)

    def _shuffled_rankings(self, learner: Learner, steps: int) -> NDArray[np.float64]:
        if learner == "centroid":
            return self._shuffled_centroids[:, :steps]
        rows = []
        for replicate in range(self.permutations):
            progress.report(replicate / self.permutations)
            rows.append(
                learners.rank(self.points, self._shuffled_labels(replicate), learner, self.seed, self.start, steps)[1]
            )
        return np.reshape(rows, (-1, steps))


def _score(found: float, baseline: float, shuffled: NDArray[np.float64]) -> Score:
    test = compare(found, shuffled, "greater")
    return Score(found, baseline, test.null_mean, test.p_value)
