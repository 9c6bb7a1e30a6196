"""Repeated texts, beside the repeats that chance alone gives."""

import numpy as np

from symcore import _core
from symcore.corpus import Corpus
from symcore.sequence.choices import Null
from symcore.sequence.shuffles import shuffles

# From this share of repeats beyond chance, they get a note.
_MANY = 0.05
# From this share of repeats by chance, dropping repeats shows in the figures.
_BY_CHANCE = 0.01
_ENOUGH_TEXTS, _MOST_TWINS = 5000, 50


def duplicate_share(corpus: Corpus) -> float:
    return float(_core.engine.repeats_earlier_text(corpus.core).mean())


def duplicates_note(corpus: Corpus, share: float, null: Null, seed: int, *, unique: bool) -> str | None:
    """A sentence if the `share` of repeated texts adds order, or if dropping them has."""
    if corpus.texts == 1 or (share < _MANY and not unique):
        return None
    twins = shuffles(corpus, permutations=min(_MOST_TWINS, 1 + _ENOUGH_TEXTS // corpus.texts), null=null, rng=seed)
    chance = float(np.mean([duplicate_share(twin) for twin in twins]))
    if unique:
        if chance < _BY_CHANCE:
            return None
        return (
            f"Do not trust this test: {chance:.0%} of a twin's texts repeat an earlier one by chance, and --unique "
            "leaves none in the corpus. That alone sets it apart from its twins."
        )
    if share - chance < _MANY:
        return None
    advice = "--unique counts each once" if chance < _BY_CHANCE else "with so many by chance, --unique would mislead"
    return f"{share:.0%} of the texts repeat an earlier one, against {chance:.0%} in a twin. That adds order; {advice}."
