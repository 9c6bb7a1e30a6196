"""Trees of languages: their groups, and Newick."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class LanguageTree:
    """Nodes are numbered as in a linkage matrix: the languages, then the merges. The last node is the top.

    An unrooted tree has three branches at the top, none with over half of the languages. Every other inner node
    stands for one split.

    Attributes:
        children: For each inner node, from the bottom up, its branches in the order of their first languages.
        members: For each node, the languages below it.
        support: For each inner node but the top, the share of resamples whose tree has it.
    """

    children: dict[int, list[int]]
    members: list[list[int]]
    support: dict[int, float | None]
    rooted: bool

    @classmethod
    def of(cls, merges: Sequence[Sequence[int]], support: Sequence[float | None], *, rooted: bool) -> Self:
        leaves, top = len(merges) + 1, 2 * len(merges)
        children = {node: list(merge) for node, merge in enumerate(merges, leaves)}
        members = [[leaf] for leaf in range(leaves)]
        for first, second in merges:
            members.append(sorted(members[first] + members[second]))
        if not rooted and leaves > 2:
            smaller, larger = sorted(children[top], key=lambda node: len(members[node]))
            children[top] = [smaller, *children.pop(larger)]
            # Move the top to the tree's centre. A top inside a family would make that family look split.
            while 2 * len(members[heavy := max(children[top], key=lambda node: len(members[node]))]) > leaves:
                below, rest = children.pop(heavy), [node for node in children.pop(top) if node != heavy]
                children[heavy], children[top] = rest, [heavy, *below]
                members[heavy] = sorted(members[rest[0]] + members[rest[1]])
        for branches in children.values():
            branches.sort(key=lambda node: members[node][0])
        return cls(children, members, {node: support[node - leaves] for node in children if node != top}, rooted)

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

    def newick(self, names: Sequence[str]) -> str:
        """The topology, with support in percent as the labels of inner nodes."""
        texts = dict(enumerate(map(_quoted, names)))
        for node, branches in self.children.items():
            texts[node] = f"({','.join(map(texts.pop, branches))}){self.percent(node)}"
        return texts[self.top] + ";"


def _quoted(name: str) -> str:
    return name if re.fullmatch(r"""[^\s()\[\]{}'":;,=\\]+""", name) else "'" + name.replace("'", "''") + "'"
