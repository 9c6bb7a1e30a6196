"""What a user gives as documents, brought to one numbering of signs."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from symcore import _core
from symcore.corpus import Corpus
from symcore.errors import InputError
from symcore.text import tokenise

Documents: TypeAlias = Mapping[str, str] | Iterable[str]
Signs: TypeAlias = Literal["characters", "tokens", "words", "letters"]


@dataclass(frozen=True)
class Collection:
    """Every document, with the unlabelled ones first.

    Attributes:
        corpus: The documents that are not empty.
        sets: Each document's place in `set_names`, or one past the last if it has no label.
        foreign: Whether folding would have left little of a document, which then counts as empty.
    """

    names: list[str]
    corpus: _core.Corpus
    lengths: NDArray[np.int64]
    set_names: list[str]
    sets: NDArray[np.uint32]
    foreign: NDArray[np.bool_]


def collect(documents: Documents | Corpus, sets: Mapping[str, Documents], signs: Signs, fold: bool) -> Collection:
    if isinstance(documents, Corpus):
        if sets or fold or signs != "characters":
            raise InputError("a Corpus is compared sign by sign as it is; give strings to use sets, signs or fold")
        names, none = [str(number + 1) for number in range(documents.texts)], np.zeros(documents.texts, np.uint32)
        return Collection(names, documents.core, documents.lengths, [], none, none.astype(bool))
    if not isinstance(sets, Mapping):
        raise InputError("sets maps each label to its documents, as in {'German': [text, ...], 'Dutch': [text, ...]}")
    if len(sets) == 1:
        raise InputError(f"sorting needs two sets or more, but there is only {next(iter(sets))!r}")
    groups = [_named(documents, ""), *(_named(members, f"{label}/") for label, members in sets.items())]
    names, texts = ([pair[side] for pair in chain(*groups)] for side in (0, 1))
    if repeated := [name for name, uses in Counter(names).items() if uses > 1]:
        raise InputError(f"two documents are named {repeated[0]!r}; give each its own name")
    labels = np.repeat([len(sets), *range(len(sets))], list(map(len, groups))).astype(np.uint32)
    foreign = np.zeros(len(texts), bool)
    if fold:
        folded = list(map(tokenise.fold, texts))
        foreign[:] = [2 * len(new) < len("".join(old.split())) for old, new in zip(texts, folded, strict=True)]
        texts = ["" if lost else text for text, lost in zip(folded, foreign, strict=True)]
    corpus, lengths = _numbered(texts, signs)
    return Collection(names, corpus, lengths, list(map(str, sets)), labels, foreign)


def _named(documents: Documents, prefix: str) -> list[tuple[str, str]]:
    if isinstance(documents, str) or not isinstance(documents, Iterable):
        raise InputError("documents are a list of strings, or a dict from name to string, as from read_documents")
    pairs = list(documents.items() if isinstance(documents, Mapping) else enumerate(documents, 1))
    for name, text in pairs:
        if not isinstance(text, str | None):
            raise InputError(f"document {prefix}{name} is {type(text).__name__}, not a string; see read_documents")
    return [(f"{prefix}{name}", text or "") for name, text in pairs]


def _numbered(texts: list[str], signs: Signs) -> tuple[_core.Corpus, NDArray[np.int64]]:
    if signs != "characters":
        corpus, lengths = tokenise.parse_each(texts, signs=signs)
        return corpus.core, lengths
    try:
        core, sizes = _core.similarity.characters([unicodedata.normalize("NFC", text.lower()) for text in texts])
    except UnicodeEncodeError as error:
        raise InputError("a document holds half of a surrogate pair, which is not a character") from error
    return core, np.array(sizes, np.int64)
