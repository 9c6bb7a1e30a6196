from collections.abc import Sequence
from typing import final

import numpy as np
from numpy.typing import NDArray

MAX_LANGUAGES: int
MAX_ROOTS: int
MAX_REPLICATES: int

@final
class Table:
    """Roots by languages: 1 is present, 0 absent and -1 unknown."""

    def __new__(cls, cells: NDArray[np.int8]) -> Table: ...
    def levels(
        self, estimator: str
    ) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64], bool, tuple[float, float]]:
        """Levels, shared roots, slices used, whether the fit settled, and (spread, correlation)."""

    def support(
        self,
        estimator: str,
        front: Sequence[Sequence[int]],
        neighbours: Sequence[Sequence[int]],
        rooted: bool,
        both: bool,
        resamples: int,
        seed: int,
        threads: int,
    ) -> tuple[list[list[int]], list[list[int]], int]:
        """Each tree's support by its own method and, with `both`, by a second; resamples with an undefined level."""

    def twins(self, estimator: str, by_slice: bool, count: int, seed: int, threads: int) -> NDArray[np.float64]:
        """A row (spread, correlation) for each shuffled table."""

def word_twins(
    cells: NDArray[np.int8], concepts: NDArray[np.uint32], estimator: str, count: int, seed: int, threads: int
) -> NDArray[np.float64]:
    """As `Table.twins`, for languages that trade whole words of one concept."""

def neighbour_joining(distances: NDArray[np.float64]) -> list[list[int]]: ...
