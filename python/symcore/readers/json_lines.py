"""A short cut through Polars for JSON Lines of one shape."""

import json
import re
from typing import Any

import polars as pl

from symcore.readers.grid import TOP, check_cells, holds_all, holds_names, lines_of, needed_columns
from symcore.readers.options import Options

_LONGEST_FIRST_LINE = 1 << 20
_MOST_KEYS = 30
# Polars holds a parse tree of all the lines that it decodes at once.
_BATCH = 1 << 12
_PLAIN_KEY = re.compile(r"[\w -]+")
_ESCAPE = r'\\(?:["\\/bfnrt]|u(?i:[0-9a-cef][0-9a-f]{3}|d[0-7][0-9a-f]{2}|d[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}))'
_STRING = rf'"(?:[^"\\\x00-\x1f]|{_ESCAPE})*"'
_SIGN = rf"(?:{_STRING}|0|-?[1-9][0-9]{{0,14}})"
_SCALAR = rf"(?:{_STRING}|-?(?:0|[1-9][0-9]{{0,14}})(?:\.[0-9]+)?|true|false|null)"
_LIST_OF = r"\[ *(?:{0} *(?:, *{0} *)*)?\]"
_UNNEEDED = f"(?:{_SCALAR}|{_LIST_OF.format(_SCALAR)})"


def uniform_lines(text: str, options: Options) -> pl.DataFrame | None:
    """JSON Lines that all have the shape of the first, and no sign that Polars would respell, such as 1.10."""
    opening, _, _ = text[:_LONGEST_FIRST_LINE].partition("\n")
    try:
        first = json.loads(opening)
    except (ValueError, RecursionError):
        return None
    dtype: pl.DataType
    if isinstance(first, list):
        shape, dtype = _shape(first)
    elif isinstance(first, dict) and 0 < len(first) <= _MOST_KEYS and all(map(_PLAIN_KEY.fullmatch, first)):
        shapes, fields = {}, {}
        for name, value in first.items():
            if options.column is None or holds_names([name], options.columns):
                shapes[name], fields[name] = _shape(value)
            elif not isinstance(value, list):
                shapes[name], fields[name] = _SCALAR, pl.String()
        members = (f'"{name}" *: *{shapes.get(name, _UNNEEDED)} *' for name in first)
        shape, dtype = rf"\{{ *{', *'.join(members)}\}}", pl.Struct(fields)
        if not holds_all(list(first), options.columns):
            return None
    else:
        return None
    lines = lines_of(text)["line"]
    if len(lines) < 2 or not lines.str.contains(f"^{shape} *$").all():
        return None
    if isinstance(first, list):
        check_cells(len(lines))
        return _decoded(lines, dtype).alias("signs").to_frame()
    names = needed_columns(_decoded(lines[:TOP], dtype).struct.unnest(), len(lines), options)
    frame = _decoded(lines, pl.Struct({name: fields[name] for name in names})).struct.unnest()
    # Polars would spell 1.10 as 1.1, so decimals are copied from the line.
    decimals = {name: rf'"{name}" *: *(-?[0-9]+\.[0-9]+)' for name in names if shapes[name] == _SCALAR}
    return frame.with_columns(
        lines.str.extract(decimal).fill_null(frame[name]).alias(name)
        for name, decimal in decimals.items()
        if lines.str.contains(decimal).any()
    )


def _decoded(lines: pl.Series, dtype: pl.DataType) -> pl.Series:
    return pl.concat([lines[start : start + _BATCH].str.json_decode(dtype) for start in range(0, len(lines), _BATCH)])


def _shape(value: Any) -> tuple[str, pl.DataType]:
    return (_LIST_OF.format(_SIGN), pl.List(pl.String)) if isinstance(value, list) else (_SIGN, pl.String())
