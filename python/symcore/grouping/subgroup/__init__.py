"""Language trees from shared roots, by Holm's separation levels."""

from symcore.grouping.subgroup.method import subgroup
from symcore.grouping.subgroup.result import Estimator, SubgroupResult

__all__ = ["Estimator", "SubgroupResult", "subgroup"]
