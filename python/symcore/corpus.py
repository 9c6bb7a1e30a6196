"""The corpus: texts of numbered signs, with a label for each number."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, count, pairwise
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from symcore import _core, checks
from symcore.errors import InputError

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """An immutable list of texts. Make one with `symcore.read`, `symcore.parse` or a `from_` method.

    Signs are numbered by first appearance, and empty texts are left out.

    Attributes:
        core: The sign numbers, in memory that the Rust core owns.
        labels: The sign that each number stands for.
        name: What results and errors call this corpus.
        origin: How it was read, such as "plain text, UTF-8, tokens, a text per line".
    """

    core: _core.Corpus
    labels: Sequence[Hashable] = ()
    name: str = "corpus"
    origin: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.core, _core.Corpus) or len(self.labels) != len(self.core.counts):
            raise InputError("make a corpus with Corpus.from_texts, Corpus.from_numbers, symcore.parse or symcore.read")

    @classmethod
    def from_texts(cls, texts: "Iterable[Iterable[Hashable]] | pl.Series", *, name: str = "corpus") -> Self:
        """A corpus from its texts: lists of hashable signs, arrays, or strings with a sign per character.

        A two-dimensional array has a text per row, and a Polars column a text per cell.
        """
        if isinstance(texts, Mapping):
            raise InputError("from_texts takes a list of texts: for a dictionary of them, pass its values()")
        if isinstance(texts, str | bytes | Set) or not isinstance(texts, Iterable):
            raise InputError("from_texts takes a list of texts: use [text] for one text, or symcore.parse(text)")
        if hasattr(texts, "columns"):
            raise InputError("from_texts takes a list of texts: for a table, use symcore.read(frame, column=...)")
        rows = [_signs_of(text) for text in (texts.to_list() if hasattr(texts, "to_list") else texts)]
        lengths = [len(row) for row in rows]
        if rows and all(isinstance(row, np.ndarray) and row.dtype.kind == "i" for row in rows):
            values, codes = np.unique(np.concatenate(rows), return_inverse=True)
            return cls.from_numbers(codes, lengths, values.tolist(), name=name)
        numbers: dict[Hashable, int] = defaultdict(count().__next__)
        signs = chain.from_iterable(row.tolist() if isinstance(row, np.ndarray) else row for row in rows)
        try:
            codes = np.fromiter(map(numbers.__getitem__, signs), np.uint32, sum(lengths))
        except TypeError as error:
            raise InputError(f"{name}: every sign must be hashable ({error})") from error
        if any(map(_is_missing, numbers)):
            raise InputError(f"{name}: a missing value is not a sign; remove it, or end the text where a sign is lost")
        # Composed and decomposed accents are one sign, as they are in files.
        merged: dict[Hashable, int] = defaultdict(count().__next__)
        renumbered = np.array([merged[_composed(sign)] for sign in numbers], np.uint32)
        return cls.from_numbers(renumbered[codes], lengths, list(merged), name=name)

    @classmethod
    def from_numbers(
        cls, numbers: ArrayLike, lengths: ArrayLike, labels: Sequence[Hashable] | None = None, *, name: str = "corpus"
    ) -> Self:
        """A corpus from all its signs as indices into `labels` (by default their own labels), and the text lengths."""
        codes = _counting_numbers("sign numbers", numbers)
        known = range(int(codes.max(initial=0)) + 1) if labels is None else labels
        if labels is None and len(known) > len(codes):
            # Numbering takes memory for every number up to the largest.
            distinct, dense = np.unique(codes, return_inverse=True)
            known, codes = distinct.tolist(), dense.astype(np.uint32)
        core, used = _core.number(codes, len(known), _counting_numbers("text lengths", lengths))
        own_labels = tuple(map(known.__getitem__, used.tolist()))
        if labels is not None and len(set(own_labels)) < len(own_labels):
            raise InputError(f"{name}: two sign numbers have the same label")
        return cls(core, own_labels, name)

    @property
    def signs(self) -> NDArray[np.uint32]:
        """The sign numbers of all texts, end to end."""
        return self.core.signs

    @property
    def offsets(self) -> NDArray[np.uint32]:
        """Where each text starts in `signs`, and last the number of signs."""
        return self.core.offsets

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.offsets).astype(np.int64)

    @property
    def counts(self) -> NDArray[np.int64]:
        """How often each sign number occurs."""
        return self.core.counts.astype(np.int64)

    @property
    def texts(self) -> int:
        return len(self.offsets) - 1

    @property
    def tokens(self) -> int:
        return len(self.signs)

    @property
    def types(self) -> int:
        return len(self.labels)

    def commonest(self, limit: int) -> list[tuple[Hashable, int]]:
        """The commonest signs with their counts; ties go by first appearance."""
        counts = self.counts
        return [(self.labels[sign], int(counts[sign])) for sign in np.argsort(-counts, kind="stable")[:limit]]

    def stretch(self, size: int, start: int = 0) -> Self:
        """The `size` signs from `start` on, cutting the texts at both ends."""
        start = checks.whole("start", start, 0, self.tokens)
        stop = min(start + checks.whole("size", size), self.tokens)
        if stop - start == self.tokens:
            return self
        return self.rearranged(self.signs[start:stop], np.diff(self.offsets.clip(start, stop)))

    def rearranged(self, numbers: ArrayLike, lengths: ArrayLike) -> Self:
        """Other texts made of this corpus's sign numbers, under the same labels and name."""
        return replace(self.from_numbers(numbers, lengths, self.labels, name=self.name), origin=self.origin)

    def __iter__(self) -> Iterator[list[Hashable]]:
        """Each text as a list of signs."""
        for start, stop in pairwise(self.offsets.tolist()):
            yield [self.labels[sign] for sign in self.signs[start:stop].tolist()]

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[object, ...]]:
        narrow = self.signs.astype(np.min_scalar_type(self.types))
        rebuild = partial(type(self).from_numbers, name=self.name)
        return rebuild, (narrow, self.lengths, self.labels), {"origin": self.origin}  # type: ignore[return-value]

    def __repr__(self) -> str:
        return f"<Corpus {self.name!r}: {self.texts:,} texts, {self.tokens:,} signs, {self.types:,} types>"


def _signs_of(text: Any) -> Any:
    if text is None:
        return ()
    if isinstance(text, str):
        if re.search(r"\s", text):
            raise InputError(
                f"the text {text[:30]!r} holds white space: if that sets signs apart, use symcore.parse or "
                "text.split(); if each character is a sign, list(text)"
            )
        return unicodedata.normalize("NFC", text)
    if isinstance(text, Mapping | Set) or not isinstance(text, Iterable):
        raise InputError(f"a text is a sequence of signs, not a {type(text).__name__}; for a single text, pass [signs]")
    if hasattr(text, "mask") and isinstance(text, np.ndarray):
        return text.tolist()  # Masked signs become None.
    return text if isinstance(text, list | tuple) or (isinstance(text, np.ndarray) and text.ndim == 1) else list(text)


def _is_missing(sign: Hashable) -> bool:
    try:
        return sign is None or bool(sign != sign)
    except TypeError:  # pandas' NA is neither true nor false.
        return True


def _composed(sign: Hashable) -> Hashable:
    return unicodedata.normalize("NFC", sign) if isinstance(sign, str) else sign


def _counting_numbers(what: str, values: ArrayLike) -> NDArray[np.uint32]:
    array = np.asarray(values)
    if array.ndim != 1 or (
        array.size and (array.dtype.kind not in "iu" or array.min() < 0 or int(array.max()) > _core.MAX_SIGNS)
    ):
        raise InputError(f"{what} must be a flat list of whole numbers from 0 to {_core.MAX_SIGNS:,}")
    return np.require(array, np.uint32, ["C", "ALIGNED"])
