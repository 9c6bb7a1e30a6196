"""From what a user types to a statistic."""

from collections.abc import Callable
from dataclasses import fields
from pkgutil import resolve_name
from typing import TypeAlias

from symcore.corpus import Corpus
from symcore.errors import InputError
from symcore.resampling.statistic import Function, Statistic
from symcore.statistics.registry import STATISTICS

Named: TypeAlias = str | Callable[[Corpus], float | None]


def statistic_of(given: Named) -> Statistic:
    """The statistic that a function stands for, or a name with any options, as in `entropy:context=2,estimator=nsb`."""
    if callable(given):
        return Function(given)
    name, _, options = str(given).partition(":")
    if not isinstance(given, str) or name not in STATISTICS:
        raise InputError(f"there is no statistic {name!r}; the statistics are {', '.join(STATISTICS)}")
    kind: type[Statistic] = resolve_name(f"{__package__}.{STATISTICS[name]}")
    known = [field.name for field in fields(kind)]
    chosen: dict[str, int | str] = {}
    for key, equals, value in (text.strip().partition("=") for text in options.split(",") if text):
        if key not in known or key in chosen or not equals:
            usage = f"takes {', '.join(known)}, each once, as in {name}:{known[0]}=…" if known else "has no options"
            raise InputError(f"{given!r}: the statistic {name} {usage}")
        chosen[key] = int(value) if value.isdecimal() and len(value) < 20 else value
    try:
        return kind(**chosen)
    except InputError as error:
        raise InputError(f"{given!r}: {str(error).removeprefix('--')}") from error
