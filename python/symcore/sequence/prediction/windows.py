"""The signs around a place, as the Rust core reads them."""

import numpy as np
from numpy.typing import NDArray

from symcore import _core
from symcore.corpus import Corpus

UNKNOWN = _core.prediction.UNKNOWN


def windows(corpus: Corpus, places: NDArray[np.intp], order: int, known: Corpus) -> NDArray[np.uint32]:
    """For each place, the `order` signs on either side and its own, by their numbers in `known`.

    A true edge of a text is a marker. Whatever lies beyond an edge, and any sign that `known` lacks, is `UNKNOWN`.
    """
    numbers = {label: number for number, label in enumerate(known.labels)}
    renumbered = np.array([numbers.get(label, UNKNOWN) for label in corpus.labels], np.uint32)
    texts = np.searchsorted(corpus.offsets, places, "right") - 1
    starts, stops = (corpus.offsets[texts + side, None].astype(np.int64) for side in (0, 1))
    around = places[:, None] + np.arange(-order, order + 1)
    found = np.where((starts <= around) & (around < stops), renumbered[corpus.signs.take(around, mode="clip")], UNKNOWN)
    found[(around == starts - 1) & ~corpus.gap_before[texts, None]] = known.types
    found[(around == stops) & ~corpus.gap_after[texts, None]] = known.types + 1
    return found


def blind_sides(rows: NDArray[np.uint32]) -> NDArray[np.intp]:
    """For each window, 1 if its left neighbour is unknown, plus 2 if its right one is."""
    middle = rows.shape[1] // 2
    return (rows[:, [middle - 1, middle + 1]] == UNKNOWN) @ np.array([1, 2]) if middle else np.zeros(len(rows), np.intp)


def blinded(rows: NDArray[np.uint32], sides: int) -> NDArray[np.uint32]:
    """The same windows with these neighbours unknown."""
    hidden = rows.copy()
    hidden[:, [rows.shape[1] // 2 + step for bit, step in ((1, -1), (2, 1)) if sides & bit]] = UNKNOWN
    return hidden
