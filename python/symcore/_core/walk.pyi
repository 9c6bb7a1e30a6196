import numpy as np
from numpy.typing import NDArray

MAX_DEGREE: int
MAX_LAGS: int
MAX_TWINS: int

def fluctuations(
    items: NDArray[np.float64 | np.uint8 | np.uint32],
    bits: int,
    lags: NDArray[np.uintp],
    degree: int,
    block: int,
    twins: int,
    seed: int,
    threads: int,
) -> NDArray[np.float64]: ...
