from dataclasses import dataclass
from typing import Literal, TypeAlias

from symcore import checks
from symcore.resampling.nulls import Fact
from symcore.resampling.statistic import Statistic

CountEstimator: TypeAlias = Literal["plug-in", "miller-madow", "chao-shen", "nsb"]
Estimator: TypeAlias = Literal[CountEstimator, "kneser-ney"]

MAX_CONTEXT = 5
MAX_LAG = 1000


@dataclass(frozen=True)
class Entropy(Statistic):
    """The entropy in bits of a sign, given the `context` signs before it or the one sign `lag` places back."""

    name = "entropy"

    context: int = 1
    estimator: Estimator = "plug-in"
    lag: int = 1

    def __post_init__(self) -> None:
        checks.whole("context", self.context, 1, MAX_CONTEXT)
        checks.whole("lag", self.lag, 1, MAX_LAG)
        checks.choice("estimator", self.estimator, Estimator)

    @property
    def depends_on(self) -> Fact:
        return Fact.grams(self.context * self.lag + 1)
