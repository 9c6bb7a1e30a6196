"""The built-in examples of `frequency` and `segments`: texts of made-up words, in which each vowel is a syllable."""

from itertools import product

import numpy as np

_SYLLABLES = ["".join(pair) for pair in product("ptkmnslrvd", "aeiou")]
_WORDS = 20_000


def syllables(word: str) -> int:
    return len(word) // 2


def story() -> str:
    """30,000 words that follow Zipf's law, in which a word is apt to recur soon, as a topic's words do."""
    random = np.random.default_rng(0)
    ranks = _ranks(random, 30_000)
    for place in np.flatnonzero(random.random(len(ranks)) < 0.2).tolist():
        ranks[place] = ranks[max(0, place - int(random.integers(1, 200)))]
    return _spelled(ranks)


def two_authors() -> tuple[dict[str, str], dict[str, str]]:
    """Six texts and who wrote each. One author often climbs from common words to rare; the other minds no order."""
    random = np.random.default_rng(1)
    texts, authors = {}, {}
    for author, number in product(("climbing", "unordered"), (1, 2, 3)):
        phrases = np.reshape(_ranks(random, 3000), (-1, 6))
        if author == "climbing":
            chosen = random.random(len(phrases)) < 0.4
            phrases[chosen] = np.sort(phrases[chosen])
        name = f"example {author[0]}{number}"
        texts[name], authors[name] = _spelled(phrases.ravel().tolist()), author
    return texts, authors


def _ranks(random: np.random.Generator, size: int) -> list[int]:
    weights = (np.arange(_WORDS) + 2.0) ** -1.15
    ranks: list[int] = random.choice(_WORDS, size, p=weights / weights.sum()).tolist()
    return ranks


def _spelled(ranks: list[int]) -> str:
    words = {rank: _word(rank) for rank in set(ranks)}
    return " ".join(map(words.__getitem__, ranks))


def _word(rank: int) -> str:
    """Common words are short: 12 have one syllable, and each further syllable serves twelve times as many."""
    rest, last = divmod(rank, 12)
    return (_word(rest - 1) if rest else "") + _SYLLABLES[(21 * last + rest) % len(_SYLLABLES)]
