"""How well a grouping agrees with known classes."""

from collections.abc import Hashable, Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from symcore.errors import InputError

Labels: TypeAlias = Iterable[Hashable] | NDArray[Any]


def numbered(labels: Labels) -> NDArray[np.int64]:
    """Each label's number, counting from 0 in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    items = labels.tolist() if isinstance(labels, np.ndarray) else labels
    return np.fromiter((numbers.setdefault(label, len(numbers)) for label in items), np.int64)


def corrected_rand(classes: Labels, labels: Labels) -> float:
    """Hubert and Arabie's adjusted Rand index: 1 for the same partition, and 0 on average for an unrelated one."""
    rows, columns = _aligned(classes, labels)
    # Python's integers, because the products pass 64 bits near 100,000 labels.
    both, in_rows, in_columns = (
        int((counts * (counts - 1) // 2).sum())
        for counts in (_cells(rows, columns)[2], np.bincount(rows), np.bincount(columns))
    )
    pairs = len(rows) * (len(rows) - 1) // 2
    denominator = (in_rows + in_columns) * pairs - 2 * in_rows * in_columns
    return 2 * (both * pairs - in_rows * in_columns) / denominator if denominator else 1.0


def f_measure(classes: Labels, clusters: Labels) -> float:
    """Each class's F-measure against the cluster that matches it best, averaged with the class sizes as weights."""
    rows, columns = _aligned(classes, clusters)
    row, column, shared = _cells(rows, columns)
    sizes = np.bincount(rows)
    best = np.zeros(len(sizes))
    np.maximum.at(best, row, 2 * shared / (sizes[row] + np.bincount(columns)[column]))
    return float(best @ sizes / len(rows))


def _aligned(classes: Labels, labels: Labels) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    rows, columns = numbered(classes), numbered(labels)
    if len(rows) != len(columns) or not len(rows):
        raise InputError(f"{len(rows):,} classes cannot be compared with {len(columns):,} labels; give one each a row")
    return rows, columns


def _cells(rows: NDArray[np.int64], columns: NDArray[np.int64]) -> tuple[NDArray[np.int64], ...]:
    """The row, column and count of each occupied cell of the contingency table."""
    cells, counts = np.unique(rows * len(rows) + columns, return_counts=True)
    return *np.divmod(cells, len(rows)), counts
