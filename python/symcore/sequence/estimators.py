"""Estimators of entropy, for counts of your own."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from symcore import _core, checks
from symcore.errors import InputError
from symcore.statistics.entropy import CountEstimator

Counts: TypeAlias = ArrayLike | Mapping[Any, int]

_MAX_POSSIBLE = 10**100


def entropy(
    counts: Counts, *, estimator: CountEstimator = "plug-in", possible: int | None = None, base: float = 2
) -> float:
    """The entropy of the source that gave these counts.

    Args:
        counts: How often each outcome was seen: a flat list, or a mapping such as a `Counter`. Zeros change nothing.
        estimator: "plug-in" takes the shares as they are, and is too low for a small sample. The others correct that.
        possible: How many outcomes there are, seen or not. NSB needs it, and the others do not use it.
        base: Of the logarithm: 2 for bits, `math.e` for nats.

    Examples:
        >>> round(entropy([1, 2, 3, 2, 1], estimator="chao-shen", base=math.e), 4)
        1.8765
    """
    checks.choice("estimator", estimator, CountEstimator)
    seen = _seen(counts)
    if possible is None and estimator != "nsb":
        possible = len(seen)
    return _core.sequence.entropy(seen, estimator, _possible(possible, seen)) / _bits_per_unit(base)


def nsb_deviation(counts: Counts, *, possible: int, base: float = 2) -> float:
    """The posterior standard deviation of the NSB estimate. The arguments are those of `entropy`."""
    seen = _seen(counts)
    return _core.sequence.nsb_deviation(seen, _possible(possible, seen)) / _bits_per_unit(base)


def _seen(counts: Counts) -> NDArray[np.uint64]:
    problem = InputError("counts must be a flat list of whole numbers, none negative, that add up to 1 to 10^12")
    try:
        array = np.asarray(list(counts.values()) if isinstance(counts, Mapping) else counts)
    except ValueError:
        raise problem from None
    if array.ndim != 1 or array.dtype.kind not in "iuf" or not array.any():
        raise problem
    if not np.all((array >= 0) & (array <= 1e12) & (array == np.floor(array))):
        raise problem
    seen: NDArray[np.uint64] = array[array > 0].astype(np.uint64)
    return seen


def _possible(possible: int | None, seen: NDArray[np.uint64]) -> float:
    if possible is None:
        raise InputError("NSB needs possible=, the number of outcomes that could occur, seen or not")
    if checks.whole("possible", possible, len(seen)) > _MAX_POSSIBLE:
        raise InputError("possible must be at most 10^100")
    return float(possible)


def _bits_per_unit(base: object) -> float:
    if not isinstance(base, Real) or not 1 < float(base) < math.inf:
        raise InputError(f"base must be a number above 1, not {base!r}")
    return math.log2(base)
