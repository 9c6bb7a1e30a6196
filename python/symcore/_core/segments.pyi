from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

MOST_CLASSES: int

def cut(
    values: NDArray[np.uint16], twin: tuple[int, int] | None = None
) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]: ...
def shuffled(
    values: NDArray[np.uint16], twins: int, seed: int, threads: int
) -> tuple[NDArray[np.uint32], NDArray[np.uint64]]: ...
def length_loss(parameters: Sequence[float], longer: Sequence[float]) -> tuple[float, list[float]]: ...
def length_log_probabilities(parameters: Sequence[float], classes: int) -> NDArray[np.float64]: ...
