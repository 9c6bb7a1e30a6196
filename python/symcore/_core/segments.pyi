from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

MOST_CLASSES: int

def cut(values: NDArray[np.uint16]) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]: ...
def length_loss(parameters: Sequence[float], longer: Sequence[float]) -> tuple[float, list[float]]: ...
def length_log_probabilities(parameters: Sequence[float], classes: int) -> NDArray[np.float64]: ...
