"""`subgroup`: its p-value, its support and its tree, on tables of roots and on word lists."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

import symcore
from calibration.harness import LEVEL, Claim, Simulation

LANGUAGES, FIRM = 12, 0.95
NAMES = tuple(map(str, range(LANGUAGES)))
Split: TypeAlias = frozenset[int]
Data: TypeAlias = Callable[[np.random.Generator, bool], tuple[symcore.Cognates, set[Split]]]


def _side(languages: Any) -> Split:
    group = frozenset(map(int, languages))
    return frozenset(range(LANGUAGES)) - group if 0 in group else group


def _evolved(
    rng: np.random.Generator, characters: int, pace: float, star: bool
) -> tuple[NDArray[np.int64], set[Split]]:
    """For each character and language, the last branch on which it changed (0 for none); and the tree's splits.

    The characters' rates are equal or gamma-distributed, and one language's branch may be seven times another's.
    """
    shape = rng.choice([1e6, 2, 0.7])
    rates = pace * rng.gamma(shape, 1 / shape, characters)
    states, splits, branch = np.zeros((characters, LANGUAGES), np.int64), set(), 0
    waiting = [rng.permutation(LANGUAGES)]
    while waiting:
        members = waiting.pop()
        for part in np.split(members, LANGUAGES if star else [int(rng.integers(1, len(members)))]):
            time, branch = rng.uniform(0.3, 2) if len(part) == 1 else rng.uniform(0.05, 0.3), branch + 1
            states[np.ix_(rng.random(characters) > np.exp(-rates * time), part)] = branch
            if len(part) > 1:
                waiting.append(part)
                splits.add(_side(part))
    return states, {split for split in splits if 1 < len(split) < LANGUAGES - 1}


def roots(rng: np.random.Generator, star: bool, *, unknown: float = 0) -> tuple[symcore.Cognates, set[Split]]:
    """1,500 roots that are only ever lost."""
    states, splits = _evolved(rng, 1500, 1, star)
    return symcore.Cognates(NAMES, np.where(rng.random(states.shape) < unknown, -1, states == 0)), splits


def words(
    rng: np.random.Generator, star: bool, *, untidy: bool = False, forms: int = 0, as_matrix: bool = False
) -> tuple[symcore.Cognates, set[Split]]:
    """200 concepts whose words are replaced by new roots. Untidy lists have gaps, and chance resemblances.

    With `forms`, a concept has only so many possible new roots, so that languages often hit on the same one.
    """
    states, splits = _evolved(rng, 200, 0.5, star)
    if forms:
        states = np.take_along_axis(rng.integers(1, forms + 1, (200, 2 * LANGUAGES)), states, 1) * (states > 0)
    if untidy:
        states[(states > 0) & (rng.random(states.shape) < 0.1)] = 1000
        states[rng.random(states.shape) < rng.uniform(0, 0.3, LANGUAGES)] = -1
    concepts, ids = np.divmod(np.unique((2000 * np.arange(len(states))[:, None] + states)[states >= 0]), 2000)
    cells = np.where(states[concepts] < 0, -1, states[concepts] == ids[:, None])
    return symcore.Cognates(NAMES, cells, concepts=None if as_matrix else concepts), splits


def _drawn(data: Data, seed: int, star: bool) -> tuple[symcore.Cognates, set[Split]]:
    """A table in which some pair shares nothing has no tree, and is drawn again."""
    rng = np.random.default_rng(seed)
    while True:
        table, splits = data(rng, star)
        present = (table.cells == 1).astype(float)
        if (present.T @ present).all():
            return table, splits


def _run(table: symcore.Cognates, seed: int, **options: Any) -> tuple[bool, dict[Split, float]]:
    """Whether p is small, and the tree's splits with their support."""
    result = symcore.subgroup(table, resamples=100, permutations=19, rng=seed, threads=1, **options)
    return result.p_value <= LEVEL, {split: result.tree.support[node] or 0 for node, split in result.tree.splits()}


def _star(data: Data, seed: int) -> tuple[bool, ...]:
    table, _ = _drawn(data, seed, True)
    runs = _run(table, seed), _run(table, seed, support="own", null="totals")
    return tuple(said for is_small, groups in runs for said in (is_small, max(groups.values()) >= FIRM))


def _tree(data: Data, seed: int) -> tuple[bool, ...]:
    table, splits = _drawn(data, seed, False)
    is_small, groups = _run(table, seed)
    firm = {split for split, share in groups.items() if share >= FIRM}
    return bool(firm - splits), is_small, bool(firm & splits), 3 * len(splits & set(groups)) >= 2 * len(splits)


_ON_A_STAR = (
    Claim("p ≤ 0.05", "false"),
    Claim("some group has support ≥ 95", "false"),
    Claim("p ≤ 0.05 with `--null totals`", "published"),
    Claim("some group has support ≥ 95 with `--support own`", "published"),
)
_ON_A_TREE = (
    Claim("a false group has support ≥ 95", "false"),
    Claim("p ≤ 0.05", "power"),
    # The inner branches are short beside the languages' own, so many leave little trace.
    Claim("a true group has support ≥ 95", "power", 0.25),
    Claim("the tree has two thirds of the true splits", "power", 0.5),
)
DATA: dict[str, Data] = {
    "1,500 roots, lost at unequal rates": roots,
    "1,500 roots, 15% of cells unknown": partial(roots, unknown=0.15),
    "200 concepts": words,
    "200 concepts, up to 30% missing, with chance resemblances": partial(words, untidy=True),
    "the same as a 0/1 matrix, which names no concepts": partial(words, untidy=True, as_matrix=True),
    "200 concepts with 8 possible new roots each": partial(words, forms=8),
}

SIMULATIONS = [
    Simulation("subgroup", f"{shape} of 12 languages; {title}", partial(trial, data), claims, quick=5)
    for shape, trial, claims in (("A star", _star, _ON_A_STAR), ("A random tree", _tree, _ON_A_TREE))
    for title, data in DATA.items()
]
