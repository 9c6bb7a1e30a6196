"""A word's environment (its nearest neighbours), and how those words cluster."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Literal, TypeAlias, get_args

import numpy as np
import polars as pl

from symcore import checks
from symcore.errors import InputError, option
from symcore.grouping import linkage as trees
from symcore.grouping.semantic.space import Matrix

Linkage: TypeAlias = Literal["single", "complete", "average", "centroid"]

_NEIGHBOURS = 20
_CLUSTERS = 4
# Distances that agree to this many decimals tie, and the commoner word comes first.
_DECIMALS = 9


@dataclass(frozen=True)
class Environment:
    """Which neighbours to take and how to cluster them."""

    neighbours: int | None
    radius: float | None
    linkage: Linkage
    clusters: int | None

    def __post_init__(self) -> None:
        checks.choice("linkage", self.linkage, Linkage)
        for name, value in ("neighbours", self.neighbours), ("clusters", self.clusters):
            if value is not None:
                checks.whole(name, value)
        if self.radius is not None and not (isinstance(self.radius, Real) and 0 < self.radius < np.inf):
            raise InputError(f"{checks.subject('radius')} must be a number above 0, not {self.radius!r}")

    def around(
        self, centre: int, words: pl.DataFrame, distances: Matrix
    ) -> tuple[pl.DataFrame, dict[str, trees.Tree], Mapping[str, object]]:
        """The neighbours, a tree for each linkage (its first leaf is the centre), and the settings used."""
        order = np.argsort(distances[centre].round(_DECIMALS), kind="stable")
        order = order[order != centre]
        if self.radius is not None:
            word, least = words["word"][centre], distances[centre, order[0]]
            order = order[distances[centre, order] <= self.radius]
            if not len(order):
                raise InputError(
                    f"no word is within {self.radius:g} of {word!r}; raise {option('radius')} above {least:.4f}"
                )
        order = order[: self.neighbours or (_NEIGHBOURS if self.radius is None else None)]
        members = np.append(centre, order)
        clusters = self.clusters or min(_CLUSTERS, len(order))
        if clusters > len(members):
            raise InputError(f"{len(members)} words cannot make {clusters} clusters; lower {option('clusters')}")
        within = distances[np.ix_(members, members)]
        by_linkage = {name: trees.linkage(within, name) for name in get_args(Linkage)}
        neighbours = words[order].select(
            "word",
            pl.Series("distance", within[0, 1:]),
            pl.Series("cluster", trees.cut(by_linkage[self.linkage], clusters)[1:] + 1),
            "count",
            "texts",
        )
        radius = self.radius and float(self.radius)
        conventions = {"neighbours": len(order), "radius": radius, "linkage": self.linkage, "clusters": int(clusters)}
        return neighbours, by_linkage, conventions
