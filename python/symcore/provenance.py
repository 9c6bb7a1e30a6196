"""Which whole text each text of a corpus is a piece of, and what the gaps around it held."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from symcore.metadata import Columns, Input, Metadata

# The rows of `Provenance.table`.
WHOLE, AT, BEFORE, AFTER, IS_ALL_LOST = range(5)


@dataclass(frozen=True, eq=False)
class Provenance:
    """A gap breaks a whole text into pieces, and the corpus counts each piece as a text.

    Attributes:
        metadata: A row for each whole text.
        table: A column for each piece. `WHOLE` is its row of `metadata`. The gap before it held the `BEFORE` signs of
            `lost` that end at `AT`, and the gap after it the `AFTER` signs that start there. A text with nothing but
            lost signs is not in the corpus, but has a column marked `IS_ALL_LOST` so that it can be written out again.
        lost: The signs that the gaps held, as indices into `lost_labels`.
    """

    metadata: Metadata
    table: NDArray[np.int32]
    lost: NDArray[np.unsignedinteger] = field(default_factory=lambda: np.zeros(0, np.uint8))
    lost_labels: tuple[Hashable, ...] = ()

    @classmethod
    def of(cls, part: Input, wholes: NDArray[np.integer] | None = None) -> Self:
        """For unbroken texts, which are these rows of an input, or all of them."""
        table = np.zeros((5, part.height if wholes is None else len(wholes)), np.int32)
        table[WHOLE] = np.arange(part.height, dtype=np.int32) if wholes is None else wholes
        return cls(Metadata((part,)), table)

    @classmethod
    def of_lengths(cls, columns: Columns, lengths: NDArray[np.integer], ids: Any = None) -> Self:
        """For unbroken texts of these lengths, of which the corpus lacks the empty ones."""
        return cls.of(Input(columns, len(lengths), ids), np.flatnonzero(lengths))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        first, table = parts[0], np.concatenate([part.table for part in parts], axis=1)
        if all(part.metadata is first.metadata and part.lost is first.lost for part in parts):
            # Different parts of one corpus keep their ids. A text that comes twice needs a second id.
            places = table[WHOLE].astype(np.int64) << 32 | table[AT]
            if len(np.unique(places)) == len(places):
                return replace(first, table=table)
        sizes = np.array([(part.metadata.height, len(part.lost)) for part in parts], np.int32)
        table[[WHOLE, AT]] += np.repeat(sizes.cumsum(0) - sizes, [part.table.shape[1] for part in parts], 0).T
        labels = tuple(dict.fromkeys(label for part in parts for label in part.lost_labels))
        lost = [_narrow([labels.index(label) for label in part.lost_labels])[part.lost] for part in parts]
        inputs = tuple(each for part in parts for each in part.metadata.inputs)
        return cls(Metadata(inputs), table, np.concatenate(lost), labels)

    @cached_property
    def texts(self) -> NDArray[np.int32]:
        """The columns of `table` that are texts of the corpus."""
        return self.table[:, self.table[IS_ALL_LOST] == 0] if self.table[IS_ALL_LOST].any() else self.table

    def take(self, texts: NDArray[np.integer]) -> Self:
        return replace(self, table=self.texts[:, texts])

    def only(self, wholes: NDArray[np.bool_]) -> Self:
        return replace(self, table=self.table[:, wholes[self.table[WHOLE]]])

    def broken(
        self, offsets: NDArray[np.integer], signs: NDArray[np.integer], gaps: dict[int, Hashable]
    ) -> tuple[Self, NDArray[np.bool_], NDArray[np.int64]]:
        """Break unbroken texts at the signs whose numbers and labels are `gaps`.

        Returns:
            The provenance of the pieces, whether each sign is lost, and the lengths of the pieces.
        """
        is_lost = np.isin(signs, list(gaps), kind="sort")
        # A run is a stretch of one text in which every sign is lost, or none.
        is_cut = np.ones(len(signs) + 1, np.bool_)
        np.not_equal(is_lost[1:], is_lost[:-1], out=is_cut[1:-1])
        is_cut[offsets] = True
        cuts = np.flatnonzero(is_cut)
        is_cut[:] = False
        is_cut[offsets] = True
        is_edge, sizes, is_gap = is_cut[cuts], np.diff(cuts), is_lost[cuts[:-1]]
        held = (sizes * is_gap).astype(np.int32)
        table = np.zeros((5, len(sizes)), np.int32)
        table[WHOLE] = self.table[WHOLE][np.cumsum(is_edge[:-1]) - 1]
        table[AT] = np.cumsum(held) - held
        table[BEFORE, 1:] = held[:-1] * ~is_edge[1:-1]
        table[AFTER, :-1] = held[1:] * ~is_edge[1:-1]
        table[AFTER] += held
        table[IS_ALL_LOST] = is_all_lost = is_gap & is_edge[:-1] & is_edge[1:]
        numbers = _narrow([len(gaps)]).repeat(max(gaps) + 1)
        numbers[list(gaps)] = range(len(gaps))
        table = table.compress(~is_gap | is_all_lost, axis=1)
        known = type(self)(self.metadata, table, numbers[signs[is_lost]], tuple(gaps.values()))
        return known, is_lost, sizes[~is_gap]

    def mended(self, lengths: NDArray[np.int64]) -> tuple[Self, NDArray[np.bool_], NDArray[Any], NDArray[np.int64]]:
        """Join neighbouring pieces, which have these `lengths`, across their gaps.

        Returns:
            The provenance of the whole texts, whether each of their signs is a lost one, those signs as in `lost`, and
            the lengths of the whole texts.
        """
        whole, at, before, after, is_all_lost = self.table.astype(np.int64)
        is_first = np.r_[True, (whole[1:] != whole[:-1]) | (at[1:] <= at[:-1]) | (after[:-1] == 0)][: len(whole)]
        sizes = np.stack([before * is_first, 0 * whole, after], axis=1)
        sizes[is_all_lost == 0, 1] = lengths
        table = np.zeros((5, is_first.sum()), np.int32)
        table[WHOLE] = whole[is_first]
        is_lost = np.repeat(np.tile([True, False, True], len(whole)), sizes.ravel())
        lost = self.lost[ranges(at - sizes[:, 0], at + after)]
        return type(self)(self.metadata, table), is_lost, lost, np.add.reduceat(sizes.sum(1), np.flatnonzero(is_first))


def ranges(starts: NDArray[np.integer], stops: NDArray[np.integer]) -> slice | NDArray[np.int64]:
    """An index for everything from each start to its stop, in turn."""
    if len(starts) and np.array_equal(starts[1:], stops[:-1]):
        return slice(starts[0], stops[-1])
    lengths = stops.astype(np.int64) - starts
    places: NDArray[np.int64] = np.repeat(stops - np.cumsum(lengths), lengths) + np.arange(lengths.sum())
    return places


def _narrow(numbers: list[int]) -> NDArray[np.unsignedinteger]:
    return np.array(numbers, np.min_scalar_type(max(numbers, default=0)))
