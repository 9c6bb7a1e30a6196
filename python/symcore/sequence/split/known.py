"""Boundaries that the input already has: taking them out, and scoring cuts against them."""

import unicodedata
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from symcore.corpus import Corpus
from symcore.errors import InputError, option
from symcore.provenance import ranges


@dataclass(frozen=True)
class Score:
    """Cuts against known boundaries, inside texts. What would divide by zero is `None`.

    Attributes:
        known: The number of known boundaries.
        cuts: The number of cuts.
        correct: How many cuts are at a known boundary.
        precision: Their share of the cuts; and `recall`, of the known boundaries.
        f1: The harmonic mean of those two.
        chance_precision: What as many cuts at random places would expect; likewise `chance_f1`.
    """

    known: int
    cuts: int
    correct: int
    precision: float | None
    recall: float | None
    f1: float | None
    chance_precision: float
    chance_f1: float | None

    @classmethod
    def of(cls, corpus: Corpus, known_ends: NDArray[np.integer], found_ends: NDArray[np.integer]) -> "Score":
        is_known, is_cut = marks = np.zeros((2, corpus.tokens + 1), np.bool_)
        is_known[known_ends] = is_cut[found_ends] = True
        marks[:, corpus.offsets] = False
        known, cuts, correct = int(is_known.sum()), int(is_cut.sum()), int((is_known & is_cut).sum())
        chance, both = known / (corpus.tokens - corpus.texts), (known + cuts) / 2
        shares = (correct / whole if whole else None for whole in (cuts, known, both))
        precision, recall, f1 = shares
        return cls(known, cuts, correct, precision, recall, f1, chance, chance * cuts / both if both else None)


def without(corpus: Corpus, boundary: str) -> tuple[Corpus, NDArray[np.int64]]:
    """The corpus without this sign, and the places where it stood."""
    is_kept = np.array([str(label) != unicodedata.normalize("NFC", str(boundary)) for label in corpus.labels])
    if is_kept.all() or not is_kept.any():
        has = "does not occur" if is_kept.all() else "is the only sign"
        raise InputError(f"{corpus.name}: the sign of {option('boundary', boundary)} {has}")
    before = np.r_[0, np.cumsum(is_kept[corpus.signs])]
    lengths = np.diff(before[corpus.offsets])
    joined = corpus.rearranged(corpus.signs[is_kept[corpus.signs]], lengths)
    return replace(joined, provenance=corpus.known.take(np.flatnonzero(lengths))), before[1:][~is_kept[corpus.signs]]


def spelled(corpus: Corpus) -> tuple[Corpus, NDArray[np.int64]]:
    """The corpus with a sign for each character of its signs, and the places where those ended."""
    words = Corpus.from_texts([list(str(label)) for label in corpus.labels])
    if words.tokens == words.texts or words.texts < corpus.types:
        raise InputError(f"{corpus.name}: {option('spell', True)} needs signs that are words of several characters")
    starts, stops = words.offsets[corpus.signs], words.offsets[corpus.signs + 1]
    ends = np.cumsum(stops - starts, dtype=np.int64)
    lengths = np.diff(ends[corpus.offsets[1:] - 1], prepend=0)
    letters = Corpus.from_numbers(words.signs[ranges(starts, stops)], lengths, words.labels, name=corpus.name)
    return replace(letters, origin=corpus.origin, provenance=corpus.provenance), ends
