"""Trees of languages: their groups, their branch lengths, their root, and Newick."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

# For each node, its neighbours, each with the length and the support of the branch to it.
_Graph: TypeAlias = dict[int, dict[int, tuple[float, float | None]]]


@dataclass(frozen=True)
class LanguageTree:
    """The languages are the first nodes, every node comes after those below it, and the last is the top.

    An unrooted tree has three branches at the top, none with over half of the languages. Every other inner node
    stands for one split.

    Attributes:
        children: For each inner node, from the bottom up, its branches in the order of their first languages.
        members: For each node, the languages below it.
        support: For each inner node but the top, the share of resamples that have its group.
        lengths: For each node but the top, the length of the branch above it.
    """

    children: dict[int, list[int]]
    members: list[list[int]]
    support: dict[int, float | None]
    lengths: list[float]
    rooted: bool

    @classmethod
    def of(
        cls,
        merges: Sequence[Sequence[int]],
        support: Sequence[float | None],
        distances: NDArray[np.float64],
        *,
        rooted: bool,
    ) -> Self:
        """The tree of these merges, which are numbered as in a linkage matrix, with lengths fitted to `distances`."""
        leaves, top = len(merges) + 1, 2 * len(merges)
        children = {node: list(merge) for node, merge in enumerate(merges, leaves)}
        members = [[leaf] for leaf in range(leaves)]
        for first, second in merges:
            members.append(sorted(members[first] + members[second]))
        shares = dict(enumerate(support[:-1], leaves))
        merged = cls(children, members, shares, _lengths(merges, distances), True)
        if rooted or leaves == 2:
            return cls._hung(merged._graph(), top, rooted=rooted)
        # Hang the tree from its centre. A top inside a family would make that family look split.
        centre = min(
            (node for node in children if node != top and 2 * len(members[node]) >= leaves),
            key=lambda node: len(members[node]),
        )
        return cls._hung(merged._unrooted_graph(), centre, rooted=False)

    def rooted_on(self, outgroup: Collection[int]) -> Self | None:
        """With the root midway along the branch that parts these languages from the others, if there is one."""
        sides = set(outgroup), set(self.members[self.top]) - set(outgroup)
        below = next((node for node in range(self.top) if set(self.members[node]) in sides), None)
        if below is None:
            return None
        graph = self._unrooted_graph()
        above = next(node for node in graph[below] if node not in self.children.get(below, ()))
        (length, support), _ = graph[below].pop(above), graph[above].pop(below)
        for node in below, above:
            # One language against the rest is a split of every tree.
            _link(graph, self.top + 1, node, length / 2, support if min(map(len, sides)) > 1 else None)
        return self._hung(graph, self.top + 1, rooted=True)

    def _graph(self) -> _Graph:
        graph: _Graph = {}
        for node, branches in self.children.items():
            for branch in branches:
                _link(graph, node, branch, self.lengths[branch], self.support.get(branch))
        return graph

    def _unrooted_graph(self) -> _Graph:
        """A top with two branches is only a point on one."""
        graph = self._graph()
        if len(graph[self.top]) == 2:
            (first, one), (second, other) = graph.pop(self.top).items()
            del graph[first][self.top], graph[second][self.top]
            _link(graph, first, second, one[0] + other[0], one[1])
        return graph

    @classmethod
    def _hung(cls, graph: _Graph, top: int, *, rooted: bool) -> Self:
        leaves, downwards = sum(len(neighbours) == 1 for neighbours in graph.values()), [(top, top)]
        for node, parent in downwards:
            downwards += [(other, node) for other in graph[node] if other != parent]
        inner = [(node, parent) for node, parent in reversed(downwards) if node >= leaves]
        numbers = {leaf: leaf for leaf in range(leaves)} | {node: new for new, (node, _) in enumerate(inner, leaves)}
        children, members = {}, [[leaf] for leaf in range(leaves)]
        for node, parent in inner:
            branches = [numbers[other] for other in graph[node] if other != parent]
            children[numbers[node]] = sorted(branches, key=lambda branch: members[branch][0])
            members.append(sorted(leaf for branch in branches for leaf in members[branch]))
        above = dict(sorted((numbers[node], graph[node][parent]) for node, parent in downwards[1:]))
        support = {node: share for node, (_, share) in above.items() if node >= leaves}
        return cls(children, members, support, [length for length, _ in above.values()], rooted)

    @property
    def top(self) -> int:
        return len(self.members) - 1

    def splits(self) -> Iterator[tuple[int, frozenset[int]]]:
        """Each inner node but the top, with the side of its split that lacks the first language."""
        everyone = frozenset(self.members[self.top])
        for node in self.support:
            group = frozenset(self.members[node])
            yield node, everyone - group if 0 in group else group

    def percent(self, node: int) -> str:
        """A node's support, or nothing if it has none."""
        share = self.support.get(node)
        return "" if share is None else f"{100 * share:.0f}"

    def newick(self, names: Sequence[str], *, lengths: bool = True) -> str:
        """With support in percent as the labels of inner nodes."""
        texts = dict(enumerate(map(_quoted, names)))
        for node, branches in self.children.items():
            parts = (texts.pop(branch) + f":{self.lengths[branch]:.6f}" * lengths for branch in branches)
            texts[node] = f"({','.join(parts)}){self.percent(node)}"
        return texts[self.top] + ";"


def _link(graph: _Graph, first: int, second: int, length: float, support: float | None) -> None:
    graph.setdefault(first, {})[second] = graph.setdefault(second, {})[first] = length, support


def _lengths(merges: Sequence[Sequence[int]], distances: NDArray[np.float64]) -> list[float]:
    """The branch lengths that neighbour joining gives if it makes these merges; 0 in place of a negative one."""
    distances, lengths = distances.copy(), np.zeros(2 * len(merges))
    apart, rows = np.ones(len(distances), bool), list(range(len(distances)))
    for first, second in merges:
        kept, gone = rows[first], rows[second]
        between, apart[[kept, gone]] = distances[kept, gone], False
        lead = (distances[kept] - distances[gone])[apart].mean() if apart.any() else 0
        lengths[[first, second]] = (between + lead) / 2, (between - lead) / 2
        distances[kept] = distances[:, kept] = (distances[kept] + distances[gone] - between) / 2
        apart[kept] = True
        rows.append(kept)
    return [float(length) if length > 0 else 0.0 for length in lengths]


def _quoted(name: str) -> str:
    # Readers turn an unquoted underscore into a space.
    return name if re.fullmatch(r"""[^\s()\[\]{}'":;,=\\_]+""", name) else "'" + name.replace("'", "''") + "'"
