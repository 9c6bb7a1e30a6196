from typing import final

import numpy as np
from numpy.typing import NDArray

from . import Corpus

LONGEST_GRAM: int
NEGLIGIBLE: float

def characters(texts: list[str]) -> tuple[Corpus, list[int]]: ...

@final
class Profiles:
    def __new__(cls, corpus: Corpus, n: int) -> Profiles: ...
    @property
    def squares(self) -> NDArray[np.float64]: ...
    def set_products(self, sets: NDArray[np.uint32], set_count: int, threads: int) -> NDArray[np.float64]: ...
    def compare(
        self,
        centroid_of: NDArray[np.uint32],
        with_profiles: NDArray[np.float64],
        with_centroids: NDArray[np.float64],
        keep: int,
        whole: bool,
        threads: int,
    ) -> tuple[NDArray[np.float64], NDArray[np.uint32], NDArray[np.float64], NDArray[np.float64]]: ...
