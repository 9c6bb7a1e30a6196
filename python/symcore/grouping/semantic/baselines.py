"""Whether a space's neighbours recur in other texts, and how clumped it is."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from symcore import _core, progress
from symcore.grouping.semantic.space import Residuals, Spaces, Texts, nearest
from symcore.resampling.comparison import compare

MIN_TEXTS = 3
MIN_WORDS = 3
TOP = 10
RELABELLINGS = 399


@dataclass(frozen=True)
class Overlap:
    """The share of a word's `TOP` neighbours that two halves of the texts agree on, and that of random lists.

    `relabelled` is the mean share when one half's words are shuffled among those about as common, and `p_value` the
    test against that. Words that are unrelated, however bursty, can change places in this way.
    """

    share: float
    chance: float
    relabelled: float | None
    p_value: float | None


def relative_nearest(texts: Texts, spaces: Spaces, threads: int) -> NDArray[np.float64] | None:
    """Each word's distance to its nearest, over the mean distance. Their mean is the density."""
    with progress.stage(0, 0, 1):
        residuals = Residuals.of(texts, threads)
    if residuals.varies.sum() < MIN_WORDS:
        return None
    _, distances, mean = nearest(spaces.rough_distances(residuals, residuals.varies))
    return distances / mean if mean else None


def overlap(halves: list[Texts], spaces: Spaces, threads: int, relabellings: int = 0, seed: int = 0) -> Overlap | None:
    """Compare the spaces that two halves give to the words which vary in both."""
    if min(map(len, halves)) < MIN_TEXTS:
        return None
    with progress.stage(0, 0, 1):
        residuals = [Residuals.of(half, threads) for half in halves]
    kept = residuals[0].varies & residuals[1].varies
    words = int(kept.sum())
    if words <= TOP + 1:
        return None
    first = spaces.rough_distances(residuals[0], kept)
    progress.report(0.5)
    second = spaces.rough_distances(residuals[1], kept)
    shares = np.divide(_core.semantic.shared_neighbours(first, second, TOP, relabellings, seed), words * TOP)
    test = compare(shares[0], shares[1:], "greater")
    return Overlap(float(shares[0]), TOP / (words - 1), test.null_mean, test.p_value)
