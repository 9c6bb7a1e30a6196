"""What a simulation is, and when it passes."""

import pkgutil
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import Literal

from scipy.stats import binom

LEVEL = 0.05
LEAST_COVERAGE = 0.93
# A rate is beyond sampling error if a true rate at the limit would give it this seldom.
_SELDOM = 0.002


@dataclass(frozen=True)
class Claim:
    """Something that symcore may say of a data set, and how often it should.

    Attributes:
        kind: `false` for what is not so and may be said in 5% of runs; `covers` for a 95% interval holding the truth;
            `power` for what is so and must be found; `published` for a method that is no default, shown for comparison.
        least: For `power`, the share of runs that must find it.
    """

    text: str
    kind: Literal["false", "covers", "power", "published"]
    least: float = 0.8

    def holds(self, said: int, runs: int, *, quick: bool = False) -> bool:
        """A `quick` run has too few trials to meet a floor outright, so it is allowed its sampling error."""
        if self.kind == "false":
            return bool(said <= binom.isf(_SELDOM, runs, LEVEL))
        floor = {"covers": LEAST_COVERAGE, "power": self.least, "published": 0}[self.kind]
        return bool(said >= (binom.ppf(_SELDOM, runs, floor) if quick and floor else floor * runs))


@dataclass(frozen=True)
class Simulation:
    """One kind of data, and what a command says of it.

    Attributes:
        command: The command, with any options that are not defaults.
        data: The data and their nuisances, in a few words.
        trial: From a seed, makes a data set, runs the method on one thread, and tells whether it made each claim.
        runs: At least 400 where a claim is `false` or `covers`.
        quick: How many of those runs the test suite makes; 0 for none.
    """

    command: str
    data: str
    trial: Callable[[int], tuple[bool, ...]]
    claims: tuple[Claim, ...]
    runs: int = 400
    quick: int = 20

    def __post_init__(self) -> None:
        if self.runs < 400 and any(claim.kind in ("false", "covers") for claim in self.claims):
            raise ValueError(f"{self.command} on {self.data}: a rate of errors needs 400 runs")

    def counts(self, seeds: range) -> list[int]:
        """How many of these runs made each claim."""
        return [sum(map(int, said)) for _, *said in zip(self.claims, *map(self.trial, seeds), strict=True)]


def suites() -> Mapping[str, list[Simulation]]:
    package = import_module("calibration.suites")
    names = (module.name for module in pkgutil.iter_modules(package.__path__))
    return {name: import_module(f"{package.__name__}.{name}").SIMULATIONS for name in names}


def numbered() -> Iterator[tuple[str, int, Simulation]]:
    """Every simulation, with its suite and its place there."""
    return ((name, place, each) for name, simulations in suites().items() for place, each in enumerate(simulations))
