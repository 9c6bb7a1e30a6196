"""What a Kneser-Ney model pays for the signs that it has not seen."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from symcore import _core
from symcore.corpus import Corpus
from symcore.resampling.comparison import Floats

_FEWEST_FOLDS = 10


def with_gaps(corpus: Corpus) -> _core.Corpus:
    return corpus.core.with_gaps(corpus.gap_before, corpus.gap_after)


@dataclass(frozen=True)
class Folds:
    """The stretches of a corpus that are left out in turn: its whole texts if they are enough, or else its tenths.

    Attributes:
        cuts: Where each starts among the corpus's signs, and last their number.
    """

    cuts: NDArray[np.uint32]
    are_texts: bool

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        cuts = corpus.offsets[np.r_[True, np.diff(corpus.wholes) != 0, True]]
        # Without a text that is most of the corpus, the model would have little left to learn from.
        if len(cuts) > _FEWEST_FOLDS and 2 * int(np.diff(cuts).max()) <= corpus.tokens:
            return cls(cuts, True)
        return cls(np.unique(np.arange(_FEWEST_FOLDS + 1) * corpus.tokens // _FEWEST_FOLDS).astype(np.uint32), False)

    @property
    def sizes(self) -> NDArray[np.int64]:
        return np.diff(self.cuts).astype(np.int64)

    @property
    def unit(self) -> str:
        return "text" if self.are_texts else "tenth"


def mean_and_error(sums: NDArray[np.number], sizes: NDArray[np.integer]) -> tuple[float, float]:
    """The mean of some values and its standard error, from their sum and number in each of two folds or more."""
    mean, folds = sums.sum() / sizes.sum(), np.count_nonzero(sizes)
    return float(mean), float(np.sqrt(np.square(sums - mean * sizes).sum() * folds / (folds - 1)) / sizes.sum())


def is_gain(sums: NDArray[np.number], sizes: NDArray[np.integer]) -> bool:
    """Whether the mean is over two standard errors above 0."""
    mean, error = mean_and_error(sums, sizes)
    return mean > 2 * error


def best_order(bits: Floats, folds: Folds) -> int:
    """The smallest order that no higher one beats, from the `bits` of each fold at each order."""
    sizes = folds.sizes
    return next(
        order
        for order, own in enumerate(bits.T)
        if not any(is_gain(own - higher, sizes) for higher in bits.T[order + 1 :])
    )
