from symcore import _core
from symcore.resampling.nulls import Fact
from symcore.resampling.statistic import Statistic


class Unseen(Statistic):
    """The chance that the next sign is of a known type, Chao's least inventory, and the types at twice the size."""

    name = "unseen"
    depends_on = Fact.SIGN_COUNTS

    def keys(self, core: _core.Corpus) -> list[str]:
        return ["coverage", "chao1", "doubled"]
