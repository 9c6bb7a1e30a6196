"""Roots that are lost at random along a known tree."""

import numpy as np

from symcore.cognates import Cognates

# A branch is a language or a list of branches, with the time that it lasts.
_Branch = tuple["str | list[_Branch]", float]
_NORTH: _Branch = [([("North A", 0.3), ("North B", 0.9)], 0.3), ("North C", 0.7)], 0.3
_SOUTH: _Branch = [([("South A", 0.4), ("South B", 1.2)], 0.3), ("South C", 0.5)], 0.3
_ISLAND: _Branch = [("Island A", 0.5), ("Island B", 1.1)], 0.4
_ROOTS = 1500


def example() -> Cognates:
    """Eight invented languages in three families. Some roots are far hardier than others."""
    rng = np.random.default_rng(0)
    rates = rng.gamma(2, 1 / 2, _ROOTS)
    languages = {}
    waiting = [(branch, np.ones(_ROOTS, np.int8)) for branch in (_ISLAND, _SOUTH, _NORTH)]
    while waiting:
        (content, time), inherited = waiting.pop()
        kept = inherited * (rng.random(_ROOTS) < np.exp(-rates * time))
        if isinstance(content, str):
            languages[content] = kept
        else:
            waiting += [(branch, kept) for branch in reversed(content)]
    return Cognates(tuple(languages), np.column_stack(list(languages.values())), "generated")
