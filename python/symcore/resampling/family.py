"""A family of counts, such as those of all pairs, tested together without keeping each twin's counts."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from symcore import progress
from symcore.resampling.comparison import LEVEL, Floats, p_values
from symcore.resampling.job import Job
from symcore.resampling.runner import run
from symcore.resampling.settings import Settings
from symcore.resampling.statistic import Statistic


@dataclass(frozen=True, kw_only=True)
class Family(Statistic):
    """A statistic whose meter is `FamilyWise` in the Rust core. `family_test` fills in these two fields."""

    means: Floats = field(default_factory=lambda: np.zeros(0))
    scales: Floats = field(default_factory=lambda: np.zeros(0))


@dataclass(frozen=True)
class FamilyTest:
    """The figures of the tested members of a family.

    Attributes:
        members: Their places in the family.
        counts: Their observed counts.
        means: The mean count over all arrangements, the observed one included; likewise `deviations`.
        scores: (count − mean) / √(deviation² + damping), or 0 for a count that cannot vary.
        p_values: Each one's, corrected over the family.
        largest: Each twin's largest |score|.
    """

    members: NDArray[np.intp]
    counts: NDArray[np.int64]
    means: Floats
    deviations: Floats
    scores: Floats
    p_values: Floats
    largest: Floats
    moved: float | None

    @property
    def critical_score(self) -> float | None:
        """The |score| that a member must exceed for p ≤ `LEVEL`, if the twins are enough for that."""
        allowed = (len(self.largest) + 1) // round(1 / LEVEL)
        return float(np.sort(self.largest)[-allowed]) if allowed else None


def family_test(job: Job, family: Family, settings: Settings, *, least: int, damping: float) -> FamilyTest:
    """Test the members that some arrangement has `least` times, by Westfall and Young's correction.

    Every step treats the corpus as one more twin, so the test is exact.
    """
    with progress.stage(0, 1, 2):
        drawn = run(job.measuring(family), settings)
    parts = [totals.reshape(-1, 3).T for totals in (*job.measuring(family).observe().totals[0], *drawn.totals[0])]
    members = np.flatnonzero(np.max([part[2] for part in parts], axis=0) >= least)
    sums, squares = np.sum([part[:2, members] for part in parts], axis=0)
    counts, arrangements = parts[0][0, members].astype(np.int64), np.uint64(job.permutations + 1)
    # The squares were summed modulo 2^64. Around the whole part of the mean, their sum is small and so comes out exact.
    whole, rest = np.divmod(sums, arrangements)
    means = whole + rest / arrangements
    deviations = np.sqrt((squares - whole * (sums + rest)) / arrangements - (rest / arrangements) ** 2)
    scales = 1 / np.where(deviations > 0, np.sqrt(deviations**2 + damping), np.inf)
    # The core scores the twins by the same two operations, so equal counts tie exactly.
    scores, largest = (counts - means) * scales, np.zeros(job.permutations)
    if len(members):
        placed = np.zeros((2, parts[0].shape[1]))
        placed[:, members] = means, scales
        with progress.stage(1, 1, 2):
            largest = run(job.measuring(replace(family, means=placed[0], scales=placed[1])), settings).rows[0][:, 0]
    return FamilyTest(members, counts, means, deviations, scores, p_values(abs(scores), largest), largest, drawn.moved)
