from collections.abc import Hashable, Sequence
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import Corpus

MAX_VALUES: int

# A statistic's name and its settings.
_Request: TypeAlias = tuple[str, Sequence[tuple[str, str | NDArray[np.float64]]]]
# A null's name, its block size, each text's stratum or no strata, and whether a twin's texts must all differ.
_Null: TypeAlias = tuple[str, int, NDArray[np.uint32], bool]
# The seed, the first twin's number and one past the last one's.
_Draws: TypeAlias = tuple[int, int, int]
# The twins' rows end to end; each statistic's width; each one's totals from each thread; and the places that moved
# with the number of twins in which they were counted.
_Measured: TypeAlias = tuple[NDArray[np.float64], list[int], list[list[NDArray[np.uint64]]], list[int]]
_Purpose: TypeAlias = Literal["replicate", "sample", "cut", "halves", "copies"]

def observe(corpus: Corpus, requests: Sequence[_Request]) -> _Measured: ...
def measure(
    corpus: Corpus, requests: Sequence[_Request], null: _Null, draws: _Draws, needs_signs: bool, threads: int
) -> _Measured: ...
def signs(corpus: Corpus, null: _Null, draws: _Draws, threads: int) -> NDArray[np.uint32]: ...
def corpora(
    corpus: Corpus, labels: tuple[Hashable, ...], null: _Null, draws: _Draws, threads: int
) -> list[tuple[Corpus, tuple[Hashable, ...]]]: ...
def permutation(count: int, seed: int, purpose: _Purpose, index: int) -> NDArray[np.uint32]: ...
def uniform(seed: int, purpose: _Purpose, index: int) -> float: ...
def instruction_sets() -> list[str]: ...
def use_instruction_set(name: str) -> None: ...
