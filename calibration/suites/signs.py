"""The two findings of `signs`."""

from collections.abc import Callable
from functools import partial

import numpy as np
import polars as pl
from numpy.random import Generator

import symcore
from calibration import sequences as data
from calibration.harness import LEVEL, Claim, Simulation
from symcore.sequence.signs.method import STABLE, SignsResult

Maker = Callable[[Generator], data.Texts]


def _result(make: Maker, seed: int, twins: int) -> tuple[SignsResult, pl.DataFrame]:
    result = symcore.signs(data.made(make, seed), permutations=twins, rng=seed, threads=1)
    return result, result.alike.filter(pl.col("p_adjusted") <= LEVEL)


def _anything(make: Maker, seed: int) -> tuple[bool, ...]:
    result, alike = _result(make, seed, 19)
    return bool((result.positions["p_adjusted"] <= LEVEL).any()), len(alike) > 0


def _opener(seed: int) -> tuple[bool, ...]:
    def make(rng: Generator) -> data.Texts:
        return [np.r_[5, text[1:]] if rng.random() < 0.15 else text for text in data.short(rng, 200)]

    return ("initial" in _result(make, seed, 99)[0].signs.filter(sign="5")["prefers"][0],)


def _classes(seed: int) -> tuple[bool, ...]:
    stable = _result(data.classes, seed, 99)[1].filter(pl.col("stability") >= STABLE)
    same = [int(first) // 3 == int(second) // 3 for first, second in stable["first", "second"].rows()]
    return sum(same) == 12, not all(same)


def _runs(rng: Generator) -> data.Texts:
    """As `data.runs`, but any sign may open a text."""
    texts = (rng.integers(5, size=(80, 1)) + rng.integers(1, 5, (80, 8)).cumsum(axis=1)) % 5
    return [np.repeat(text, 1 + rng.poisson(text)) for text in texts]


_WITHOUT: dict[str, Maker] = {
    "Independent signs in texts of 1 to 500 signs": data.unequal,
    "A sorted file of short texts": data.sorted_by_signs,
    "Sites and copies, with 10% of the signs lost": lambda rng: data.damaged(
        rng, data.copied(rng, data.sites(rng)), 0.1
    ),
    "Runs, each sign with its own length": _runs,
}
_NONE = Claim("Position matters for some sign", "false"), Claim("Two signs are alike", "false")
_CLASSES = Claim("All 12 couples of one class are alike", "power"), Claim("Another couple is alike", "false")
SIMULATIONS = [
    *(Simulation("signs", name, partial(_anything, make), _NONE, quick=3) for name, make in _WITHOUT.items()),
    Simulation("signs", "A sign opens 15% of 200 texts", _opener, (Claim("It prefers the start", "power"),), 100, 3),
    Simulation("signs", "Four classes of three signs in 150 texts of 6", _classes, _CLASSES, quick=3),
]
