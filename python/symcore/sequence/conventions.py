"""The choices that the sequence methods share, and the sample that they lead to."""

from typing import Literal, TypeAlias

import numpy as np

from symcore import _core, checks
from symcore.corpus import Corpus
from symcore.errors import InputError
from symcore.sequence.choices import Boundaries

Budget: TypeAlias = int | Literal["full"] | None


def sample(corpus: Corpus, *, budget: Budget = None, unique: bool = False) -> Corpus:
    """The signs to measure: without repeated texts if `unique`, then the first `budget`. They must hold a pair."""
    if not isinstance(corpus, Corpus):
        raise InputError(f"expected a Corpus, not a {type(corpus).__name__}: use symcore.read or Corpus.from_texts")
    if corpus.tokens == 0:
        raise InputError(f"{corpus.name}: there are no signs")
    if unique:
        kept = ~_core.engine.repeats_earlier_text(corpus.core)
        corpus = corpus.rearranged(corpus.signs[np.repeat(kept, corpus.lengths)], corpus.lengths[kept])
    if corpus.tokens == corpus.texts:
        raise InputError(
            f"{corpus.name}: no text has two signs, so there are no pairs; if signs are not set apart by spaces, "
            "try --signs letters or --separator, and if each has its own line or row, --texts file or --text-column"
        )
    if (size := budget_size(budget)) is not None:
        corpus = corpus.stretch(size)
        if corpus.tokens == corpus.texts:
            raise InputError(f"{corpus.name}: its first {size:,} signs hold no pair; raise --budget")
    return corpus


def budget_size(budget: Budget) -> int | None:
    return None if budget is None or budget == "full" else checks.whole("budget", budget, 2)


def bounded(corpus: Corpus, boundaries: Boundaries) -> _core.Corpus:
    """What the engine measures. Markers take the two numbers after the corpus's own: start, then end."""
    checks.choice("boundaries", boundaries, Boundaries)
    return corpus.core.with_markers() if boundaries == "markers" else corpus.core
