"""`intervals`: its test on single clouds of several shapes and on clusters, and its check of scales."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

import symcore
from calibration.harness import LEVEL, Claim, Simulation

Floats: TypeAlias = NDArray[np.float64]
Cloud: TypeAlias = Callable[[np.random.Generator, tuple[int, int]], Floats]

# The fewest twins that allow p = 0.05.
_QUICK: dict[str, Any] = {"starts": 4, "permutations": 19, "threads": 1}


def _bounds(rng: np.random.Generator, midpoints: Floats) -> Floats:
    half_widths = rng.gamma(16, 1 / 16, midpoints.shape)
    return np.stack([midpoints - half_widths, midpoints + half_widths], axis=2)


def _has_clusters(bounds: Floats, seed: int, **options: Any) -> bool:
    p_value = symcore.intervals(bounds, rng=seed, **_QUICK, **options).baseline.p_value
    return p_value is not None and p_value <= LEVEL


def _correlated(rng: np.random.Generator, shape: tuple[int, int]) -> Floats:
    return rng.normal(size=shape) + 1.5 * rng.normal(size=(shape[0], 1))


def _skewed_or_heavy(rng: np.random.Generator, shape: tuple[int, int]) -> Floats:
    if rng.random() < 0.5:
        return np.exp(_correlated(rng, shape) / 2)
    return _correlated(rng, shape) / np.sqrt(rng.chisquare(3, (shape[0], 1)) / 3)


def _flat(rng: np.random.Generator, shape: tuple[int, int]) -> Floats:
    return rng.random(shape) * rng.uniform(2, 10, shape[1])


def _one_cloud(cloud: Cloud, seed: int, *, shuffle: bool = False, untidy: bool = False) -> tuple[bool, ...]:
    rng = np.random.default_rng(seed)
    bounds = _bounds(rng, cloud(rng, (int(rng.choice([20, 60, 200])), int(rng.choice([1, 2, 4, 12])))))
    if untidy:
        bounds = np.repeat(bounds.round(), rng.geometric(0.6, len(bounds)), axis=0)
        bounds = bounds[np.argsort(bounds[:, 0, 0])]
    options = {"clusters": int(rng.integers(2, 5)), "standardize": bool(seed % 2)}
    return tuple(_has_clusters(bounds, seed, null=null, **options) for null in ("cloud", "shuffle")[: 1 + shuffle])


def _on_one_variable(seed: int) -> tuple[bool, ...]:
    rng = np.random.default_rng(seed)
    midpoints = rng.normal(size=(60, 4))
    midpoints[:, 0] += 10 * (np.arange(60) % 3)
    bounds = _bounds(rng, midpoints)
    return tuple(_has_clusters(bounds, seed, clusters=3, standardize=False, null=n) for n in ("cloud", "shuffle"))


def _triangle(rng: np.random.Generator, apart: float) -> tuple[Floats, NDArray[np.int64]]:
    """Midpoints of 60, 40 and 20 rows that differ on three variables of four, and their classes."""
    classes = np.repeat([0, 1, 2], [60, 40, 20])
    return rng.normal(size=(120, 4)) + apart / np.sqrt(2) * np.eye(3, 4)[classes], classes


def _unequal(apart: float, seed: int) -> tuple[bool]:
    rng = np.random.default_rng(seed)
    return (_has_clusters(_bounds(rng, _triangle(rng, apart)[0]), seed, clusters=3, standardize=False),)


def _recovery(bounds: Floats, classes: NDArray[np.int64], standardize: bool | None) -> float | None:
    """The corrected Rand index against the truth, unless the table is refused."""
    try:
        options: dict[str, Any] = _QUICK | {"starts": 20, "permutations": 1}
        return symcore.intervals(bounds, classes=classes, standardize=standardize, **options).corrected_rand
    except symcore.InputError:
        return None


def _loud_noise(seed: int) -> tuple[bool, ...]:
    rng = np.random.default_rng(seed)
    midpoints, classes = _triangle(rng, 6)
    bounds = _bounds(rng, midpoints) * [[1], [1], [1], [rng.choice([5, 1000])]]
    return tuple((score := _recovery(bounds, classes, way)) is not None and score < 0.7 for way in (None, False))


def _common_units(seed: int) -> tuple[bool, ...]:
    rng = np.random.default_rng(seed)
    midpoints, classes = _triangle(rng, 6)
    score = _recovery(_bounds(rng, midpoints), classes, None)
    return (score is not None and score > 0.9,)


_FALSE = Claim("a gap parts the clusters", "false")
_SHUFFLE = Claim("p ≤ 0.05 with `--null shuffle`", "published")
_FOUND = Claim("a gap parts the clusters", "power")
_EITHER = "intervals --[no-]standardize"

SIMULATIONS = [
    Simulation(
        _EITHER,
        "One correlated Gaussian cloud: 20–200 rows, 1–12 variables, 2–4 clusters",
        partial(_one_cloud, _correlated, shuffle=True),
        (_FALSE, _SHUFFLE),
        quick=10,
    ),
    Simulation(_EITHER, "One log-normal or t₃ cloud", partial(_one_cloud, _skewed_or_heavy), (_FALSE,), quick=10),
    Simulation(_EITHER, "One uniform box with unequal sides", partial(_one_cloud, _flat), (_FALSE,), quick=10),
    Simulation(
        _EITHER,
        "One cloud, rounded to whole numbers and sorted, with copied rows",
        partial(_one_cloud, _correlated, untidy=True),
        (_FALSE,),
        quick=10,
    ),
    Simulation(
        "intervals --no-standardize",
        "Three clusters of 20, 10 deviations apart on one variable of four",
        _on_one_variable,
        (_FOUND, _SHUFFLE),
        runs=100,
        quick=5,
    ),
    Simulation(
        "intervals --no-standardize",
        "Clusters of 60, 40 and 20, 5 deviations apart",
        partial(_unequal, 5),
        (_FOUND,),
        runs=100,
        quick=5,
    ),
    Simulation(
        "intervals",
        "Three clusters, and a variable of noise multiplied by 5 or 1,000",
        _loud_noise,
        (
            Claim("wrong clusters (corrected Rand < 0.7)", "false"),
            Claim("the same with `--no-standardize`", "published"),
        ),
        quick=10,
    ),
    Simulation(
        "intervals",
        "Three clusters in common units",
        _common_units,
        (Claim("the right clusters (corrected Rand > 0.9), with no refusal", "power"),),
        runs=100,
        quick=10,
    ),
]
