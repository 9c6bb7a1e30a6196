from dataclasses import dataclass

from symcore import _core, checks
from symcore.resampling.statistic import Statistic


@dataclass(frozen=True)
class LzRate(Statistic):
    """The entropy rate in bits a sign, from how long a block at each of the `first` signs has occurred before."""

    name = "lz-rate"

    first: int = _core.MAX_SIGNS

    def __post_init__(self) -> None:
        checks.whole("first", self.first, 1, _core.MAX_SIGNS)
