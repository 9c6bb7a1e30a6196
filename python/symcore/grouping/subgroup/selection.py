"""Which languages and roots a run uses."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from symcore.cognates import PRESENT, UNKNOWN, Cognates
from symcore.columns import find_name
from symcore.errors import InputError, option

# A root is complete if it is known in every language. With a smaller share of these, missing data dominate the slices.
FEWEST_COMPLETE = 0.2


def named(table: Cognates, names: Iterable[str] | None) -> set[str]:
    given = [names] if isinstance(names, str) else () if names is None else names
    return {find_name(table.languages, name, "language") for name in given}


def selected(table: Cognates, only: Iterable[str] | None, exclude: Iterable[str] | None) -> Cognates:
    """The chosen languages, and the roots that one of them has."""
    wanted = (set(table.languages) if only is None else named(table, only)) - named(table, exclude)
    if len(wanted) < 2:
        raise InputError(f"a tree needs at least two languages, and there {'is one' if wanted else 'are none'}")
    cells = table.cells[:, [language in wanted for language in table.languages]]
    languages, present = tuple(name for name in table.languages if name in wanted), cells == PRESENT
    if not (has_roots := present.any(axis=0)).all():
        raise InputError(f"{languages[has_roots.argmin()]!r} has no roots; leave it out with {option('exclude')}")
    return _roots(table, present.any(axis=1), languages, cells)


def complete(table: Cognates) -> Cognates:
    """The roots that are known in every language."""
    return _roots(table, (table.cells != UNKNOWN).all(axis=1), table.languages, table.cells)


def _roots(table: Cognates, kept: NDArray[np.bool], languages: tuple[str, ...], cells: NDArray[np.int8]) -> Cognates:
    return Cognates(languages, cells[kept], table.origin, None if table.concepts is None else table.concepts[kept])


def share_known_in_both(table: Cognates) -> NDArray[np.float64]:
    """For each pair of languages, the share of the roots that are known in both."""
    known = (table.cells[(table.cells == UNKNOWN).any(axis=1)] != UNKNOWN).astype(np.float32)
    in_both: NDArray[np.float64] = len(table.cells) - len(known) + (known.T @ known).astype(np.float64)
    return in_both / len(table.cells)


def too_little_known(table: Cognates) -> tuple[str, ...]:
    """The languages to leave out if too few roots are complete.

    The least known go first, as many as maximise complete roots × languages. At least half of the languages stay,
    and at least four.
    """
    unknown = table.cells == UNKNOWN
    roots, languages = unknown.shape
    if (~unknown.any(axis=1)).sum() >= FEWEST_COMPLETE * roots:
        return ()
    best_first = np.argsort(unknown.sum(axis=0), kind="stable")
    incomplete = np.logical_or.accumulate(unknown[:, best_first], axis=1).sum(axis=0)
    usable = (roots - incomplete) * np.arange(1, languages + 1)
    fewest = min(languages, max(4, (languages + 1) // 2))
    kept = languages - int(usable[fewest - 1 :][::-1].argmax())
    return tuple(table.languages[index] for index in best_first[kept:][::-1])
