"""Whether a space's dense regions are more than chance, and whether its neighbours recur in other texts."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from symcore import _core
from symcore.grouping.semantic.space import Residuals, Spaces, Texts, nearest

MIN_TEXTS = 3
MIN_WORDS = 3
TOP = 10


@dataclass(frozen=True)
class Overlap:
    """The share of a word's `TOP` neighbours that two halves of the texts agree on, and that of random lists."""

    share: float
    chance: float


def relative_nearest(texts: Texts, spaces: Spaces, threads: int) -> NDArray[np.float64] | None:
    """Each word's distance to its nearest, over the mean distance. Their mean is the density."""
    residuals = Residuals.of(texts, threads)
    if residuals.varies.sum() < MIN_WORDS:
        return None
    _, distances, mean = nearest(spaces.rough_distances(residuals, residuals.varies))
    return distances / mean if mean else None


def overlap(halves: list[Texts], spaces: Spaces, threads: int) -> Overlap | None:
    """Compare the spaces that two halves give to the words which vary in both."""
    if min(map(len, halves)) < MIN_TEXTS:
        return None
    residuals = [Residuals.of(half, threads) for half in halves]
    kept = residuals[0].varies & residuals[1].varies
    words = int(kept.sum())
    if words <= TOP + 1:
        return None
    first, second = (spaces.rough_distances(half, kept) for half in residuals)
    return Overlap(_core.semantic.shared_neighbours(first, second, TOP) / (words * TOP), TOP / (words - 1))
