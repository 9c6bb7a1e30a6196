"""The learners that scikit-learn and SciPy supply, and the iterative procedure over any of them."""

import warnings
from itertools import combinations
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from symcore.grouping.linkage import cut
from symcore.grouping.scores import f_measure

Clusterer: TypeAlias = Literal["kmeans", "ward", "single", "complete", "average", "weighted"]
Learner: TypeAlias = Literal["centroid", "svm", Clusterer]
Points: TypeAlias = NDArray[np.float64]
Labels: TypeAlias = NDArray[np.uint32]

FOLDS = 5
# F-measures this close are equal, and the first category wins.
TIE = 1e-12
_KMEANS_STARTS = 10


def clustered(points: Points, clusters: int, learner: Learner, seed: int) -> Labels:
    if learner == "kmeans":
        from sklearn.cluster import KMeans
        from sklearn.exceptions import ConvergenceWarning

        with warnings.catch_warnings():
            # Equal signatures can leave fewer clusters than were asked for, which the F-measure then shows.
            warnings.simplefilter("ignore", ConvergenceWarning)
            found = KMeans(clusters, n_init=_KMEANS_STARTS, random_state=seed % 2**32).fit_predict(points)
        return np.asarray(found, np.uint32)
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import pdist

    return cut(np.asarray(linkage(pdist(points), learner), np.float64), clusters).astype(np.uint32)  # type: ignore[arg-type]


def score(points: Points, labels: Labels, learner: Learner, seed: int) -> float:
    """The weighted F-measure of a learner other than the nearest centroid."""
    labels = np.unique(labels, return_inverse=True)[1].astype(np.uint32)
    sizes = np.bincount(labels)
    if learner != "svm":
        return f_measure(labels, clustered(points, len(sizes), learner, seed))
    predicted = _cross_validated_svm(points, labels, seed)
    hits = np.bincount(labels, predicted == labels)
    return float((2 * hits / (sizes + np.bincount(predicted, minlength=len(sizes)))) @ sizes / len(labels))


def rank(
    points: Points, labels: Labels, learner: Learner, seed: int, start: int | None, steps: int, floor: float = 0
) -> tuple[list[int], list[float]]:
    """The categories as they are selected and the F-measure of each step, up to the first that is below `floor`."""
    categories = range(int(labels.max()) + 1)
    candidates = [list(pair) for pair in combinations(categories, 2)]
    if start is not None:
        candidates = [[start, other] for other in categories if other != start]
    scores: list[float] = []
    while True:
        members = (np.isin(labels, candidate) for candidate in candidates)
        found = np.array([score(points[rows], labels[rows], learner, seed) for rows in members])
        best = int(np.argmax(found >= found.max() - TIE))
        order = candidates[best]
        scores.append(float(found[best]))
        if len(scores) == steps or scores[-1] < floor - TIE:
            return order, scores
        candidates = [[*order, other] for other in categories if other not in order]


def _cross_validated_svm(points: Points, labels: Labels, seed: int) -> Labels:
    """Each document's category as predicted by a linear one-vs-rest SVM that was trained on the other folds."""
    import sklearn
    from sklearn.svm import LinearSVC

    # Stratified folds keep each category in every training set, even if it has only two documents.
    dealt = np.lexsort((np.random.default_rng(seed).permutation(len(labels)), labels))
    folds = np.argsort(dealt) % FOLDS
    predicted = np.empty_like(labels)
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")
        for fold in np.unique(folds):
            tested = folds == fold
            machine = LinearSVC(dual=False, class_weight="balanced", random_state=0)
            predicted[tested] = machine.fit(points[~tested], labels[~tested]).predict(points[tested])
    return predicted
