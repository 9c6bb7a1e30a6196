"""Dynamic clustering of intervals in NumPy. `bounds` has the shape (rows, variables, 2)."""

import numpy as np
from scipy.spatial.distance import cdist

# The factors on midpoint and half-width that make each distance Euclidean, or for Hausdorff's, Manhattan.
FACTORS = {"wasserstein": [1, 3**-0.5], "l2": [2**0.5] * 2, "adaptive-l2": [2**0.5] * 2, "hausdorff": [1, 1]}


def coordinates(bounds, distance="wasserstein"):
    points = np.stack([bounds.mean(axis=2), np.ptp(bounds, axis=2) / 2], axis=2)
    return (points * FACTORS[distance]).reshape(len(bounds), -1)


def descend(points, prototypes, distance):
    """The criterion and labels that one start reaches; an infinite criterion if it empties a cluster."""
    clusters, labels, weights = len(prototypes), None, np.ones_like(prototypes)
    squares = points**2 if distance == "adaptive-l2" else None
    whole = None if squares is None else points.var(axis=0).reshape(-1, 2).sum(axis=1) * len(points)
    for _ in range(300):
        if distance == "hausdorff":
            scores = cdist(points, prototypes, "cityblock")
        else:
            scores = points @ (-2 * weights * prototypes).T
            scores += (weights * prototypes**2).sum(axis=1)
            if squares is not None:
                scores += squares @ weights.T
        previous, labels = labels, scores.argmin(axis=1)
        sizes = np.bincount(labels, minlength=clusters)[:, None]
        if not sizes.all():
            return np.inf, labels
        if np.array_equal(labels, previous):
            break
        if distance == "hausdorff":
            prototypes = np.array([np.median(points[labels == cluster], axis=0) for cluster in range(clusters)])
            continue
        members = (labels == np.arange(clusters)[:, None]).astype(float)
        prototypes = members @ points / sizes
        if squares is not None:
            scatter = (members @ squares - sizes * prototypes**2).reshape(clusters, -1, 2).sum(axis=2)
            free = (scatter > 1e-12 * whole).all(axis=1)
            means = np.exp(np.log(scatter[free]).mean(axis=1, keepdims=True))
            weights[free] = (means / scatter[free]).repeat(2, axis=1)
    residuals = np.abs(points - prototypes[labels])
    return float((residuals if distance == "hausdorff" else weights[labels] * residuals**2).sum()), labels


def first_prototypes(points, clusters, distance, rng):
    """Greedy k-means++ on a sample of twelve rows a cluster, with three candidates for each prototype."""
    if distance == "adaptive-l2" and rng.random() < 0.5:
        return points[rng.choice(len(points), clusters, replace=False)]
    sample = points[rng.choice(len(points), min(12 * clusters, len(points)), replace=False)]
    terms = cdist(sample, sample, "cityblock" if distance == "hausdorff" else "sqeuclidean")
    chosen, gaps = [0], terms[0]
    for draws in rng.random((clusters - 1, 3)):
        candidates = gaps.cumsum().searchsorted(draws * gaps.sum())
        chosen.append(candidates[np.minimum(gaps, terms[candidates]).sum(axis=1).argmin()])
        gaps = np.minimum(gaps, terms[chosen[-1]])
    return sample[chosen]


def lowest(points, clusters, distance, starts, rng):
    draws = (first_prototypes(points, clusters, distance, rng) for _ in range(starts))
    return min(descend(points, prototypes, distance)[0] for prototypes in draws)


def shuffled_lowest(points, clusters, distance, starts, permutations, rng):
    pairs = points.view(np.complex128)
    twins = (rng.permuted(pairs, axis=0).view(np.float64) for _ in range(permutations))
    return [lowest(twin, clusters, distance, starts, rng) for twin in twins]
