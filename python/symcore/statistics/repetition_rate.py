from symcore.resampling.nulls import Fact
from symcore.resampling.statistic import Statistic


class RepetitionRate(Statistic):
    """Of the signs that repeat an earlier one of their text, the share that follow it directly (Sproat's rate)."""

    name = "repetition-rate"
    depends_on = Fact.TEXT_SIGNS | Fact.REPEATS
