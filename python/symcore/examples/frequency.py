"""A generated text whose words come in bursts."""

import numpy as np

from symcore.corpus import Corpus
from symcore.examples.made_up_words import drawn_ranks, spelled
from symcore.text import tokenise


def example() -> Corpus:
    """30,000 words that follow Zipf's law, in which a word is apt to recur soon, as a topic's words do."""
    rng = np.random.default_rng(0)
    ranks = drawn_ranks(rng, 30_000)
    for place in np.flatnonzero(rng.random(len(ranks)) < 0.2).tolist():
        ranks[place] = ranks[max(0, place - int(rng.integers(1, 200)))]
    return tokenise.parse(spelled(ranks), signs="words", texts="file", name="generated example")
