"""Rieger's semantic space in NumPy."""

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]


def table(words: NDArray[np.int64], texts: NDArray[np.int64]) -> Matrix:
    """Counts, words by texts, from the word and the text of each token."""
    width = int(texts.max()) + 1
    return np.bincount(words * width + texts, minlength=(int(words.max()) + 1) * width).reshape(-1, width).astype(float)


def space(counts: Matrix, lengths: Matrix | None = None) -> tuple[Matrix, Matrix, Matrix]:
    """α, δ1 and δ2."""
    lengths = counts.sum(axis=0) if lengths is None else lengths
    residuals = counts - np.outer(counts.sum(axis=1), lengths / lengths.sum())
    residuals /= np.linalg.norm(residuals, axis=1, keepdims=True)
    correlations = residuals @ residuals.T
    first = _distances(correlations)
    return correlations, first, _distances(first)


def density(distances: Matrix) -> float:
    words = len(distances)
    mean = distances.sum() / (words * (words - 1))
    np.fill_diagonal(distances, np.inf)
    return float(distances.min(axis=1).mean() / mean)


def shuffled_density(words: NDArray[np.int64], texts: NDArray[np.int64], rng: np.random.Generator) -> float:
    return density(space(table(rng.permutation(words), texts))[2])


def _distances(points: Matrix) -> Matrix:
    squares = points @ points.T
    lengths = squares.diagonal().copy()
    squares *= -2
    squares += lengths
    squares += lengths[:, None]
    return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)
