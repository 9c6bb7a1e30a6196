"""One entropy of one corpus: its observed value, and its values on any range of twins."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from symcore import _core
from symcore.corpus import Corpus
from symcore.sequence.choices import Boundaries, Estimator, Null
from symcore.sequence.conventions import bounded

# The published P used this many twins. They also suffice for a mean or a share.
FEW_TWINS = 1000


class Twins(NamedTuple):
    entropies: NDArray[np.float64]
    # How many pass the writing rule's gate; only the plug-in entropy of neighbours tells.
    passing: int


@dataclass(frozen=True)
class Measurement:
    corpus: Corpus
    permutations: int
    seed: int
    null: Null = "corpus"
    boundaries: Boundaries = "none"
    context: int = 1
    lag: int = 1
    estimator: Estimator = "plug-in"

    @property
    def is_plug_in_pairs(self) -> bool:
        return self.estimator == "plug-in" and self.context == 1

    def observed(self) -> float:
        core = bounded(self.corpus, self.boundaries)
        if self.is_plug_in_pairs:
            return _core.engine.observe(core, self.lag).entropy
        return _core.sequence.conditional_entropy(core, self.context, self.lag, self.estimator)

    def draw(self, start: int, stop: int, threads: int) -> Twins:
        core, draws = bounded(self.corpus, self.boundaries), (self.seed, start, stop)
        if self.is_plug_in_pairs:
            return Twins(*_core.engine.plug_in_null(core, self.null, self.lag, draws, threads))
        entropies = _core.sequence.conditional_null(
            core, self.null, self.context, self.lag, self.estimator, draws, threads
        )
        return Twins(entropies, 0)
