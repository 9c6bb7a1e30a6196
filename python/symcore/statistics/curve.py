from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from symcore import _core, checks
from symcore.errors import InputError, option
from symcore.resampling.nulls import Fact
from symcore.resampling.statistic import Statistic

CurveEstimator: TypeAlias = Literal["plug-in", "kneser-ney"]
Others: TypeAlias = Literal["drop", "merge"]

_MAX_POINTS = 1000
_MAX_LARGEST = 100_000


@dataclass(frozen=True)
class Curve(Statistic):
    """Rao's curve: the entropy in bits of a sign given the one before, among more and more of the commonest signs."""

    name = "curve"

    step: int = 20
    largest: int = 400
    estimator: CurveEstimator = "plug-in"
    others: Others = "drop"

    def __post_init__(self) -> None:
        checks.choice("estimator", self.estimator, CurveEstimator)
        checks.choice("others", self.others, Others)
        if checks.whole("largest", self.largest, 2, _MAX_LARGEST) > checks.whole("step", self.step) * _MAX_POINTS:
            raise InputError(
                f"a curve has at most {_MAX_POINTS:,} points: raise {option('step')} or lower {option('largest')}"
            )

    @property
    def depends_on(self) -> Fact:
        return Fact.grams(2)

    def keys(self, core: _core.Corpus) -> list[int]:
        last = min(self.largest, len(core.counts))
        return [*range(self.step, last, self.step), last]

    def settings(self, core: _core.Corpus) -> dict[str, Any]:
        return {"kept": self.keys(core), "estimator": self.estimator, "others": self.others}
