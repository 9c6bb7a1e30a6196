"""The orders that `memory` detects and prefers."""

from functools import partial

import symcore
from calibration import chains
from calibration import sequences as data
from calibration.harness import LEVEL, Claim, Simulation
from symcore.sequence.prediction.memory import MemoryResult

_CAVEATS = "may all come from", "would give this too"


def _run(make: chains.Maker, seed: int) -> MemoryResult:
    return symcore.memory(data.made(make, seed), permutations=39, rng=seed, threads=1)


def _orderless(make: chains.Maker, seed: int) -> tuple[bool, ...]:
    result = _run(make, seed)
    return bool(result.detected_order), result.orders["p_value"][1] <= LEVEL


def _chain(make: chains.Maker, order: int, seed: int) -> tuple[bool, ...]:
    result = _run(make, seed)
    found, best = result.detected_order or 0, result.best_order or 0
    return found == order, best == order, found > order, result.orders["p_value"][order + 1] <= LEVEL, best > order


def _unqualified(make: chains.Maker, above: int, seed: int) -> tuple[bool, ...]:
    result = _run(make, seed)
    return ((result.detected_order or 0) > above and not any(words in result.finding for words in _CAVEATS),)


_NONE = Claim("Some order is detected", "false"), Claim("Order 1 has p ≤ 0.05", "false")
_ORDER = (
    Claim("That order is detected", "power"),
    Claim("That order is best", "power"),
    Claim("A higher order is detected", "false"),
    Claim("The next order has p ≤ 0.05", "false"),
    Claim("A higher order is best", "false"),
)
_CHAINS: list[tuple[str, chains.Maker, int]] = [
    *((f"Order {k} in 12 texts of 250 signs", partial(chains.long, order=k), k) for k in (1, 2, 3)),
    *((f"Order {k} in 600 texts of 5 to 7 signs", partial(chains.short, order=k), k) for k in (1, 2, 3)),
    (
        "Order 1 in short texts, with copies and lost signs",
        lambda rng: data.damaged(rng, data.copied(rng, chains.short(rng, texts=150))),
        1,
    ),
]
_RIVALS: list[tuple[str, chains.Maker, int]] = [
    ("Runs of one sign, and nothing else", data.runs, 0),
    ("A fixed opening, and nothing else", chains.opened, 0),
    ("Three sites, each with its own chain of order 1", chains.by_site, 1),
]
SIMULATIONS = [
    *(Simulation("memory", name, partial(_orderless, make), _NONE, quick=3) for name, make in data.ORDERLESS.items()),
    *(Simulation("memory", name, partial(_chain, make, order), _ORDER, quick=3) for name, make, order in _CHAINS),
    *(
        Simulation(
            "memory",
            name,
            partial(_unqualified, make, above),
            (Claim(f"An order above {above} is found, with no caveat", "false"),),
            quick=3,
        )
        for name, make, above in _RIVALS
    ),
]
