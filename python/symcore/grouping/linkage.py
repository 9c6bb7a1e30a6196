"""Hierarchical clustering. A tree is SciPy's linkage matrix: each row is a merge (two nodes, height, size)."""

from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from symcore import checks
from symcore.grouping.scores import numbered

Method: TypeAlias = Literal["single", "complete", "average", "weighted", "centroid", "ward"]
Tree: TypeAlias = NDArray[np.float64]


def linkage(distances: ArrayLike, method: Method = "average", *, ordered: bool = False) -> Tree:
    """The tree of a square distance matrix, of which the upper triangle is read. "average" is UPGMA.

    `ordered` turns the branches so that neighbouring leaves are as close as they can be, at a cubic cost.
    """
    from scipy.cluster import hierarchy
    from scipy.spatial.distance import squareform

    condensed = squareform(np.asarray(distances, np.float64), "tovector", checks=False)
    return np.asarray(hierarchy.linkage(condensed, method, optimal_ordering=ordered), np.float64)


def cut(tree: Tree, clusters: int) -> NDArray[np.int64]:
    """Each leaf's cluster, numbered by first appearance, once the last `clusters - 1` merges are undone.

    Cutting at a height would fail where merges have equal heights or, as under centroid linkage, decreasing ones.
    """
    leaves = len(tree) + 1
    merges = leaves - checks.whole("clusters", clusters, 1, leaves)
    top = np.arange(leaves + merges)
    top[tree[:merges, :2].astype(np.int64)] = np.arange(leaves, leaves + merges)[:, None]
    while not np.array_equal(higher := top[top], top):
        top = higher
    return numbered(top[:leaves])


def leaf_order(tree: Tree) -> NDArray[np.int64]:
    """The leaves as a dendrogram lists them."""
    from scipy.cluster.hierarchy import leaves_list

    return leaves_list(tree).astype(np.int64)
