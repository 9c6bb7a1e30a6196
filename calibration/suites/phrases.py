"""The finding of `phrases`."""

from collections.abc import Callable
from functools import partial

from numpy.random import Generator

import symcore
from calibration import sequences as data
from calibration.harness import LEVEL, Claim, Simulation

Maker = Callable[[Generator], data.Texts]
_PHRASE = [5, 2, 7, 3]


def _any_phrase(make: Maker, n: int | None, seed: int) -> tuple[bool, ...]:
    result = symcore.phrases(data.made(make, seed), n=n, permutations=19, rng=seed, threads=1)
    return result.significant > 0, bool((result.phrases["null_p_adjusted"] <= LEVEL).any())


def _planted(texts: int, length: int, seed: int) -> tuple[bool, ...]:
    corpus = data.made(lambda rng: data.planted(rng, data.chain(rng, 1, texts, length), _PHRASE, 25), seed)
    found = symcore.phrases(corpus, permutations=99, rng=seed, threads=1).phrases
    return (list(map(str, _PHRASE)) in found.filter(found["p_adjusted"] <= LEVEL)["signs"].to_list(),)


_WITHOUT: dict[str, Maker] = {
    **data.ORDERLESS,
    "Runs, each sign with its own length": data.runs,
    "A strong chain in texts of 6 signs": partial(data.chain, strength=0.6),
    "A strong chain in texts of 300 signs": partial(data.chain, texts=3, length=300, strength=0.6),
    "A chain with copies and lost signs": lambda rng: data.damaged(rng, data.copied(rng, data.chain(rng))),
}
_NONE = Claim("Some phrase stands out", "false"), Claim("The same under `--null markov-1`", "published")
_FOUND = (Claim("That phrase stands out", "power"),)
SIMULATIONS = [
    *(Simulation("phrases", name, partial(_any_phrase, make, None), _NONE, quick=5) for name, make in _WITHOUT.items()),
    Simulation("phrases -n 3", "A weak chain", partial(_any_phrase, data.chain, 3), _NONE, quick=5),
    Simulation("phrases", "4 signs planted in 25 of 300 texts of 6", partial(_planted, 300, 6), _FOUND, 100, 5),
    Simulation("phrases", "4 signs planted 25 times in 2 texts of 900", partial(_planted, 2, 900), _FOUND, 100, 5),
]
