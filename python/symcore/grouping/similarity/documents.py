"""The documents to compare and those of the labelled sets, as one corpus."""

import unicodedata
from collections.abc import Mapping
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


def collect(
    documents: Strings | Corpus, sets: Mapping[str, Strings], signs: Signs, fold: bool
) -> tuple[Corpus, dict[str, int], NDArray[np.uint32], NDArray[np.bool_]]:
    """Every document, with the unlabelled ones first.

    Returns:
        The corpus and the lengths that `as_corpus` gives; each document's place among the `sets`, or one past the last
        if it has no label; and whether folding would have left little of it, so that it counts as empty.
    """
    split = _characters if signs == "characters" else partial(tokenise.parse_each, signs=signs)
    if isinstance(documents, Corpus):
        if sets or fold or signs != "characters":
            raise InputError("a Corpus is compared sign by sign as it is; give strings to use sets, signs or fold")
        return *as_corpus(documents, split), np.zeros(documents.texts, np.uint32), np.zeros(documents.texts, np.bool_)
    if not isinstance(sets, Mapping):
        raise InputError("sets maps each label to its documents, as in {'German': [text, ...], 'Dutch': [text, ...]}")
    if len(sets) == 1:
        raise InputError(f"sorting needs two sets or more, but there is only {next(iter(sets))!r}")
    groups = [("", Documents.of(documents)), *((f"{label}/", Documents.of(each)) for label, each in sets.items())]
    every = groups[0][1].with_texts((prefix + name, text) for prefix, group in groups for name, text in group.items())
    every.facts = {prefix + name: facts for prefix, group in groups for name, facts in group.facts.items()}
    labels = np.repeat([len(sets), *range(len(sets))], [len(group) for _, group in groups]).astype(np.uint32)
    foreign = np.zeros(len(every), np.bool_)
    for number, (name, text) in enumerate(every.items() if fold else ()):
        folded = tokenise.fold(text)
        foreign[number] = 2 * len(folded) < len("".join(text.split()))
        every[name] = "" if foreign[number] else folded
    return *as_corpus(every, split), labels, foreign


def _characters(texts: list[str]) -> tuple[Corpus, NDArray[np.int64]]:
    with refusing_surrogates():
        core, sizes = _core.similarity.characters([unicodedata.normalize("NFC", text.lower()) for text in texts])
    return Corpus(core, range(len(core.counts))), np.array(sizes, np.int64)
