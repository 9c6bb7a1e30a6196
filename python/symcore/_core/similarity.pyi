from typing import TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from . import Corpus

_Centroids: TypeAlias = tuple[NDArray[np.uint32], NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]

LEAST_OF_OWN: float
LONGEST_GRAM: int
NEGLIGIBLE: float

def characters(texts: list[str]) -> tuple[Corpus, list[int]]: ...

@final
class Profiles:
    def __new__(cls, corpus: Corpus, cuts: NDArray[np.uint32], n: int) -> Profiles: ...
    @property
    def squares(self) -> NDArray[np.float64]: ...
    def set_products(self, sets: NDArray[np.uint32], set_count: int, threads: int) -> NDArray[np.float64]: ...
    def compare(
        self, centroids: _Centroids, ranking: _Centroids | None, keep: int, whole: bool, threads: int
    ) -> tuple[NDArray[np.uint32], list[NDArray[np.float64]]]: ...
