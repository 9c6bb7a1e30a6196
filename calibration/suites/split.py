"""The baselines of `split`, and its finding."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator

import symcore
from calibration import sequences as data
from calibration.harness import LEVEL, Claim, Simulation

Maker = Callable[[Generator], data.Texts]


def _trial(make: Maker, true_nulls: tuple[str, ...], seed: int) -> tuple[bool, ...]:
    result = symcore.split(data.made(make, seed), permutations=19, rng=seed, threads=1)
    beaten = {each.null for each in result.baselines if (each.p_value or 1) <= LEVEL}
    return result.finding.startswith("The chunks follow"), *(null in beaten for null in true_nulls)


def _words(lexicon: int, signs: int, rng: Generator) -> data.Texts:
    """Words of 3 to 6 signs, used by Zipf's law."""
    words = data.independent(rng, rng.integers(3, 7, lexicon), np.full(signs, 1 / signs))
    texts = data.independent(rng, np.full(10, 300), data.zipf(lexicon))
    return [np.concatenate([words[word] for word in text]) for text in texts]


def _without(name: str, make: Maker, *true_nulls: str) -> Simulation:
    claims = Claim("The fit beats every baseline", "false"), *(Claim(f"It beats `{n}`", "false") for n in true_nulls)
    return Simulation("split", name, partial(_trial, make, true_nulls), claims, quick=5)


SIMULATIONS = [
    *(_without(name, make, "within") for name, make in data.ORDERLESS.items()),
    _without("Runs, each sign with its own length", data.runs),
    _without("A chain with copies", lambda rng: data.copied(rng, data.chain(rng, texts=200)), "markov-1", "markov-2"),
    _without("A chain in texts of 300 signs", partial(data.chain, texts=4, length=300), "markov-1", "markov-2"),
    _without("A second-order chain", partial(data.chain, order=2, texts=4, length=300), "markov-2"),
    Simulation(
        "split",
        "3,000 words from a lexicon of 1,000, in 20 signs",
        partial(_trial, partial(_words, 1000, 20), ()),
        (Claim("The fit beats every baseline", "power"),),
        50,
        2,
    ),
    Simulation(
        "split",
        "3,000 words from a lexicon of 100 in 150 signs, which a chain imitates",
        partial(_trial, partial(_words, 100, 150), ()),
        (Claim("The fit beats every baseline", "published"),),
        50,
        0,
    ),
]
