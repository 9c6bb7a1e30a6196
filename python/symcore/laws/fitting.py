"""What every fit of a law reports: whether it is sound, and how close it comes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from symcore import _core, checks
from symcore.errors import InputError

Floats: TypeAlias = NDArray[np.float64]
Status: TypeAlias = Literal["sound", "out of range", "boundary", "too little data", "failed"]

FEWEST_OBSERVATIONS = 20


@dataclass(frozen=True, kw_only=True, eq=False)
class Fit:
    """A law fitted to data.

    Attributes:
        status: "sound"; "out of range" if the parameters are the best ones but break the law's own assumption;
            "boundary" if the best fit is a limit of the law, which has a goodness of fit but no parameters;
            "too little data" or "failed" if there are no figures at all.
        reason: Why the status is not "sound".
    """

    status: Status = "sound"
    reason: str | None = None


@dataclass(frozen=True)
class ChiSquare:
    """Pearson's X², its degrees of freedom and p-value, and the discrepancy C = X² / sample size."""

    chi_square: float
    df: int
    p_value: float | None
    discrepancy: float


def chi_square(observed: ArrayLike, expected: ArrayLike, *, parameters: int, min_expected: float = 1.0) -> ChiSquare:
    """Compare counts with a fit, merging classes from the right until each expects `min_expected`."""
    from scipy.special import chdtrc

    counts, means = np.asarray(observed, float), np.asarray(expected, float)
    if counts.ndim != 1 or counts.shape != means.shape or not (counts.sum() > 0 and means.sum() > 0):
        raise InputError("observed and expected must be lists of the same length, each with a positive sum")
    starts = _pool_starts(means, checked_min_expected(min_expected))
    counts, means = np.add.reduceat(counts, starts), np.add.reduceat(means, starts)
    statistic = float(((counts - means) ** 2 / means).sum())
    df = len(starts) - 1 - parameters
    return ChiSquare(statistic, df, float(chdtrc(df, statistic)) if df > 0 else None, statistic / float(counts.sum()))


def _pool_starts(expected: Floats, min_expected: float) -> NDArray[np.intp]:
    starts, pooled = [], 0.0
    for place, mean in zip(range(len(expected) - 1, -1, -1), expected[::-1].tolist(), strict=True):
        pooled += mean
        if pooled >= min_expected:
            starts.append(place)
            pooled = 0.0
    # Classes at the left that expect too little join the pool to their right.
    starts[-1:] = [0]
    return np.array(starts[::-1])


def checked_min_expected(value: object) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise InputError(f"{checks.subject('min_expected')} must be a number above 0, not {value!r}")
    return float(value)


def r_squared(observed: Floats, expected: Floats) -> float | None:
    """The share of variance that a fit explains, if the data vary."""
    variance = float(np.square(observed - observed.sum() / len(observed)).sum())
    return 1 - float(np.square(observed - expected).sum()) / variance if variance else None


def checked_counts(counts: ArrayLike, name: str = "counts") -> NDArray[np.int64]:
    """`counts` as an array, if it is a flat list of whole numbers that are not negative."""
    try:
        array = np.asarray(counts)
    except ValueError:
        array = np.array(None)
    if array.ndim != 1 or array.dtype.kind not in "iuf" or not np.all((array >= 0) & (array == np.floor(array))):
        raise InputError(f"{name} must be a flat list of whole numbers, none of them negative")
    if array.sum(dtype=float) > _core.frequency.MAX_TOKENS:
        raise InputError(f"{name} may add up to at most {_core.frequency.MAX_TOKENS:,}")
    return array.astype(np.int64)


def fit_notes(fits: Mapping[str, Fit]) -> Iterable[str]:
    """A note for each fit that is not sound. The keys are the fits' titles."""
    return (f"{title} ({fit.status}): {fit.reason}." for title, fit in fits.items() if fit.reason)
