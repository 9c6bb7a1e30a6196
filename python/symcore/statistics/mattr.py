from dataclasses import dataclass

from symcore import _core, checks
from symcore.resampling.nulls import Fact
from symcore.resampling.statistic import Statistic


@dataclass(frozen=True)
class Mattr(Statistic):
    """The mean share of distinct signs in a window of so many signs, over the texts that are long enough for it."""

    name = "mattr"

    window: int = 100

    def __post_init__(self) -> None:
        checks.whole("window", self.window, 1, _core.MAX_SIGNS)

    @property
    def depends_on(self) -> Fact:
        return Fact.grams(self.window)
