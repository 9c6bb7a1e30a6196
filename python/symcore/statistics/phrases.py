"""Finding and counting phrases. `numbers` numbers the signs from 1, and a phrase is a row of those, padded with 0."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from symcore.resampling.family import Family
from symcore.resampling.statistic import Statistic

LONGEST_PHRASE = 64


@dataclass(frozen=True)
class PhraseSearch(Statistic):
    """Its totals are the phrases that occur `least` times: all of one length, or the maximal repeats of several.

    Each arrangement gives at most `most`: those that a chain of `order` 0 or 1, fitted to it, explains worst.
    """

    name = "phrase-search"

    numbers: NDArray[np.uint32]
    shortest: int
    longest: int
    least: int
    most: int
    order: int


@dataclass(frozen=True)
class PhraseCounts(Family):
    name = "phrase-counts"

    numbers: NDArray[np.uint32]
    longest: int
    phrases: NDArray[np.uint32]


@dataclass(frozen=True)
class PhraseTexts(Statistic):
    """For each phrase: its count, how many of the `wholes` hold it, and the first `named` of those, or NaN."""

    name = "phrase-texts"

    numbers: NDArray[np.uint32]
    longest: int
    phrases: NDArray[np.uint32]
    wholes: NDArray[np.intp]
    named: int
