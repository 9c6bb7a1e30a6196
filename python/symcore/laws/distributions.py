"""Fits of the Zipf–Mandelbrot, hyper-Pascal and hyper-Poisson laws.

The best fit may be a limit in which b, k or m grows without bound. In the law's own parameters an optimiser would then
drift and stop at arbitrary values. So each law is fitted in bounded coordinates, where a limit is the edge of a box
and can be detected.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc, chdtri

from symcore import _core
from symcore.laws.fitting import (
    FEWEST_OBSERVATIONS,
    Fit,
    Floats,
    checked_counts,
    checked_min_expected,
    chi_square,
    r_squared,
)
from symcore.resampling.comparison import LEVEL
from symcore.result import PYTHON_ONLY

RANK_P_VALUE = "Zipf–Mandelbrot has no p-value: counts sorted by rank bring it near 1 whatever their law."
# The largest C that is commonly accepted.
ACCEPTED_DISCREPANCY = 0.02

_Box: TypeAlias = Sequence[tuple[float, float]]

_NEAR_EDGE = 1e-5
# The bounds of the length laws' coordinates: ln(P(2) / P(1)), t = m / (1 + m), and q.
_LENGTH_BOX = ((-20.0, 20.0), (1e-6, 1 - 1e-6), (0.0, 0.999))


@dataclass(frozen=True, kw_only=True, eq=False)
class DistributionFit(Fit):
    """A law fitted to the counts of the classes x = 1, 2, …

    Attributes:
        log_likelihood: Of the whole sample, in natural units.
        chi_square: Pearson's X² over the pooled classes.
        df: Its degrees of freedom.
        p_value: Its p-value, if `df` is at least 1.
        discrepancy: C = X² / sample size, if the sample is so large that chance alone seldom takes C above 0.02.
        r2: R² of the unpooled counts.
        expected: The count that each class expects. The last takes all remaining probability.
    """

    log_likelihood: float | None = None
    chi_square: float | None = None
    df: int | None = None
    p_value: float | None = None
    discrepancy: float | None = None
    r2: float | None = None
    expected: Floats | None = field(default=None, repr=False, metadata=PYTHON_ONLY)


@dataclass(frozen=True, kw_only=True, eq=False)
class ZipfMandelbrot(DistributionFit):
    """P(x) ∝ (b + x)^−a on the ranks x = 1, 2, … of an inventory, of which the sample may show only a part.

    The fit to the spectrum has no likelihood and no C. Its X² compares six sums over the counts with the law, and
    `expected` is what the law gives each of its own ranks.

    Attributes:
        a_low: The lower end of the 95% interval of `a`, and `a_high` the upper; `None` where the data set no limit.
    """

    a: float | None = None
    b: float | None = None
    a_low: float | None = None
    a_high: float | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class HyperPascal(DistributionFit):
    """P(x + 1) / P(x) = q(k + x − 1) / (m + x − 1) for x ≥ 1."""

    k: float | None = None
    m: float | None = None
    q: float | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class HyperPoisson(DistributionFit):
    """P(x + 1) / P(x) = a / (b + x − 1) for x ≥ 1."""

    a: float | None = None
    b: float | None = None


_F = TypeVar("_F", bound=DistributionFit)


def zipf_mandelbrot(counts: ArrayLike, *, min_expected: float = 1.0, published: bool = False) -> ZipfMandelbrot:
    """Fit the Zipf–Mandelbrot law to the spectrum of the types' counts, with the size of the inventory free.

    The `published` fit is by maximum likelihood on the sample's own ranks. It takes the types that were seen for all
    that there are, so its exponent falls with the size of the sample.
    """
    min_expected = checked_min_expected(min_expected)
    ranked: Floats = -np.sort(-checked_counts(counts).astype(float))
    ranked = ranked[ranked > 0]
    if unfitted := _too_little_data(ZipfMandelbrot, ranked, 3):
        return unfitted
    if ranked[0] == ranked[-1]:
        return ZipfMandelbrot(status="too little data", reason="all types are equally frequent")
    return _fit_ranks(ranked, min_expected) if published else _fit_spectrum(ranked)


def _fit_spectrum(ranked: Floats) -> ZipfMandelbrot:
    if (found := _core.segments.fit_spectrum(ranked)) is None:
        return _failed(ZipfMandelbrot)
    best, box, statistic, df, first, (low, high) = found
    a, offset = math.exp(best[0]), math.exp(best[1])
    expected = first * np.exp(-a * np.log1p(np.arange(len(ranked)) / offset))
    p_value = float(chdtrc(df, statistic))
    fit = ZipfMandelbrot(
        chi_square=statistic,
        df=df,
        p_value=p_value,
        r2=r_squared(ranked, expected),
        expected=expected,
        a_low=low,
        a_high=high,
    )
    flat, geometric = "all types are equally likely", "a and b grow without bound"
    return _with_parameters(fit, best[:2], box[:2], [(flat, geometric), ("b reaches −1", flat)], a=a, b=offset - 1)


def _fit_ranks(ranked: Floats, min_expected: float) -> ZipfMandelbrot:
    places, last = np.arange(len(ranked), dtype=float), len(ranked) - 1
    # The coordinates are the logarithm of drop = ln(P(1) / P(n)), and bend = ln((b + n) / (b + 1)).
    box = (-20.0, 6.0), (1e-4, math.log(last) + 14)
    start = math.log(math.log1p(ranked[0] / ranked[-1])), math.log1p(last / 2)
    best = _core.segments.fit_ranks(ranked / ranked.sum(), start, box)
    if best is None:
        return _failed(ZipfMandelbrot)
    a, offset = math.exp(best[0]) / best[1], last / math.expm1(best[1])
    logs = -a * np.log1p(places / offset)
    # The published fits count the number of ranks as a third parameter.
    fit = ZipfMandelbrot(**_goodness(ranked, logs - np.log(np.exp(logs).sum()), 3, min_expected, published=True))
    fit = replace(fit, p_value=None)
    return _with_parameters(fit, best[1:], box[1:], [("a and b grow without bound", "b reaches −1")], a=a, b=offset - 1)


def hyper_pascal(counts: ArrayLike, *, min_expected: float = 1.0, published: bool = False) -> HyperPascal:
    """Fit the 1-displaced hyper-Pascal law to the counts of the lengths 1, 2, … If `published`, any sample has a C."""
    fit, best = _fit_lengths(HyperPascal, counts, 3, min_expected, published)
    if best is None:
        return fit
    a, m, q = _length_parameters(best)
    limits = [
        ("k reaches 0", "k / m grows without bound"),
        ("m reaches 0", "m grows without bound"),
        ("q reaches 0, which is the hyper-Poisson law", "q reaches 1"),
    ]
    return _with_parameters(fit, best, _LENGTH_BOX, limits, k=a / q if q else None, m=m, q=q)


def hyper_poisson(counts: ArrayLike, *, min_expected: float = 1.0, published: bool = False) -> HyperPoisson:
    """Fit the 1-displaced hyper-Poisson law to the counts of the lengths 1, 2, … If `published`, any sample has a C."""
    fit, best = _fit_lengths(HyperPoisson, counts, 2, min_expected, published)
    if best is None:
        return fit
    a, b, _ = _length_parameters(best)
    limits = [
        ("a reaches 0", "a / b grows without bound"),
        ("b reaches 0", "a and b grow without bound, which is the geometric law"),
    ]
    return _with_parameters(fit, best[:2], _LENGTH_BOX[:2], limits, a=a, b=b)


def _length_parameters(point: Sequence[float]) -> tuple[float, float, float]:
    """a, m and q of the ratio (a + qj) / (m + j)."""
    log_first, t, q = point
    return math.exp(log_first) * t / (1 - t), t / (1 - t), q


def _fit_lengths(
    law: type[_F], counts: ArrayLike, free: int, min_expected: float, published: bool
) -> tuple[_F, list[float] | None]:
    """The goodness of fit at the best coordinates, and those coordinates. With two free parameters, q is 0."""
    observed = np.trim_zeros(checked_counts(counts), "b").astype(float)
    if unfitted := _too_little_data(law, observed, free):
        return unfitted, None
    if len(observed) > _core.segments.MOST_CLASSES:
        return law(status="failed", reason=f"a length exceeds {_core.segments.MOST_CLASSES:,}"), None
    longer = (np.cumsum(observed[:0:-1])[::-1] / observed.sum()).tolist()
    best = _core.segments.fit_lengths(longer, _LENGTH_BOX if free == 3 else (*_LENGTH_BOX[:2], (0.0, 0.0)))
    if best is None:
        return _failed(law), None
    logs = _core.segments.length_log_probabilities(best, len(observed))
    return law(**_goodness(observed, logs, free, min_expected, published=published)), best


def _too_little_data(law: type[_F], counts: Floats, parameters: int) -> _F | None:
    if counts.sum() >= FEWEST_OBSERVATIONS and np.count_nonzero(counts) > parameters:
        return None
    reason = f"it needs {FEWEST_OBSERVATIONS} observations in {parameters + 1} classes"
    return law(status="too little data", reason=reason)


def _failed(law: type[_F]) -> _F:
    return law(status="failed", reason="the search for the best parameters does not converge")


def _goodness(
    observed: Floats, log_probabilities: Floats, parameters: int, min_expected: float, *, published: bool
) -> dict[str, Any]:
    expected = observed.sum() * np.exp(log_probabilities)
    expected[-1] += max(observed.sum() - expected.sum(), 0)
    found = chi_square(observed, expected, parameters=parameters, min_expected=min_expected)
    has_discrepancy = published or chdtri(max(found.df, 1), LEVEL) <= ACCEPTED_DISCREPANCY * observed.sum()
    return vars(found) | {
        "discrepancy": found.discrepancy if has_discrepancy else None,
        "log_likelihood": float(observed @ log_probabilities),
        "r2": r_squared(observed, expected),
        "expected": expected,
    }


def _with_parameters(
    fit: _F, point: Sequence[float], box: _Box, limits: Sequence[tuple[str, str]], **parameters: Any
) -> _F:
    """The fit with its parameters, unless `point` is on an edge. `limits` says what each edge means."""
    # Where m has a limit, the other parameters follow it or no longer matter, so it is named first.
    for axis in sorted(range(len(point)), key=lambda axis: axis != 1):
        for edge, limit in zip(box[axis], limits[axis], strict=True):
            if abs(point[axis] - edge) < _NEAR_EDGE:
                return replace(fit, status="boundary", reason=f"the fit is best where {limit}")
    return replace(fit, **parameters)
