"""`similarity` prints no p-value. What it asserts is which document or set is nearest, and how well sets are sorted."""

from functools import partial

import numpy as np

import symcore
from calibration.harness import Claim, Simulation

_SYLLABLES = [consonant + vowel for consonant in "ktpslmnvr" for vowel in "aeiou"]
_WEIGHTS = 1 / np.arange(1, 1001)
_WORDS = np.array(["".join(np.random.default_rng(n).choice(_SYLLABLES, 1 + n % 3)) for n in range(len(_WEIGHTS))])


def _source(rng: np.random.Generator) -> np.ndarray:
    """One language, with each author's own liking for each word."""
    weights = _WEIGHTS * rng.lognormal(0, 0.3, len(_WEIGHTS))
    return np.asarray(weights / weights.sum())


def _texts(rng: np.random.Generator, source: np.ndarray, lengths: list[int]) -> list[str]:
    return [" ".join(rng.choice(_WORDS, length, p=source).tolist()) for length in lengths]


def _neighbour(own: list[int], others: list[int], centroid: str, seed: int) -> tuple[bool, bool]:
    rng = np.random.default_rng(seed)
    texts = _texts(rng, _source(rng), own) + _texts(rng, _source(rng), others)
    run = partial(symcore.similarity, texts, centroid=centroid, permutations=0, threads=1)
    corrected, plain = (int(run(rank_by=by).neighbours["neighbour"][0]) <= len(own) for by in ("corrected", "damashek"))
    return corrected, plain


def _small_set(seed: int) -> tuple[bool, bool]:
    rng = np.random.default_rng(seed)
    sets = {"small": _texts(rng, _source(rng), [300] * 3), "large": _texts(rng, _source(rng), [300] * 30)}
    run = partial(symcore.similarity, sets=sets, permutations=0, threads=1)
    corrected, plain = (run(rank_by=by).to_dict()["sorting"][0]["nearest_set"] for by in ("corrected", "damashek"))
    return corrected == "small", plain == "small"


def _one_source(sizes: tuple[int, int], copies: int, seed: int) -> tuple[bool, bool]:
    rng = np.random.default_rng(seed)
    source = _source(rng)
    sets = {str(n): _texts(rng, source, list(rng.integers(50, 200, size))) * copies for n, size in enumerate(sizes)}
    run = partial(symcore.similarity, sets=sets, permutations=0, threads=1)
    return (run().balanced_accuracy or 0) >= 0.8, (run(rank_by="damashek", keep_copies=True).accuracy or 0) >= 0.8


def _nearest(data: str, own: list[int], others: list[int], centroid: str = "none") -> Simulation:
    claims = Claim("The nearest is by the same author", "power"), Claim("`--rank-by damashek`: the same", "published")
    command = "similarity" if centroid == "none" else f"similarity --centroid {centroid}"
    return Simulation(command, data, partial(_neighbour, own, others, centroid), claims, runs=200, quick=10)


_SORTED = (
    Claim("The balanced accuracy is 80% or more", "false"),
    Claim("`--rank-by damashek --keep-copies`: the accuracy is", "published"),
)
SIMULATIONS = [
    _nearest("Four texts of 300 words, and another author's two of 5,000", [300] * 4, [5000] * 2),
    _nearest("The same", [300] * 4, [5000] * 2, "shared"),
    _nearest("Three texts of 2,000 words, and another author's 60 of 15", [2000] * 3, [15] * 60),
    Simulation(
        "similarity --sets",
        "A set of 3 texts, and another author's of 30",
        _small_set,
        (Claim("A text returns to the small set", "power"), Claim("`--rank-by damashek`: the same", "published")),
        runs=200,
        quick=10,
    ),
    Simulation("similarity --sets", "One author in sets of 5 and 30", partial(_one_source, (5, 30), 1), _SORTED),
    Simulation(
        "similarity --sets", "One author in two sets, each text twice", partial(_one_source, (10, 10), 2), _SORTED
    ),
]
