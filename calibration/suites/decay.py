"""The reach that `decay` finds."""

from functools import partial

import symcore
from calibration import chains
from calibration import sequences as data
from calibration.harness import LEVEL, Claim, Simulation
from symcore.sequence.decay.method import DecayResult

_CAVEATS = "may all come from", "would give this too"
# With fewer twins, the reach cannot be held to its default level of 1%.
_ENOUGH = 99


def _run(make: chains.Maker, seed: int, twins: int = 39) -> DecayResult:
    return symcore.decay(data.made(make, seed), lags=7, permutations=twins, rng=seed, threads=1)


def _orderless(make: chains.Maker, seed: int) -> tuple[bool, ...]:
    return (bool((_run(make, seed).lags["p_adjusted"] <= LEVEL).any()),)


def _chain(make: chains.Maker, seed: int) -> tuple[bool, ...]:
    result = _run(make, seed)
    return bool(result.reach), (result.reach or 0) > 1, bool((result.lags["markov_p_adjusted"] <= LEVEL).any())


def _echo(lag: int, texts: int, length: int, seed: int) -> tuple[bool, ...]:
    reach = _run(partial(chains.echoed, lag=lag, texts=texts, length=length), seed, _ENOUGH).reach or 0
    return reach == lag, reach > lag


def _sparse(seed: int) -> tuple[bool, ...]:
    corpus = data.made(chains.rare_at_edges, seed)
    results = (symcore.decay(corpus, pool=pool, permutations=_ENOUGH, rng=seed, threads=1) for pool in (True, False))
    return tuple(bool(result.reach) for result in results)


def _unqualified(make: chains.Maker, seed: int) -> tuple[bool, ...]:
    result = _run(make, seed)
    return ((result.reach or 0) > 1 and not any(words in result.finding for words in _CAVEATS),)


_CHAIN = (
    Claim("Some lag exceeds the shuffled twins", "power"),
    Claim("The reach is over 1", "false"),
    Claim("Some lag exceeds the Markov twins", "false"),
)
_ECHO = Claim("The reach is that lag", "power"), Claim("The reach is further", "false")
_CHAINS: dict[str, chains.Maker] = {
    "Order 1 in 12 texts of 250 signs": chains.long,
    "Order 1 in 150 texts of 5 to 7 signs": partial(chains.short, texts=150),
    "The same with copies and lost signs": lambda rng: data.damaged(rng, data.copied(rng, chains.short(rng, 1, 150))),
}
_RIVALS: dict[str, chains.Maker] = {
    "Runs of one sign, and nothing else": data.runs,
    "A fixed opening, and nothing else": chains.opened,
    "Three sites, each with its own chain of order 1": chains.by_site,
}
_NONE = (Claim("Some lag exceeds the shuffled twins", "false"),)
_PLAIN = (Claim("The reach is over 1, with no caveat", "false"),)
SIMULATIONS = [
    *(Simulation("decay", name, partial(_orderless, make), _NONE, quick=4) for name, make in data.ORDERLESS.items()),
    *(Simulation("decay", name, partial(_chain, make), _CHAIN, quick=4) for name, make in _CHAINS.items()),
    Simulation("decay", "An echo at lag 5 in 4 texts of 500 signs", partial(_echo, 5, 4, 500), _ECHO, quick=4),
    Simulation("decay", "An echo at lag 3 in 150 texts of 6 signs", partial(_echo, 3, 150, 6), _ECHO, quick=4),
    Simulation(
        "decay",
        "Independent words, with rarer ones at the edges",
        _sparse,
        (Claim("The reach is over 0", "false"), Claim("The same with `--no-pool`", "published")),
        quick=4,
    ),
    *(Simulation("decay", name, partial(_unqualified, make), _PLAIN, quick=4) for name, make in _RIVALS.items()),
]
