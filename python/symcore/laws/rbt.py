"""The Random Book Transformation: the expected frequency spectrum of a random sample of a text."""

import numpy as np
from numpy.typing import ArrayLike

from symcore import _core, checks
from symcore.laws.fitting import Floats, checked_counts


def rbt(counts: ArrayLike, size: int, *, types: ArrayLike | None = None, exact: bool = True) -> Floats:
    """The expected number of types that occur k = 0, 1, … times in a random sample of `size` tokens.

    The list ends where the expectations become negligible. The sample's vocabulary is the sum from k = 1 on.

    Args:
        counts: How often each type occurs in the whole text.
        size: The number of tokens in the sample.
        types: How many types have each count, if not one. They may be fractions, such as `Rgf.spectrum` gives.
        exact: Draw without replacement (hypergeometric). Otherwise each token is kept independently (binomial).
    """
    size = checks.whole("size", size, 0, _core.frequency.MAX_TOKENS)
    ks = checked_counts(counts)
    if types is None:
        ks, types = np.unique(ks, return_counts=True)
    return core_spectrum(ks, types).sampled(size, bool(exact))


def core_spectrum(ks: ArrayLike, types: ArrayLike) -> "_core.frequency.Spectrum":
    return _core.frequency.Spectrum(np.asarray(ks, np.uint64), np.asarray(types, float).ravel())
