"""Mutual information between pools of signs, for vocabularies too large for their pairs to be counted well.

Where most pairs occur once, the plug-in information mostly measures how varied the signs at each end of a pair are. So
rare words at the edges of texts would pass for a dependence that spans them.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from symcore import _core
from symcore.corpus import Corpus
from symcore.resampling.statistic import Statistic

_PAIRS_PER_CELL = 5
_FEWEST_POOLS, _MOST_POOLS = 4, 256


@dataclass(frozen=True)
class PooledInformation(Statistic):
    """`pools` has the pool of each sign, commonest first. Twins move the signs themselves, not their pools."""

    name = "pooled-information"

    lags: int
    pools: NDArray[np.intp]

    @classmethod
    def if_sparse(cls, corpus: Corpus, lags: int, seed: int) -> Self | None:
        """Signs of like frequency share pools of about equal size, so that a common sign has one to itself."""
        most = min(max(math.isqrt((corpus.tokens - corpus.texts) // _PAIRS_PER_CELL), _FEWEST_POOLS), _MOST_POOLS)
        if corpus.types <= most:
            return None
        counts = np.sort(corpus.counts)[::-1]
        pools = np.unique((np.cumsum(counts) - counts) * most // corpus.tokens, return_inverse=True)[1]
        # Equally common signs are ranked by first appearance, which would put neighbours in one pool.
        return cls(lags, pools[np.lexsort((_core.twins.permutation(corpus.types, seed, "sample", 1), -counts))])
