"""Repeated texts, beside the repeats that chance alone gives."""

import numpy as np

from symcore.corpus import Corpus
from symcore.errors import option
from symcore.resampling.job import Job

# From this share of repeats beyond chance, they get a note.
_MANY = 0.05
# From this share of repeats by chance, dropping repeats shows in the figures.
_BY_CHANCE = 0.01
_ENOUGH_TEXTS, _MOST_TWINS = 5000, 50


def duplicate_share(corpus: Corpus) -> float:
    return float(corpus.core.repeats_earlier_text().mean())


def duplicates_note(job: Job, *, unique: bool) -> str | None:
    """A sentence if repeated texts add order, or if dropping them has."""
    corpus, share, flag = job.corpus, duplicate_share(job.corpus), option("unique", True)
    if corpus.texts == 1 or (share < _MANY and not unique):
        return None
    twins = job.corpora(0, min(_MOST_TWINS, 1 + _ENOUGH_TEXTS // corpus.texts), 1)
    chance = float(np.mean([duplicate_share(twin) for twin in twins]))
    if unique:
        if chance < _BY_CHANCE:
            return None
        return (
            f"Do not trust this test: {chance:.0%} of a twin's texts repeat an earlier one by chance, and {flag} "
            "leaves none in the corpus. That alone sets it apart from its twins."
        )
    if share - chance < _MANY:
        return None
    advice = f"{flag} counts each once" if chance < _BY_CHANCE else f"with so many by chance, {flag} would mislead"
    return f"{share:.0%} of the texts repeat an earlier one, against {chance:.0%} in a twin. That adds order; {advice}."
