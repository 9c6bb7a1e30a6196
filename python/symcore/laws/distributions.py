"""Maximum-likelihood fits of the Zipf–Mandelbrot, hyper-Pascal and hyper-Poisson laws.

The best fit may be a limit in which b, k or m grows without bound. In the law's own parameters an optimiser would then
drift and stop at arbitrary values. So each law is fitted in bounded coordinates, where a limit is the edge of a box
and can be detected.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize

from symcore import _core
from symcore.laws.fitting import FEWEST_OBSERVATIONS, Fit, Floats, checked_counts, chi_square, r_squared
from symcore.result import PYTHON_ONLY

RANK_P_VALUE = "Zipf–Mandelbrot has no p-value: counts sorted by rank bring it near 1 whatever their law."

_Loss: TypeAlias = Callable[[Floats], tuple[float, Sequence[float]]]
_Box: TypeAlias = Sequence[tuple[float, float]]

_OPTIONS = {"ftol": 0, "gtol": 1e-8, "maxiter": 500}
_RESTARTS = 5
_FLAT_GRADIENT = 1e-4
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
        discrepancy: C = X² / sample size.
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
    """P(x) ∝ (b + x)^−a on the ranks x = 1…n."""

    a: float | None = None
    b: float | None = None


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


def zipf_mandelbrot(counts: ArrayLike, *, min_expected: float = 1.0) -> ZipfMandelbrot:
    """Fit the right-truncated Zipf–Mandelbrot law to the types' counts, which are ranked here."""
    ranked: Floats = np.trim_zeros(np.sort(checked_counts(counts))[::-1]).astype(float)
    if unfitted := _too_little_data(ZipfMandelbrot, ranked, 3):
        return unfitted
    if ranked[0] == ranked[-1]:
        return ZipfMandelbrot(status="too little data", reason="all types are equally frequent")
    shares, places, last = ranked / ranked.sum(), np.arange(len(ranked), dtype=float), len(ranked) - 1

    # The coordinates are the logarithm of drop = ln(P(1) / P(n)), and bend = ln((b + n) / (b + 1)).
    def loss(point: Floats) -> tuple[float, Sequence[float]]:
        bend = point[1]
        a, step = math.exp(point[0]) / bend, math.expm1(bend) / last
        stretched = step * places
        logs = np.log1p(stretched)
        weights = np.exp(-a * logs)
        total = weights.sum()
        surplus = shares - weights / total
        by_drop = a * (surplus @ logs)
        by_bend = a * (surplus @ (stretched / (1 + stretched))) / -math.expm1(-bend) - by_drop / bend
        return a * (shares @ logs) + math.log(total), (by_drop, by_bend)

    box = (-20.0, 6.0), (1e-4, math.log(last) + 14)
    start = math.log(math.log1p(ranked[0] / ranked[-1])), math.log1p(last / 2)
    best = _minimise(loss, [start], box)
    if best is None:
        return _failed(ZipfMandelbrot)
    a, offset = math.exp(best[0]) / best[1], last / math.expm1(best[1])
    logs = -a * np.log1p(places / offset)
    # The published fits count the number of ranks as a third parameter.
    fit = ZipfMandelbrot(**_goodness(ranked, logs - np.log(np.exp(logs).sum()), 3, min_expected))
    fit = replace(fit, p_value=None)
    return _with_parameters(fit, best[1:], box[1:], [("a and b grow without bound", "b reaches −1")], a=a, b=offset - 1)


def hyper_pascal(counts: ArrayLike, *, min_expected: float = 1.0) -> HyperPascal:
    """Fit the 1-displaced hyper-Pascal law to the counts of the lengths 1, 2, …"""
    fit, best = _fit_lengths(HyperPascal, counts, 3, min_expected)
    if best is None:
        return fit
    a, m, q = _length_parameters(best)
    limits = [
        ("k reaches 0", "k / m grows without bound"),
        ("m reaches 0", "m grows without bound"),
        ("q reaches 0, which is the hyper-Poisson law", "q reaches 1"),
    ]
    return _with_parameters(fit, best, _LENGTH_BOX, limits, k=a / q if q else None, m=m, q=q)


def hyper_poisson(counts: ArrayLike, *, min_expected: float = 1.0) -> HyperPoisson:
    """Fit the 1-displaced hyper-Poisson law to the counts of the lengths 1, 2, …"""
    fit, best = _fit_lengths(HyperPoisson, counts, 2, min_expected)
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


def _fit_lengths(law: type[_F], counts: ArrayLike, free: int, min_expected: float) -> tuple[_F, list[float] | None]:
    """The goodness of fit at the best coordinates, and those coordinates. With two free parameters, q is 0."""
    observed = np.trim_zeros(checked_counts(counts), "b").astype(float)
    if unfitted := _too_little_data(law, observed, free):
        return unfitted, None
    if len(observed) > _core.segments.MOST_CLASSES:
        return law(status="failed", reason=f"a length exceeds {_core.segments.MOST_CLASSES:,}"), None
    longer = (np.cumsum(observed[:0:-1])[::-1] / observed.sum()).tolist()
    held = [0.0] * (3 - free)
    # If no length is 1, the likelihood has a curved ridge on which r = P(2) / P(1) grows as t falls. Searching over
    # r·t in place of r makes the ridge straight.
    power = 0 if observed[0] else 1

    def in_box(point: Sequence[float]) -> list[float]:
        return [point[0] - power * math.log(point[1]), *point[1:], *held]

    def loss(point: Floats) -> tuple[float, Sequence[float]]:
        value, gradient = _core.segments.length_loss(in_box(point.tolist()), longer)
        gradient[1] -= power * gradient[0] / point[1]
        return value, gradient[:free]

    # Each start has roughly the observed mean: a + qj = m + j at j = mean.
    mean = sum(longer)
    tails = ((0.5, 0.5 * mean / (1 + mean)), (0.1, mean / (1 + mean)), (0.9, 0.0)) if free == 3 else ((0.5, 0.0),)
    starts = [(math.log((mean * (1 - q) * (1 - t) / t + longer[0]) * t**power), t, q)[:free] for t, q in tails]
    best = _minimise(loss, starts, _LENGTH_BOX[:free])
    if best is None:
        return _failed(law), None
    logs = _core.segments.length_log_probabilities(in_box(best), len(observed))
    return law(**_goodness(observed, logs, free, min_expected)), in_box(best)


def _too_little_data(law: type[_F], counts: Floats, parameters: int) -> _F | None:
    if counts.sum() >= FEWEST_OBSERVATIONS and np.count_nonzero(counts) > parameters:
        return None
    reason = f"it needs {FEWEST_OBSERVATIONS} observations in {parameters + 1} classes"
    return law(status="too little data", reason=reason)


def _failed(law: type[_F]) -> _F:
    return law(status="failed", reason="the search for the best parameters does not converge")


def _minimise(loss: _Loss, starts: Iterable[Sequence[float]], box: _Box) -> list[float] | None:
    """The best point from these starts, or `None` if its gradient, projected onto the box, is not near zero."""
    low, high = np.array(box).T

    def search(start: Floats) -> Any:
        return minimize(loss, start, jac=True, bounds=box, method="L-BFGS-B", options=_OPTIONS)  # type: ignore[call-overload]

    best = min((search(np.clip(start, low, high)) for start in starts), key=lambda run: run.fun)
    for _ in range(_RESTARTS):
        if np.abs(np.clip(best.x - best.jac, low, high) - best.x).max() < _FLAT_GRADIENT:
            return list(map(float, best.x))
        # In a narrow valley the search can stall on a stale estimate of the curvature.
        best = search(best.x)
    return None


def _goodness(observed: Floats, log_probabilities: Floats, parameters: int, min_expected: float) -> dict[str, Any]:
    expected = observed.sum() * np.exp(log_probabilities)
    expected[-1] += max(observed.sum() - expected.sum(), 0)
    return asdict(chi_square(observed, expected, parameters=parameters, min_expected=min_expected)) | {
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
                return replace(fit, status="boundary", reason=f"the likelihood is highest where {limit}")
    return replace(fit, **parameters)
