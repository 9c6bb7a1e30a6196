"""Generated texts by two authors, of whom one minds the order of words."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

from symcore.examples.made_up_words import drawn_ranks, spelled, syllables


class Example(NamedTuple):
    """The arguments of `symcore.segments` of these names."""

    texts: dict[str, str]
    groups: dict[str, str]
    syllables: Callable[[str], int]


def example() -> Example:
    """Three texts by an author who often climbs from common words to rare, and three by one who minds no order."""
    rng = np.random.default_rng(1)
    texts, authors = {}, {}
    for author, number in product(("climbing", "unordered"), (1, 2, 3)):
        phrases = np.reshape(drawn_ranks(rng, 3000), (-1, 6))
        if author == "climbing":
            chosen = rng.random(len(phrases)) < 0.4
            phrases[chosen] = np.sort(phrases[chosen])
        name = f"{author} {number}"
        texts[name], authors[name] = spelled(phrases.ravel().tolist()), author
    return Example(texts, authors, syllables)
