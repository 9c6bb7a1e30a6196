"""The words of a semantic space, and the reason if a requested word is not among them."""

import difflib
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from symcore import _core, checks
from symcore.columns import listed
from symcore.corpus import Corpus
from symcore.errors import InputError, option
from symcore.grouping.semantic.baselines import MIN_WORDS


@dataclass(frozen=True)
class Vocabulary:
    """The sign numbers that are chosen, commonest first, among all `words` with their `counts` and `texts`."""

    name: str
    words: list[str]
    counts: NDArray[np.int64]
    texts: NDArray[np.uint32]
    chosen: NDArray[np.uint32]
    min_texts: int
    notes: tuple[str, ...]

    @classmethod
    def of(cls, corpus: Corpus, wanted: int | Iterable[str], min_texts: int) -> Self:
        words, counts, texts = list(map(str, corpus.labels)), corpus.counts, _core.semantic.spread(corpus.core)
        chosen = np.argsort(-counts, kind="stable")
        chosen = chosen[texts[chosen] >= min_texts]
        notes = []
        if isinstance(wanted, Iterable) and not isinstance(wanted, str):
            numbers = {words[sign]: sign for sign in chosen.tolist()}
            found = {str(word): _spelled_as_in(numbers, word) for word in wanted}
            chosen = chosen[np.isin(chosen, [numbers.get(word, -1) for word in found.values()])]
            if missing := [word for word, spelled in found.items() if spelled not in numbers]:
                notes.append(f"Left out, occurring in fewer than {min_texts} texts: {listed(missing)}.")
            if len(chosen) > _core.semantic.MAX_WORDS:
                raise InputError(
                    f"a space holds at most {_core.semantic.MAX_WORDS:,} words, not {len(chosen):,}; shorten the list"
                )
        else:
            chosen = chosen[: checks.whole("vocabulary", wanted, MIN_WORDS, _core.semantic.MAX_WORDS)]
        if len(chosen) < MIN_WORDS:
            raise InputError(
                f"{corpus.name}: a space needs {MIN_WORDS} words, but the vocabulary has {len(chosen)} that occur in "
                f"{min_texts} texts or more; add texts, or lower {option('min_texts')}"
            )
        return cls(corpus.name, words, counts, texts, chosen.astype(np.uint32), min_texts, tuple(notes))

    def numbered(self, corpus: Corpus, *, keep_others: bool) -> Corpus:
        """The texts with each word's place among the chosen as its label. Others share the next, or are left out."""
        places = np.full(corpus.types, len(self.chosen), np.uint32)
        places[self.chosen] = np.arange(len(self.chosen))
        tokens = places[corpus.signs]
        kept = (tokens < len(self.chosen)) | keep_others
        lengths = np.add.reduceat(kept, corpus.offsets[:-1], dtype=np.uint32)
        provenance = corpus.provenance and corpus.provenance.take(np.flatnonzero(lengths))
        return replace(Corpus.from_numbers(tokens[kept], lengths, name=corpus.name), provenance=provenance)

    def place(self, word: str, kept: list[str]) -> int:
        """Where `word` is among the `kept` words of the space."""
        word = _spelled_as_in(self.words, word)
        if word in kept:
            return kept.index(word)
        if word not in self.words:
            alike = difflib.get_close_matches(word, kept)
            cause = "it does not occur; " + (
                f"try {listed(alike)}" if alike else f"the commonest are {listed(kept[:5])}"
            )
        elif (sign := self.words.index(word)) in self.chosen:
            cause = "it has the same share of every text, so it correlates with nothing; choose another word"
        elif self.texts[sign] < self.min_texts:
            fix = f"lower {option('min_texts')} from {self.min_texts}"
            cause = f"it occurs in only {self.texts[sign]} of the texts; {fix}"
        else:
            enough = np.count_nonzero((self.counts >= self.counts[sign]) & (self.texts >= self.min_texts))
            vocabulary = option("vocabulary")
            fix = f"raise {vocabulary} to {enough}, or " * bool(len(self.chosen) < enough <= _core.semantic.MAX_WORDS)
            cause = f"it is not among the {len(self.chosen):,} words chosen; {fix}give {vocabulary} a list with it"
        raise InputError(f"{self.name}: {word!r} is not in the vocabulary: {cause}")


def _spelled_as_in(words: list[str] | dict[str, int], word: object) -> str:
    """The word as typed or, if only that form is among `words`, in lower case with plain apostrophes."""
    typed = unicodedata.normalize("NFC", str(word))
    lowered = typed.strip().lower().replace("’", "'")
    return lowered if typed not in words and lowered in words else typed
