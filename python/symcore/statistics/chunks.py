from dataclasses import dataclass
from typing import Literal, TypeAlias

from symcore.resampling.statistic import Statistic

Rule: TypeAlias = Literal["probability", "entropy"]


@dataclass(frozen=True)
class Chunks(Statistic):
    """The number of chunks, that of their types, and the squared correlation of their log counts and log ranks.

    If `listed`, its totals hold each chunk's end and a number that it shares with its equals.
    """

    name = "chunks"

    rule: Rule
    ratio: float
    context: int
    listed: bool = False
