"""Made-up words that follow Zipf's law. Each syllable is a consonant and a vowel."""

from itertools import product

import numpy as np

_SYLLABLES = ["".join(pair) for pair in product("ptkmnslrvd", "aeiou")]
_WORDS = 20_000


def drawn_ranks(rng: np.random.Generator, size: int) -> list[int]:
    weights = (np.arange(_WORDS) + 2.0) ** -1.15
    ranks: list[int] = rng.choice(_WORDS, size, p=weights / weights.sum()).tolist()
    return ranks


def spelled(ranks: list[int]) -> str:
    words = {rank: _word(rank) for rank in set(ranks)}
    return " ".join(map(words.__getitem__, ranks))


def syllables(word: str) -> int:
    return len(word) // 2


def _word(rank: int) -> str:
    """Common words are short: 12 have one syllable, and each further syllable serves twelve times as many."""
    rest, last = divmod(rank, 12)
    return (_word(rest - 1) if rest else "") + _SYLLABLES[(21 * last + rest) % len(_SYLLABLES)]
