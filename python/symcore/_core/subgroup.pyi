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
        resamples: int,
        seed: int,
        threads: int,
    ) -> tuple[list[list[int]], list[list[int]], int]:
        """How many broad fronts have each merge of both trees; how many joined trees; resamples with no level."""

    def twins(self, estimator: str, by_slice: bool, count: int, seed: int, threads: int) -> NDArray[np.float64]:
        """A row (spread, correlation) for each shuffled table."""

def neighbour_joining(distances: NDArray[np.float64]) -> list[list[int]]: ...
