"""A generated corpus to try the method on."""

import numpy as np

from symcore.corpus import Corpus

WORD = "harbour"

_COMMON = "the a of and to in is was it on"
_TOPICS = (
    "harbour ship sail anchor wave tide sailor mast net fish",
    "mountain peak snow rope glacier summit climber ridge hut rock",
    "market price coin trader stall bargain cloth spice scales purse",
    "kitchen oven bread flour salt pot knife soup onion spoon",
    "court judge law witness oath verdict trial jury clerk appeal",
)


def example() -> Corpus:
    """Texts that each draw on common words and on one or two of five topics."""
    rng = np.random.default_rng(0)
    topics = [topic.split() for topic in _TOPICS]
    pools = (
        _COMMON.split() * 2 + topics[first] * 3 + topics[second] for first, second in rng.integers(5, size=(80, 2))
    )
    return Corpus.from_texts([rng.choice(pool, 40).tolist() for pool in pools], name="generated example")
