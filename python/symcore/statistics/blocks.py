from dataclasses import dataclass

from symcore import _core, checks
from symcore.resampling.nulls import Fact
from symcore.resampling.statistic import Statistic
from symcore.statistics.entropy import CountEstimator

_SIZES = range(1, 7)


@dataclass(frozen=True)
class Blocks(Statistic):
    """The entropy in bits of blocks (n-grams) of 1 to 6 signs."""

    name = "blocks"

    estimator: CountEstimator = "plug-in"

    def __post_init__(self) -> None:
        checks.choice("estimator", self.estimator, CountEstimator)

    @property
    def depends_on(self) -> Fact:
        return Fact.grams(_SIZES[-1])

    def keys(self, core: _core.Corpus) -> range:
        return _SIZES
