"""A map from variants of signs to the signs that they count as."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from symcore.errors import InputError, option, prefixing
from symcore.readers.documents import read_table
from symcore.readers.options import Options, tidy_sign
from symcore.readers.source import EncodingError, readable


def targets_of(options: Options) -> dict[str, str]:
    """The sign that each variant becomes."""
    if options.map is None:
        return {}
    pairs = options.map.items() if isinstance(options.map, Mapping) else _rows(options.map, options)
    targets: dict[str, str] = {}
    with prefixing(f"{_name(options)}: "):
        for pair in pairs:
            sign, target = ("" if cell is None else tidy_sign(cell) for cell in pair)
            if not sign:
                raise InputError(f"has no sign to map to {target!r}; fill in its 'from'")
            if targets.setdefault(sign, target) != target:
                raise InputError(f"maps {sign!r} to both {targets[sign]!r} and {target!r}; keep one")
            if not target and not options.allows_blanks:
                gap, drop = option("gap", ""), option("drop", "")
                raise InputError(f"maps {sign!r} to nothing; give {gap} if such signs are lost, or {drop} to omit them")
        for sign in options.gaps + options.drops:
            if sign in targets and sign not in targets.values():
                raise InputError(f"maps {sign!r} to {targets[sign]!r} before it can be dropped or be a gap; name that")
    return targets


def mapping_note(targets: Mapping[str, str], mapped: Counter[str], options: Options) -> str:
    """What the map changed, for a corpus's origin."""
    if options.map is None:
        return ""
    is_chained = any(targets.get(target, target) != target for target in targets.values())
    listed = sum(sign != target for sign, target in targets.items())
    note = f"{_name(options)} changed {mapped.total():,} of the signs, in {len(mapped):,} of its {listed:,} types"
    return note + " (each once, following no chain)" * is_chained


def _name(options: Options) -> str:
    return readable(Path(options.map).name) if isinstance(options.map, str | os.PathLike) else "the map"


def _rows(path: str | os.PathLike[str], options: Options) -> Iterable[tuple[str | None, ...]]:
    from symcore.columns import find_column

    if not isinstance(path, str | os.PathLike):
        raise InputError(f"{option('map')} takes the path of a table, or a mapping, not {type(path).__name__}")
    try:
        table = read_table(path)
    except EncodingError as error:
        raise InputError(f"{_name(options)}: is not UTF-8; save the map as CSV in UTF-8, or as .xlsx") from error
    with prefixing(f"{_name(options)}: a map has the columns 'from' and 'to', but "):
        return [row for row in table[[find_column(table, name) for name in ("from", "to")]].iter_rows() if any(row)]
