"""The corpus: texts of numbered signs, with a label for each number and what is known about each text."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, count, pairwise
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from symcore import _core, checks
from symcore.errors import InputError, prefixing
from symcore.metadata import Input, Where, conditions_of, several
from symcore.provenance import AFTER, BEFORE, WHOLE, Provenance, ranges

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """An immutable list of texts. Make one with `symcore.read`, `symcore.parse` or a `from_` method.

    A text is one sequence: an inscription, a bout of song, a sentence. Signs are numbered by first appearance, and
    empty texts are left out. As with a list, `len(corpus)` counts the texts, `corpus[0]` is the first one's signs, and
    a slice or `+` gives another corpus. So does a list of positions, or a boolean mask.

    Attributes:
        core: The sign numbers, in memory that the Rust core owns.
        labels: The sign that each number stands for.
        name: What results and errors call this corpus.
        origin: How it was read, such as "plain text, UTF-8, tokens, a text per line".
        durations: How long each sign lasts, in the order of `signs`, if the input says.
        provenance: What `metadata`, `wholes`, `gap_before` and `gap_after` are made from; `None` if nothing is known.
    """

    core: _core.Corpus
    labels: Sequence[Hashable] = ()
    name: str = "corpus"
    origin: str = ""
    durations: NDArray[np.float64] | None = None
    provenance: Provenance | None = None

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
            # The core takes memory for every number up to the largest, so sparse numbers are made dense first.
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

    @cached_property
    def metadata(self) -> "pl.DataFrame":
        """A row for each text: its `id`, and whatever else the input says of it."""
        return self.known.metadata.frame[self.wholes]

    @property
    def wholes(self) -> NDArray[np.intp]:
        """A number for each text, which the pieces of a text that gaps have broken share, as they share its `id`."""
        return np.array(self.known.texts[WHOLE], np.intp)

    @property
    def gap_before(self) -> NDArray[np.bool_]:
        """Whether each text starts after a gap, so that its first sign need not be the true first."""
        return np.array(self.known.texts[BEFORE], np.bool_)

    @property
    def gap_after(self) -> NDArray[np.bool_]:
        """Whether each text ends at a gap."""
        return np.array(self.known.texts[AFTER], np.bool_)

    @cached_property
    def known(self) -> Provenance:
        """`provenance` or, without one, that of unbroken texts numbered from 1."""
        return self.provenance or Provenance.of(Input({}, self.texts))

    def group_numbers(self, columns: str | Iterable[str]) -> tuple[NDArray[np.uint32], "pl.DataFrame"]:
        """The group of each text by its values in these columns of `metadata`, and a row of values for each group.

        Groups are numbered by first appearance. Texts that lack a value form a group too.
        """
        from symcore.columns import group_numbers

        with prefixing(f"{self.name}: in what is known of its texts, "):
            return group_numbers([self.known.metadata.column(name).gather(self.wholes) for name in several(columns)])

    def where(self, /, *conditions: Where, **columns: object) -> Self:
        """The texts whose `metadata` has one of the given values in each of the given columns.

        Write `where("site=Harappa")`, `where({"site": ["Harappa", "Lothal"]})` or `where(site="Harappa", side=1)`.

        Raises:
            InputError: No text matches. The message lists the values that occur.
        """
        with prefixing(f"{self.name}: "):
            return self.only(self.known.metadata.matching(conditions_of(*conditions, columns), self.wholes))

    def only(self, wholes: NDArray[np.bool_]) -> Self:
        """The pieces of the whole texts that a mask selects, by their numbers in `wholes`."""
        return replace(self[wholes[self.wholes]], provenance=self.known.only(wholes))

    def whole_texts(self) -> Self:
        """The texts as they were before gaps broke them, with the lost signs back in place and no durations.

        A text that had nothing but lost signs is among them, unless the corpus has since been indexed or cut.
        """
        if not self.known.lost_labels:
            return replace(self, durations=None)
        known, is_lost, lost, lengths = self.known.mended(self.lengths)
        numbers = {label: number for number, label in enumerate(dict.fromkeys([*self.labels, *self.known.lost_labels]))}
        signs = np.empty(len(is_lost), np.uint32)
        signs[~is_lost] = self.signs
        signs[is_lost] = np.array([numbers[label] for label in self.known.lost_labels], np.uint32)[lost]
        whole = self.from_numbers(signs, lengths, list(numbers), name=self.name)
        return replace(whole, origin=self.origin, provenance=known)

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
        starts, stops = self.offsets[:-1].clip(start, stop), self.offsets[1:].clip(start, stop)
        return self.pieces(np.arange(self.texts), starts, stops)

    def pieces(self, texts: NDArray[np.integer], starts: NDArray[np.integer], stops: NDArray[np.integer]) -> Self:
        """A corpus of parts of these `texts`, each from a start to a stop in `signs`, with what is known of them."""
        kept = stops > starts
        texts, starts, stops = texts[kept], starts[kept], stops[kept]
        places, known = ranges(starts, stops), self.known.take(texts)
        known.table[BEFORE] *= starts == self.offsets[texts]
        known.table[AFTER] *= stops == self.offsets[texts + 1]
        durations = None if self.durations is None else self.durations[places]
        return replace(self.rearranged(self.signs[places], stops - starts), durations=durations, provenance=known)

    def rearranged(self, numbers: ArrayLike, lengths: ArrayLike) -> Self:
        """Other texts made of this corpus's sign numbers, under the same labels and name, and without metadata."""
        return replace(self.from_numbers(numbers, lengths, self.labels, name=self.name), origin=self.origin)

    @classmethod
    def joined(cls, corpora: Sequence[Self]) -> Self:
        """The texts of all the corpora in turn, under the first one's name. Equal labels are one sign."""
        if len(corpora) == 1:
            return corpora[0]
        numbers: dict[Hashable, int] = defaultdict(count().__next__)
        renumberings = [np.array([numbers[label] for label in corpus.labels], np.uint32) for corpus in corpora]
        signs = np.concatenate([new[corpus.signs] for new, corpus in zip(renumberings, corpora, strict=True)])
        lengths = np.concatenate([corpus.lengths for corpus in corpora])
        durations = [corpus.durations for corpus in corpora if corpus.durations is not None]
        return replace(
            cls.from_numbers(signs, lengths, list(numbers), name=corpora[0].name),
            origin="; ".join(filter(None, dict.fromkeys(corpus.origin for corpus in corpora))),
            durations=np.concatenate(durations) if sum(map(len, durations)) == len(signs) > 0 else None,
            provenance=Provenance.joined([corpus.known for corpus in corpora]),
        )

    def __add__(self, other: Self) -> Self:
        if not isinstance(other, Corpus):
            return NotImplemented
        name = self.name if self.name == other.name else f"{self.name} + {other.name}"
        return replace(self.joined([self, other]), name=name)

    def __len__(self) -> int:
        return self.texts

    @overload
    def __getitem__(self, which: int) -> list[Hashable]: ...
    @overload
    def __getitem__(self, which: "slice | Sequence[int] | NDArray[Any] | pl.Series") -> Self: ...
    def __getitem__(self, which: Any) -> Self | list[Hashable]:
        if isinstance(which, Integral):
            text = range(self.texts)[int(which)]
            return [self.labels[sign] for sign in self.signs[self.offsets[text] : self.offsets[text + 1]].tolist()]
        texts = np.arange(self.texts)[list(which) if isinstance(which, tuple) else which]
        return self.pieces(texts, self.offsets[texts], self.offsets[texts + 1])

    def __iter__(self) -> Iterator[list[Hashable]]:
        """Each text as a list of signs."""
        for start, stop in pairwise(self.offsets.tolist()):
            yield [self.labels[sign] for sign in self.signs[start:stop].tolist()]

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[object, ...]]:
        narrow = self.signs.astype(np.min_scalar_type(self.types))
        rebuild = partial(type(self).from_numbers, name=self.name)
        rest = {"origin": self.origin, "durations": self.durations, "provenance": self.provenance}
        return rebuild, (narrow, self.lengths, self.labels), rest  # type: ignore[return-value]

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
