"""The curves that Sainburg and colleagues (2019) fit to the decay of mutual information."""

from itertools import product

import numpy as np
import polars as pl

from symcore.resampling.comparison import Floats

# The composite has five parameters.
FEWEST_LAGS = 8
_PARAMETERS = "exponential_a", "exponential_b", "power_a", "power_b", "c"
_MODELS = {"exponential": [0, 1, 4], "power law": [2, 3, 4], "composite": [0, 1, 2, 3, 4]}
_SCHEMA = {"model": pl.String, **dict.fromkeys([*_PARAMETERS, "r2"], pl.Float64)}
# Bounds on the logarithms of the parameters' sizes, which keep every term finite.
_BOUNDS = [-40, -12, -40, -12, -40], [10, 2, 10, 3, 10]


def curve(lags: Floats, fit: dict[str, float | None]) -> Floats:
    """The values of a row of `fitted`."""
    return _curve(lags, *(fit[name] or 0 for name in _PARAMETERS))


def _curve(lags: Floats, a: float, rate: float, power_a: float, exponent: float, c: float) -> Floats:
    return a * np.exp(-rate * lags) + power_a * lags**exponent + c


def fitted(lags: Floats, excess: Floats) -> pl.DataFrame:
    """Least squares on the logarithm of a positive `excess`, with every term positive and none rising."""
    if len(lags) < FEWEST_LAGS or np.ptp(excess) == 0:
        return pl.DataFrame(schema=_SCHEMA)
    return pl.DataFrame([{"model": name, **_fit(lags, excess, free)} for name, free in _MODELS.items()], _SCHEMA)


def _fit(lags: Floats, excess: Floats, free: list[int]) -> dict[str, float]:
    from scipy.optimize import least_squares

    def parameters(logs: Floats) -> Floats:
        values = np.zeros(len(_PARAMETERS))
        values[free] = np.exp(logs)
        return values * [1, 1, 1, -1, 1]

    def residuals(logs: Floats) -> Floats:
        return np.log(_curve(lags, *parameters(logs)) / excess)

    low, high = np.array(_BOUNDS)[:, free]
    top, floor = excess.max(), excess.min() / 2
    # Either term may be the one that falls first, so each starts both steep and shallow.
    starts = {
        tuple(np.log([top, rate, top / 2, exponent, floor])[free].clip(low, high))
        for rate, exponent in product([1, 0.1], [0.5, 2])
    }
    best = min(
        (least_squares(residuals, start, bounds=(low, high)) for start in sorted(starts)), key=lambda fit: fit.cost
    )
    values = parameters(best.x)
    r2 = 1 - 2 * best.cost / (len(lags) * np.log(excess).var())
    return {**{_PARAMETERS[place]: float(values[place]) for place in free}, "r2": float(r2)}
