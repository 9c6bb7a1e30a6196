"""A tree of merges, drawn with its root on the left and its labels on the right."""

from collections.abc import Collection, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from numpy.typing import NDArray

from symcore.grouping.linkage import Tree, leaf_order
from symcore.report.palette import MODEL, OBSERVED
from symcore.report.plots import label

# The height that one label needs.
INCHES_PER_LEAF = 0.17


def draw(
    axes: Axes, tree: Tree, labels: Sequence[object] | None, *, highlighted: Collection[int] = ()
) -> NDArray[np.float64]:
    """Draw the leaves from the top down at y = 0, 1, 2…, and return every node's (x, y) for annotations.

    Nodes are numbered as in the tree: the leaves, then the merges. `highlighted` names leaves.
    """
    # SciPy's own drawing recurses, and so fails on the long chains that single linkage makes.
    order = leaf_order(tree)
    leaves = len(order)
    places = np.zeros((2 * leaves - 1, 2))
    places[order, 1] = np.arange(leaves)
    brackets = []
    for node, (first, second, height, _) in enumerate(tree, leaves):
        (x1, y1), (x2, y2) = places[int(first)], places[int(second)]
        places[node] = height, (y1 + y2) / 2
        brackets.append([(x1, y1), (height, y1), (height, y2), (x2, y2)])
    axes.add_collection(LineCollection(brackets, colors=OBSERVED, linewidths=1))
    axes.set_xlim(1.04 * places[:, 0].max() or 1, 0)
    axes.set_ylim(leaves - 0.5, -0.5)
    axes.spines["left"].set_visible(False)
    axes.yaxis.tick_right()
    axes.tick_params(axis="y", length=0)
    if labels is None:
        axes.set_yticks([])
        return places
    axes.set_yticks(range(leaves), [label(labels[leaf]) for leaf in order])
    for leaf, text in zip(order, axes.get_yticklabels(), strict=True):
        if leaf in highlighted:
            text.set(color=MODEL, fontweight="bold")
    return places
