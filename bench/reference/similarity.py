"""Damashek's cosines in NumPy and SciPy."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse


def profiles(texts: list[str], n: int, rng: np.random.Generator | None = None) -> sparse.csr_array:
    """A row of n-gram shares for each text, shuffled first if there is an `rng`. An n-gram must fit 63 bits."""
    points = [np.frombuffer(text.encode("utf-32-le"), np.uint32) for text in texts]
    present = np.bincount(np.concatenate(points)) > 0
    numbers, base = present.cumsum() - 1, int(present.sum())
    grams, shares = [], []
    for text in points:
        signs = numbers[text if rng is None else rng.permutation(text)]
        keys = signs[: len(signs) - n + 1].copy()
        for ahead in range(1, n):
            keys *= base
            keys += signs[ahead : ahead + len(keys)]
        distinct, counts = np.unique(keys, return_counts=True)
        grams.append(distinct)
        shares.append(counts / len(keys))
    columns = np.unique(np.concatenate(grams), return_inverse=True)[1]
    return sparse.csr_array((np.concatenate(shares), columns, np.cumsum([0, *map(len, grams)])))


def cosines(texts: list[str], n: int, rng: np.random.Generator | None = None) -> NDArray[np.float64]:
    rows = profiles(texts, n, rng)
    products = (rows @ rows.T).toarray()
    lengths = np.sqrt(products.diagonal())
    return products / np.outer(lengths, lengths)
