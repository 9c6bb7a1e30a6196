"""What is known about each text of a corpus, kept apart from Polars until someone asks for the frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import polars as pl


class Facts(NamedTuple):
    """What one input says of its `height` whole texts. A column has a value for each, or is one string for all."""

    columns: Mapping[str, Any]
    height: int


@dataclass(frozen=True, eq=False)
class Provenance:
    """Where each text comes from. A gap breaks a whole text into pieces, and the corpus counts each piece as a text.

    Attributes:
        inputs: The facts about all whole texts, input after input.
        wholes: For each text, the row of its whole among those facts.
        gap_before: Whether it starts after a gap.
        gap_after: Whether it ends at one.
    """

    inputs: tuple[Facts, ...]
    wholes: NDArray[np.intp]
    gap_before: NDArray[np.bool_]
    gap_after: NDArray[np.bool_]

    @classmethod
    def of(cls, columns: Mapping[str, Any], texts: int) -> Self:
        """For unbroken texts. Without a column `id`, they are numbered from 1."""
        return cls((Facts(columns, texts),), np.arange(texts), np.zeros(texts, np.bool_), np.zeros(texts, np.bool_))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        firsts = np.cumsum([0, *(sum(facts.height for facts in part.inputs) for part in parts[:-1])])
        return cls(
            tuple(facts for part in parts for facts in part.inputs),
            np.concatenate([part.wholes + first for part, first in zip(parts, firsts, strict=True)]),
            np.concatenate([part.gap_before for part in parts]),
            np.concatenate([part.gap_after for part in parts]),
        )

    def take(self, texts: NDArray[np.integer]) -> Self:
        return type(self)(self.inputs, self.wholes[texts], self.gap_before[texts], self.gap_after[texts])

    def frame(self) -> "pl.DataFrame":
        """A row of text for each text, with `id` first."""
        import polars as pl

        frames = [
            pl.DataFrame({"id": np.arange(1, height + 1)}).with_columns(
                (pl.lit(values) if isinstance(values, str) else pl.Series(values)).alias(name)
                for name, values in columns.items()
            )
            for columns, height in self.inputs
        ]
        return pl.concat([frame.cast(pl.String) for frame in frames], how="diagonal")[self.wholes]
