"""The columns that put rows in order: positions, times and dates."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from symcore.columns import as_text, comparable, find_column, is_scalar, numbers
from symcore.errors import InputError, option
from symcore.readers.options import Options

# Excel keeps a time of day as a moment on its day zero.
_TIME_OF_DAY = r"^(1899-12-31 )?[0-9]{1,2}:[0-9]{2}:[0-9]{2}"
_HALF_A_DAY = 12 * 3600
_UNIT = r"(s|ms|secs?|seconds|samples?|frames?)"
_STARTS = re.compile(
    rf"((call|event|note|syllable|t|time) ?)?(start|onset|begin(ning)?)s?( ?time)?( ?{_UNIT})?"
    rf"|(date ?)?time(stamp)?( {_UNIT})?|[tx] ?min"
)
# What exports write for the end of an event that has none.
_NO_TIME = ["NA", "N/A", "#N/A", "NaN", "nan", "None", "null", "NULL", "-"]


class Times(NamedTuple):
    """For each row's sign, as far as the input says."""

    starts: pl.Series | None
    ends: pl.Series | None
    durations: pl.Series | None

    @classmethod
    def between(cls, starts: pl.Series, ends: pl.Series) -> "Times":
        return cls(starts, ends, ends - starts)


def row_order(table: pl.DataFrame, options: Options) -> NDArray[np.int64]:
    """The order of rows that each hold a text."""
    if options.sort_by is None:
        return np.arange(table.height)
    texts = np.zeros(table.height, np.uint32) if options.texts == "file" else np.arange(table.height, dtype=np.uint32)
    return np.argsort(_starts(table, texts, options).to_numpy(), kind="stable")


def are_starts(name: str) -> bool:
    """Whether a column is named as start times are: `onset`, `Start (s)`, `start_seconds`."""
    return bool(_STARTS.fullmatch(" ".join(re.findall(r"[^\W_]+", comparable(name)))))


def check_in_order(table: pl.DataFrame, text_numbers: Callable[[], NDArray[np.uint32]], options: Options) -> None:
    """Refuse to take rows as they come if start times show another order, as in an export that is sorted by label."""
    for column in table if options.sort_by is None else ():
        if are_starts(column.name):
            try:
                starts = _optional_values(column, Options())
            except InputError:
                continue
            rows = pl.DataFrame({"at": starts, "text": text_numbers()}).with_row_index("row", 1).drop_nulls()
            if len(early := rows.filter(pl.col("at").diff().over("text") < 0)):
                raise InputError(
                    f"column {column.name!r} goes back at data row {early['row'][0]:,}, so the rows are not in time "
                    f"order; give {option('sort_by', column.name)}, and a {option('text_column')} if times start again"
                )


def times_of(table: pl.DataFrame, text_numbers: Callable[[], NDArray[np.uint32]], options: Options) -> Times:
    """The times in the columns `sort_by`, and `end_column` or `duration_column`."""
    durations = None
    if options.duration_column is not None:
        durations = _optional_values(table[find_column(table, options.duration_column)], options).fill_null(0)
        if len(negative := (durations < 0).arg_true()):
            raise InputError(f"column {durations.name!r}, data row {negative[0] + 1:,}: a duration cannot be negative")
    if options.sort_by is None:
        if options.max_pause is not None or options.end_column is not None:
            given = option("end_column" if options.max_pause is None else "max_pause")
            raise InputError(f"{given} needs {option('sort_by')} for the column of start times")
        return Times(None, None, durations)
    starts = _starts(table, texts := text_numbers(), options)
    if options.max_pause is None:
        _check_distinct(starts, texts)
    if options.end_column is None:
        return Times(starts, None if durations is None else starts + durations, durations)
    ends = _optional_values(table[find_column(table, options.end_column)], options).fill_null(starts)
    if len(early := (ends < starts).arg_true()):
        raise InputError(
            f"data row {early[0] + 1:,} ends before it starts; {option('end_column')} takes times, not durations, "
            f"which go in {option('duration_column')}"
        )
    return Times.between(starts, ends)


def _starts(table: pl.DataFrame, texts: NDArray[np.uint32], options: Options) -> pl.Series:
    column = table[find_column(table, options.sort_by or "")]
    starts = _values(column, options)
    if column.dtype in (pl.String, pl.Time) and as_text(column[:1]).str.contains(_TIME_OF_DAY).any():
        _check_one_day(starts, texts)
    return starts


def _optional_values(column: pl.Series, options: Options) -> pl.Series:
    """As `_values`, with null for a cell that gives no time."""
    text = as_text(column) if is_scalar(column.dtype) else column
    is_missing = text.is_null() | (text.dtype == pl.String and text.is_in(_NO_TIME))
    if not is_missing.any():
        return _values(column, options)
    if is_missing.all():
        return pl.Series(column.name, dtype=pl.Float64).extend_constant(None, len(column))
    # A filled cell stands in for the others, so that a message counts the rows rightly.
    stand_ins = np.where(is_missing.to_numpy(), is_missing.arg_min() or 0, np.arange(len(column)))
    return _values(column.gather(stand_ins), options).set(is_missing, None)


def _values(column: pl.Series, options: Options) -> pl.Series:
    """Numbers; for ISO 8601 dates and for times such as 1:02:03 or 2:03, seconds."""
    if column.dtype == pl.Duration:
        column = column.dt.total_microseconds() / 1e6
    if column.dtype.is_numeric() or column.is_empty():
        return numbers(column)
    text = as_text(column)
    needs_seconds = options.max_pause is not None or options.end_column or options.duration_column
    if text.str.contains(r"^[0-9]{1,9}(:[0-9]{2}){1,2}([.,][0-9]+)?$").fill_null(False).all():
        if text.str.count_matches(":").n_unique() > 1:
            raise InputError(f"column {column.name!r}: write every time in one form, such as 0:01:30")
        if needs_seconds and text.str.contains(r"^([01]?[0-9]|2[0-3]):[0-9]{2}$").all():
            raise InputError(f"column {column.name!r}: {text[0]} could be hours or minutes; write it as in 0:01:30")
        parts = text.str.replace(",", ".").str.split(":").cast(pl.List(pl.Float64)).list.reverse()
        return parts.list.eval(pl.element() * 60 ** pl.int_range(pl.len())).list.sum()
    if text.str.contains(r"^\d{4}-\d\d-\d\d").fill_null(False).all():
        try:
            moments = text.str.to_datetime(time_unit="us", time_zone="UTC").dt.epoch("us")
        except pl.exceptions.PolarsError as error:
            raise InputError(f"column {column.name!r}: write every time in the form 2024-05-31 14:30:00") from error
        return moments / 1e6
    if not needs_seconds and (lines := _numbered_to(text, ".9") & _numbered_to(text, ".10")):
        line = min(lines)
        raise InputError(f"column {column.name!r}: {line}.10 could come before or after {line}.9; count 1, 2, 3...")
    return numbers(column)


def _numbered_to(text: pl.Series, ending: str) -> set[str]:
    return set(text.filter(text.str.ends_with(ending)).str.strip_suffix(ending))


def _check_one_day(times: pl.Series, texts: NDArray[np.uint32]) -> None:
    steps = pl.DataFrame({"at": times, "text": texts}).select(pl.col("at").diff().over("text")).to_series()
    if len(rows := (steps < -_HALF_A_DAY).arg_true()):
        raise InputError(
            f"column {times.name!r} seems to pass midnight at data row {rows[0] + 1:,}; "
            "write every time in the form 2024-05-31 23:59:30"
        )


def _check_distinct(positions: pl.Series, texts: NDArray[np.uint32]) -> None:
    """Refuse positions that start again within a text, as on a seal's second side: sorting would interleave them."""
    if not (positions == positions.floor()).all():
        return
    rows = pl.DataFrame({"at": positions, "text": texts})
    rows = rows.with_row_index("row", 1).sort("text", maintain_order=True).with_row_index("place")
    rows = rows.sort("text", "at", maintain_order=True)
    tied = (pl.col("text") == pl.col("text").shift()) & (pl.col("at") == pl.col("at").shift())
    # Tied rows that stand together keep their order, as under a column of line numbers.
    clashes = rows.with_columns(earlier=pl.col("row").shift()).filter(tied & (pl.col("place").diff() > 1))
    if len(clashes):
        raise InputError(
            f"data rows {clashes['earlier'][0]:,} and {clashes['row'][0]:,} are in one text and have the same "
            f"{positions.name!r}; add a {option('text_column')} that tells sides and lines apart, "
            f"or leave out {option('sort_by')}"
        )
