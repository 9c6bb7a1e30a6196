"""The documents to compare and those of the labelled sets, as one corpus."""

import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from symcore import _core
from symcore.corpus import Corpus
from symcore.errors import InputError, refusing_surrogates
from symcore.text import tokenise
from symcore.text.documents import Documents, Strings, as_corpus

Signs: TypeAlias = Literal["characters", "tokens", "words", "letters"]
Lines: TypeAlias = Literal["apart", "joined"]
_Split: TypeAlias = Callable[[list[str]], tuple[Corpus, NDArray[np.int64]]]


@dataclass(frozen=True)
class Collection:
    """Every document, with the unlabelled ones first.

    Attributes:
        corpus: A text for each document that has signs.
        labels: Each document's place among the sets, or one past the last if it has no label.
        foreign: Whether folding would have left little of it, so that it counts as empty.
        copies: Whether it repeats an earlier document of its set.
        line_lengths: The signs in each stretch that n-grams stay inside, and `owners` the document of each.
    """

    corpus: Corpus
    names: list[str]
    labels: NDArray[np.uint32]
    foreign: NDArray[np.bool_]
    copies: NDArray[np.bool_]
    line_lengths: NDArray[np.int64]
    owners: NDArray[np.intp]

    def grams(self, n: int) -> NDArray[np.float64]:
        """How many n-grams each document holds."""
        return np.bincount(self.owners, (self.line_lengths + 1 - n).clip(0), len(self.names)).astype(np.float64)


def gathered(documents: Strings, sets: Mapping[str, Strings]) -> tuple[Documents, NDArray[np.uint32]]:
    """All the documents under their full names, and their labels."""
    if not isinstance(sets, Mapping):
        raise InputError("sets maps each label to its documents, as in {'German': [text, ...], 'Dutch': [text, ...]}")
    if len(sets) == 1:
        raise InputError(f"sorting needs two sets or more, but there is only {next(iter(sets))!r}")
    groups = [("", Documents.of(documents)), *((f"{label}/", Documents.of(each)) for label, each in sets.items())]
    every = groups[0][1].with_texts((prefix + name, text) for prefix, group in groups for name, text in group.items())
    every.facts = {prefix + name: facts for prefix, group in groups for name, facts in group.facts.items()}
    return every, np.repeat([len(sets), *range(len(sets))], [len(group) for _, group in groups]).astype(np.uint32)


def collect(
    every: Documents | Corpus, labels: NDArray[np.uint32], set_count: int, signs: Signs, lines: Lines, fold: bool
) -> Collection:
    foreign, copies = np.zeros((2, len(every)), np.bool_)
    if isinstance(every, Corpus):
        names = list(as_corpus(every, _characters)[1])
        return Collection(every, names, labels, foreign, copies, every.lengths, np.arange(len(every)))
    parts, seen = [], set()
    for number, (label, text) in enumerate(zip(labels.tolist(), every.values(), strict=True)):
        own = tokenise.with_plain_line_ends(text).split("\n") if lines == "apart" else [text]
        if fold:
            own = list(map(tokenise.fold, own))
            foreign[number] = 2 * sum(map(len, own)) < len("".join(text.split()))
        parts.append([""] if foreign[number] else own)
        if label < set_count:
            copies[number] = (key := (label, " ".join(" ".join(own).lower().split()))) in seen
            seen.add(key)
    split: _Split = _characters if signs == "characters" else partial(tokenise.parse_each, signs=signs)
    corpus, line_lengths = split([line for own in parts for line in own])
    owners = np.repeat(np.arange(len(parts)), np.array(list(map(len, parts)), np.intp))
    lengths = np.bincount(owners, line_lengths, len(parts)).astype(np.int64)
    if len(owners) > len(parts):
        corpus = corpus.rearranged(corpus.signs, lengths)
    corpus, _ = as_corpus(every, lambda _texts: (corpus, lengths))
    return Collection(corpus, list(every), labels, foreign, copies, line_lengths, owners)


def _characters(texts: list[str]) -> tuple[Corpus, NDArray[np.int64]]:
    with refusing_surrogates():
        core, sizes = _core.similarity.characters([unicodedata.normalize("NFC", text.lower()) for text in texts])
    return Corpus(core, range(len(core.counts))), np.array(sizes, np.int64)
