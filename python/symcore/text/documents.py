"""Documents: named strings, which a method splits into signs in its own way."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from symcore.corpus import Corpus
from symcore.errors import InputError, prefixing
from symcore.metadata import Columns, Input, Metadata, Where, columns_of, conditions_of, distinct
from symcore.provenance import Provenance

if TYPE_CHECKING:
    import polars as pl

Strings: TypeAlias = Mapping[str, str] | Iterable[str]


class Documents(dict[str, str]):
    """Texts by name. As in a corpus, `name` is what to call them all and `origin` says how they were read.

    Attributes:
        facts: What is known of each document, by its name.
    """

    name = "documents"
    origin = ""
    facts: Mapping[str, Mapping[str, str | None]] = MappingProxyType({})

    @classmethod
    def of(cls, given: Strings, unnamed: str = "{}") -> "Documents":
        """What a user gives as documents. Those in a list are named by their numbers, put into `unnamed`."""
        if isinstance(given, str) or not isinstance(given, Iterable):
            raise InputError("documents are a list of strings, or a dict from name to string, as from read_documents")
        named = given if isinstance(given, Mapping) else {unnamed.format(n): text for n, text in enumerate(given, 1)}
        for name, text in named.items():
            if not isinstance(text, str | None):
                raise InputError(f"document {name} is {type(text).__name__}, not a string; see read_documents")
        like = given if isinstance(given, Documents) else cls()
        return like.with_texts((str(name), text or "") for name, text in named.items())

    def with_texts(self, texts: Iterable[tuple[str, str]]) -> Self:
        """Other pairs of a name and a text, with the same `name`, `origin` and `facts`."""
        pairs = list(texts)
        if len(documents := type(self)(pairs)) < len(pairs):
            [(name, _)] = Counter(name for name, _ in pairs).most_common(1)
            raise InputError(f"two documents are named {name!r}; give each its own name")
        vars(documents).update(vars(self))
        return documents

    @property
    def metadata(self) -> "pl.DataFrame":
        """A row for each document: its name as `id` and, if it was read from one, its `file` and `folder`."""
        return self._metadata().frame

    def subset(self, which: "slice | Sequence[int] | NDArray[Any] | pl.Series") -> Self:
        """The documents that a slice, a list of positions or a mask selects."""
        pairs = list(self.items())
        return self.with_texts(pairs[index] for index in np.arange(len(self))[which])

    def where(self, /, *conditions: Where, **columns: object) -> Self:
        """The documents whose `metadata` match, as in `Corpus.where`."""
        with prefixing(f"{self.name}: "):
            return self.subset(self._metadata().matching(conditions_of(*conditions, columns), np.arange(len(self))))

    def group_numbers(self, columns: Iterable[str]) -> tuple[NDArray[np.uint32], "pl.DataFrame"]:
        """As in `Corpus`."""
        from symcore.columns import group_numbers

        return group_numbers(list(map(self._metadata().column, columns)))

    def columns(self) -> Columns:
        return {"id": list(self), **columns_of([self.facts.get(name, {}) for name in self])}

    def _metadata(self) -> Metadata:
        return Metadata((Input(self.columns(), len(self)),))


def as_corpus(
    documents: Documents | Corpus, split: Callable[[list[str]], tuple[Corpus, NDArray[np.int64]]]
) -> tuple[Corpus, dict[str, int]]:
    """A corpus with a text and a row of metadata for each document, and the length of each document by its name.

    Only the lengths include the empty documents. A corpus is taken as it is: its ids are the names, with a number
    after those of the later pieces of a broken text.

    Args:
        documents: The documents, or a corpus.
        split: Gives the corpus of a list of strings and the length of each, as `tokenise.parse_each` does.
    """
    if isinstance(documents, Corpus):
        return documents, dict(zip(distinct(documents.metadata["id"]), documents.lengths.tolist(), strict=True))
    corpus, lengths = split(list(documents.values()))
    known = Provenance.of_lengths(documents.columns(), lengths)
    corpus = replace(corpus, name=documents.name, origin=documents.origin, provenance=known)
    return corpus, dict(zip(documents, lengths.tolist(), strict=True))
