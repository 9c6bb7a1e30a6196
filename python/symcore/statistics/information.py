from dataclasses import dataclass

from symcore import _core, checks
from symcore.resampling.nulls import Fact
from symcore.resampling.statistic import Statistic
from symcore.statistics.entropy import MAX_LAG


@dataclass(frozen=True)
class Information(Statistic):
    """The mutual information in bits between signs that stand 1 to `lags` places apart."""

    name = "information"

    lags: int = 1

    def __post_init__(self) -> None:
        checks.whole("lags", self.lags, 1, MAX_LAG)

    @property
    def depends_on(self) -> Fact:
        return Fact.grams(self.lags + 1)

    def keys(self, core: _core.Corpus) -> range:
        return range(1, self.lags + 1)
