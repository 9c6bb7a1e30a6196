"""Finding the intervals in a table."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import polars as pl
from numpy.typing import NDArray

from symcore import columns
from symcore.errors import InputError, option

LARGEST_BOUND = 1e100

# Minimum and maximum come last, so that they may be part of a variable's name: min_temp_lo, min_temp_hi.
_BOUND_WORDS = [("lo", "hi"), ("low", "high"), ("lower", "upper"), ("lb", "ub"), ("minimum", "maximum"), ("min", "max")]
_FORMS = "name column pairs like x_lo and x_hi, x_min and x_max or LB_x and UB_x, or write cells like [1, 3]"

# Between the bounds stands a semicolon, a colon, a comma with a space or, if it is the only one, a bare comma.
_CELLS = [
    rf"^\s*[\[(\]]\s*({bound}?[^\s,])\s*{separator}\s*({bound}?[^\s,])\s*[\[)\]]\s*$"
    for bound, separator in [("[^;:]*", "[;:]"), (r"\S*", r",\s"), ("[^,]*", ",")]
]
_LIKE_A_CELL = r"^\s*[\[(\]][-+−\s.,\deE]*\d\s*[,;:][-+−\s.,\deE]*\d\s*[\[)\]]\s*$"
_SUMMARY = r"(?i)^\s*((grand |sub)?totals?|sum|summe|gesamt|mean|average|median|overall)\s*[:.]?\s*$"
# Among this few rows, one may be the sum of the others by chance.
_FEW_ROWS = 8


@dataclass(frozen=True)
class Bounds:
    """A table's intervals: `values` has its rows, its variables and the two bounds."""

    variables: list[str]
    values: NDArray[np.float64]
    # The table's columns that hold no interval.
    others: list[str]


def of_array(data: object) -> Bounds:
    """The intervals of an array of rows, variables and two bounds; with one variable, of rows and two bounds."""
    expected = "intervals come as a table, or as an array of numbers with the shape (rows, variables, 2)"
    try:
        array = np.ma.filled(np.ma.array(data, np.float64, copy=True), np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(expected) from error
    if array.ndim not in {2, 3} or array.shape[-1] != 2 or not array.size:
        raise InputError(expected)
    array = array.reshape(len(array), -1, 2)
    names = [f"x{number + 1}" for number in range(array.shape[1])]
    return _checked(Bounds(names, array, []), [f"variable {name}" for name in names], "row")


def one_row_a_selection(frame: pl.DataFrame) -> pl.DataFrame:
    """Raven lists a selection once for each view of it, and leaves out the measurements that a view lacks."""
    names = {columns.comparable(name): name for name in frame.columns}
    if not {"selection", "view", "begin time (s)"} <= names.keys():
        return frame
    # Tables of several recordings may be stacked, and each numbers its selections from 1.
    keys = [names[name] for name in ("selection", "begin time (s)", "begin file", "begin path") if name in names]
    merged = frame.group_by(keys, maintain_order=True).agg(pl.all().drop_nulls().first())
    return merged.select(frame.columns)


def of_frame(frame: pl.DataFrame, variables: Iterable[str] | None) -> Bounds:
    """The named intervals of a table, or all. A plain column of numbers counts only if named, with width 0."""
    sources = _sources(frame)
    used = {column for source in sources.values() for column in source}
    others = [column for column in frame.columns if column not in used]
    if variables is None:
        _refuse_lone_bounds(frame, others)
    else:
        known = {column: (column, column) for column in others} | sources
        wanted = [variables] if isinstance(variables, str) else variables
        sources = {name: known[name] for name in (columns.find_name(list(known), name, "variable") for name in wanted)}
        others = [column for column in others if column not in sources]
    if not sources:
        raise InputError(f"no intervals were found; {_FORMS}")
    if frame.is_empty():
        raise InputError("the table has no rows")
    _refuse_summaries(frame.select(others))

    pairs = [
        _split(frame[source[0]]) if len(source) == 1 else (frame[source[0]], frame[source[1]])
        for source in sources.values()
    ]
    numbers = pl.DataFrame([columns.numbers(bound).alias(str(i)) for i, bound in enumerate(chain(*pairs))])
    values = numbers.to_numpy(order="c").reshape(frame.height, -1, 2)
    places = [
        f"column{'s' * (len(set(source)) > 1)} {' and '.join(map(repr, dict.fromkeys(source)))}"
        for source in sources.values()
    ]
    found = _checked(Bounds(list(sources), values, others), places, "data row")
    _refuse_totals(values)
    return found


def _sources(frame: pl.DataFrame) -> dict[str, tuple[str, ...]]:
    """Each variable's two columns, or its one column of whole intervals, in the table's order."""
    found: list[tuple[str, tuple[str, ...]]] = [
        (cells.name, (cells.name,)) for cells in frame if _holds_intervals(cells)
    ]
    free = set(frame.columns) - {name for name, _ in found}
    by_spelling = {_spelling(column): column for column in frame.columns}
    for low, high in _BOUND_WORDS:
        for column in frame.columns:
            for start, stop in _places_of(low, column, glued=low == "min"):
                spelt = (column[:start] + word + column[stop:] for word in (high, high.upper(), high.title()))
                partner = next((name for name in spelt if name in free), None)
                partner = partner or by_spelling.get(_spelling(column[:start] + high + column[stop:]))
                if column in free and partner in free:
                    free -= {column, partner}
                    found.append((_stem(column[:start], column[stop:]), (column, partner)))
    found.sort(key=lambda item: frame.get_column_index(item[1][0]))
    uses = Counter(name for name, _ in found)
    return {name if uses[name] == 1 else "/".join(source): source for name, source in found}


def _spelling(column: str) -> str:
    return columns.comparable(column.replace("_", " "))


def _places_of(word: str, column: str, *, glued: bool = False) -> Iterator[tuple[int, int]]:
    """The spans of `word` in a column's name, from the right. With `glued`, then those inside words ("tmin")."""
    edge = r"(?:(?<![^\W\d_])|(?![^\W\d_])|(?<=[a-z])(?=[A-Z])|(?=[A-Z][a-z]))"
    for pattern in [f"{edge}(?i:{word}){edge}", *[f"(?i:{word})"] * glued]:
        yield from reversed([match.span() for match in re.finditer(pattern, column)])


def _stem(before: str, after: str) -> str:
    """A variable's name, from what surrounds the word for its bound."""
    if before.endswith(("(", "[")) and after.startswith((")", "]")):
        before, after = before[:-1], after[1:]
    return (before.rstrip("_.-: ") + after).strip("_.-: ") or "interval"


def _refuse_lone_bounds(frame: pl.DataFrame, others: list[str]) -> None:
    """Refuse a bound without its other bound, so that a misspelt column cannot silently drop a variable."""
    for column in others:
        named_as_bound = any(any(_places_of(word, column)) for words in _BOUND_WORDS for word in words)
        if named_as_bound and has_numbers(frame[column]):
            raise InputError(
                f"column {column!r} looks like a bound, but no column matches it; "
                f"name its partner alike, or list the intervals to use with {option('variables')}"
            )


def _refuse_summaries(labels: pl.DataFrame) -> None:
    """Refuse a row that is labelled as a total or a mean. It would form its own cluster or distort another."""
    for cells in labels.select(pl.col(pl.String)):
        if len(rows := cells.str.contains(_SUMMARY).arg_true()) and cells.drop_nulls().is_unique().all():
            raise InputError(
                f"column {cells.name!r}, data row {rows[0] + 1}: {cells[rows[0]]!r} looks like a summary of the "
                "other rows; remove the row or, if it is data, rename it"
            )


def _refuse_totals(values: NDArray[np.float64]) -> None:
    """Refuse a last row that is the sum of the others, whatever its label."""
    if len(values) > _FEW_ROWS and values[-1].any() and np.allclose(values[:-1].sum(axis=0), values[-1], 1e-3, 0):
        raise InputError(f"data row {len(values)} is the sum of the others; remove it or, if it is data, move it up")


def has_numbers(cells: pl.Series) -> bool:
    return cells.dtype.is_numeric() or bool(cells.dtype == pl.String and cells.str.contains(r"^[-+−\s.,\d]+$").any())


def _holds_intervals(cells: pl.Series) -> bool:
    if isinstance(cells.dtype, pl.List | pl.Array):
        bounds = cells.cast(pl.List(cells.dtype.inner)).list.first()
        return has_numbers(bounds)
    return cells.dtype == pl.String and bool(cells.str.contains(_LIKE_A_CELL).any())


def _split(cells: pl.Series) -> tuple[pl.Series, pl.Series]:
    if cells.dtype == pl.String:
        lower, upper = (
            pl.select(pl.coalesce(pl.lit(cells).str.extract(pattern, group) for pattern in _CELLS)).to_series()
            for group in (1, 2)
        )
        bad = lower.is_null()
    else:
        lists = cells.cast(pl.List(pl.String)).list
        lower, upper, bad = lists.first(), lists.last(), lists.len().ne_missing(2)
    if bad.any():
        row = bad.arg_true()[0]
        content = "is empty" if cells[row] is None else f"holds {str(cells.to_list()[row])[:40]!r}"
        raise InputError(
            f"column {cells.name!r}, data row {row + 1}: {content}; write an interval like [1, 3] or [1,5; 3,2]"
        )
    return lower.alias(cells.name), upper.alias(cells.name)


def _checked(bounds: Bounds, places: list[str], rows: str) -> Bounds:
    values = bounds.values
    ordered = values[..., 0] <= values[..., 1]
    if ordered.all() and -LARGEST_BOUND <= values.min() <= values.max() <= LARGEST_BOUND:
        return bounds
    row, variable = np.argwhere(~ordered | (np.abs(values) > LARGEST_BOUND).any(axis=2))[0]
    low, high = values[row, variable]
    cause = "a bound is missing, infinite or beyond 1e100; correct it or remove the row"
    if LARGEST_BOUND >= low > high >= -LARGEST_BOUND:
        cause = f"the interval [{low:.15g}, {high:.15g}] is reversed; put the lower bound first"
    raise InputError(f"{places[variable]}, {rows} {row + 1}: {cause}")
