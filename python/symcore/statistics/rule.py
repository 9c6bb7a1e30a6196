"""Lee, Jonathan and Ziman's rule for telling writing from other sign systems, as published."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from symcore.resampling.nulls import Fact
from symcore.resampling.statistic import Statistic

# The least C_r of writing, and the U_r that segmental and syllabic writing stay under.
GATE, SEGMENTAL, SYLLABIC = 4.89, 1.09, 1.37
VERDICTS = "not-writing", "segmental", "syllabic", "logographic", "unsorted"


class CR(Statistic):
    """C_r, by which Lee, Jonathan and Ziman's rule calls a corpus writing."""

    name = "c-r"
    depends_on = Fact.grams(2)


class UR(CR):
    """U_r, by which that rule sorts writing into kinds."""

    name = "u-r"


def verdicts(c_r: ArrayLike, u_r: ArrayLike) -> NDArray[np.intp]:
    """What the rule says of each corpus, as a place in `VERDICTS`. An undefined U_r is NaN."""
    sorts = np.where(np.isnan(u_r), 4, np.digitize(u_r, [SEGMENTAL, SYLLABIC]) + 1)  # type: ignore[arg-type]
    return np.where(np.less(c_r, GATE), 0, sorts)
