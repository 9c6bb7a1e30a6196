"""The test of `semantic`'s stability, on words that are unrelated and on words that share topics."""

from functools import partial

import numpy as np

import symcore
from calibration.harness import LEVEL, Claim, Simulation

_WORDS = 60


def _trial(
    seed: int, *, texts: int = 60, length: int = 80, bursty: bool = False, copies: float = 0, topics: float = 0
) -> tuple[bool, ...]:
    rng = np.random.default_rng(seed)
    rates = np.tile(1 / np.arange(3, _WORDS + 3), (texts, 1))
    if bursty:
        # Words differ in how bursty they are, as names and function words do.
        shapes = np.exp(rng.uniform(np.log(0.1), np.log(3), _WORDS))
        rates *= rng.gamma(shapes, 1 / shapes, rates.shape)
    rates *= 1 + topics * (rng.integers(5, size=(texts, 1)) == rng.integers(5, size=_WORDS))
    lengths = 1 + (length * rng.lognormal(-0.25, 0.7, texts)).astype(int)
    counts = rng.multinomial(lengths, rates / rates.sum(axis=1, keepdims=True))
    counts = np.vstack([counts, counts[rng.integers(texts, size=int(copies * texts))]])
    corpus = symcore.Corpus.from_numbers(np.tile(np.arange(_WORDS), len(counts)).repeat(counts.ravel()), counts.sum(1))
    # Three splits cost less than the default ten, and a median of fewer errs more often.
    run = partial(symcore.semantic, corpus, splits=3, rng=seed, threads=1)
    result = run(permutations=20 if bursty and not topics else 0)
    said = [result.stability_p_value <= LEVEL]
    if result.shuffled_density_range:
        said.append(result.density < result.shuffled_density_range[0])
    if copies:
        said.append(run(permutations=0, keep_copies=True).stability_p_value <= LEVEL)
    return tuple(said)


_FALSE, _TRUE = (Claim("Words go together", kind) for kind in ("false", "power"))
SIMULATIONS = [
    Simulation("semantic --splits 3", data, partial(_trial, **options), claims, runs=runs, quick=8)
    for data, options, claims, runs in [
        (
            "Unrelated, bursty words in texts of unequal length",
            {"bursty": True},
            (_FALSE, Claim("The density is below that of all 20 twins", "published")),
            400,
        ),
        (
            "Unrelated words, half of the texts copied",
            {"copies": 0.5},
            (_FALSE, Claim("`--keep-copies`: the same", "published")),
            400,
        ),
        ("Unrelated words in 600 short texts, which repeat by chance", {"texts": 600, "length": 3}, (_FALSE,), 400),
        ("Bursty words of five topics", {"bursty": True, "topics": 8, "texts": 100}, (_TRUE,), 100),
    ]
]
