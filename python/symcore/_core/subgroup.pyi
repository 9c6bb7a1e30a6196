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
    ) -> tuple[NDArray[np.uint32], NDArray[np.uint32], int]:
        """For each merge of both trees, the resamples that have it; then the resamples with an undefined level."""

    def twins(self, estimator: str, count: int, seed: int, threads: int) -> NDArray[np.float64]:
        """A row (spread, correlation) for each shuffled table."""

def neighbour_joining(distances: NDArray[np.float64]) -> list[list[int]]: ...
