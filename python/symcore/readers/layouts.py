"""A table as a corpus: a text per cell, a sign per row, or a text per row."""

from ast import literal_eval
from itertools import chain

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from symcore.columns import as_text, find_column, listed, numbers, series_of
from symcore.corpus import Corpus
from symcore.errors import InputError
from symcore.readers.editing import check_findable, check_signs, described, grouped, respelled
from symcore.readers.options import Options
from symcore.readers.plain import check_prose, signs_named
from symcore.tokenise import parse_each

_BATCH = 1 << 16
# How pandas writes a list into a cell.
_WRITTEN_LIST = r"""^\[(\s*('(\\.|[^'\\])*'|"(\\.|[^"\\])*"|-?(0|[1-9]\d*))\s*(,|\]$))*\]?$"""
# Times are decimal fractions, so a pause of exactly the limit may come out a hair longer.
_TIME_TOLERANCE = 1e-9


def corpus_of(table: pl.DataFrame, options: Options) -> Corpus:
    if options.across is not None:
        return _text_per_row(table, options)
    column = table[sign_columns(table, options)[0]]
    if options.end_column is not None and options.max_pause is None:
        raise InputError("--end-column serves to measure pauses; give --max-pause too")
    if options.text_column is not None or options.max_pause is not None:
        return _sign_per_row(table, column, options)
    column = column.gather(_order(table, options))
    if column.dtype.base_type() in (pl.List, pl.Array):
        return _text_per_list(column, options)
    cells = as_text(column).drop_nulls()
    if options.separator is None and cells.str.contains(_WRITTEN_LIST).all() and cells.str.contains(",").any():
        return _text_per_list(_written_lists(cells), options)
    check_findable(options)
    check_prose(" ".join(cells.head(100)), options)
    strings = chain.from_iterable(cells[start : start + _BATCH].to_list() for start in range(0, len(cells), _BATCH))
    corpus, _ = parse_each(strings, signs=options.signs, separator=options.separator)
    return grouped(described(corpus, f"{signs_named(options)} of column {column.name!r}"), options, "row")


def sign_columns(table: pl.DataFrame, options: Options) -> list[str]:
    if options.column is not None:
        return [find_column(table, options.column)]
    if options.across is None:
        if table.width != 1:
            raise InputError(f"say with --column where the signs are; the columns are {listed(table.columns)}")
        return table.columns
    first, colon, last = options.across.partition(":")
    if not (first and colon):
        raise InputError(f"--across takes FIRST:LAST or FIRST:; the columns are {listed(table.columns)}")
    start = table.columns.index(find_column(table, first))
    stop = table.columns.index(find_column(table, last)) if last else table.width - 1
    if stop < start:
        raise InputError(f"column {last!r} comes before {first!r}; name them from left to right, and use --reverse")
    return table.columns[start : stop + 1]


def numbered(signs: pl.Series, lengths: ArrayLike) -> Corpus:
    """A corpus from a column of tidy text with a sign per cell. An empty cell is the sign ""."""
    check_signs(len(signs))
    codes, labels = _codes(signs.fill_null(""))
    return Corpus.from_numbers(codes, lengths, labels.to_list())


def timed(
    signs: pl.Series, starts: pl.Series | None, ends: pl.Series | None, texts: pl.Series | None, options: Options
) -> Corpus:
    """Signs in the order of their `starts`, in a text for each value of `texts`, broken at long pauses."""
    signs = as_text(signs)
    if signs.has_nulls() and not options.allows_blanks:
        raise _blank(f"column {signs.name!r}, data row {signs.is_null().arg_true()[0] + 1:,}")
    rows = pl.DataFrame({"sign": signs.fill_null("")}).with_columns(
        text=pl.lit(0) if texts is None else pl.Series(_codes(texts)[0]),
        start=pl.lit(0) if starts is None else starts,
    )
    rows = rows.with_columns(end=pl.col("start") if ends is None else ends).sort("text", "start", maintain_order=True)
    is_first = pl.col("text").is_first_distinct()
    if options.max_pause is not None:
        # A dropped label, such as one for silence, is part of the pause.
        sounding = pl.when(~pl.col("sign").is_in(options.drop))
        last_end = sounding.then("end").cum_max().forward_fill().shift().over("text")
        is_first |= (sounding.then("start") - last_end > options.max_pause + _TIME_TOLERANCE).fill_null(False)
    firsts = rows.select(is_first).to_series().arg_true().to_numpy().astype(np.int64)
    corpus = _as_signs(numbered(rows["sign"], np.diff(firsts, append=rows.height)), options)
    unit = "file" if texts is None else repr(texts.name)
    pauses = "" if options.max_pause is None else f"broken at pauses over {options.max_pause:g} s"
    return described(corpus, corpus.origin, f"a text per {unit}", pauses)


def text_names(table: pl.DataFrame, name: str) -> pl.Series:
    texts = as_text(table[find_column(table, name)])
    if texts.has_nulls():
        row = texts.is_null().arg_true()[0] + 1
        raise InputError(f"column {texts.name!r}, data row {row:,} is empty; give every row the name of its text")
    return texts


def _sign_per_row(table: pl.DataFrame, column: pl.Series, options: Options) -> Corpus:
    if options.separator is None and options.signs != "letters" and _holds_running_text(column):
        raise InputError(
            f'the cells of column {column.name!r} look like whole lines; give --separator " " to split them, '
            'or --separator "|" to keep them whole'
        )
    if options.max_pause is not None and options.sort_by is None:
        raise InputError("--max-pause needs --sort-by for the column of start times, and --end-column for end times")
    starts = None if options.sort_by is None else _positions(table, options.sort_by)
    ends = None if options.end_column is None else _positions(table, options.end_column)
    texts = None if options.text_column is None else text_names(table, options.text_column)
    corpus = timed(column, starts, ends, texts, options)
    order = "" if starts is None else f" in the order of {starts.name!r}"
    return described(corpus, f"a sign per row of column {column.name!r}{order}", corpus.origin)


def _holds_running_text(column: pl.Series) -> bool:
    """A sign's name may have a space or two, but then it recurs."""
    cells = as_text(column.head(1000)).drop_nulls()
    return 2 * (cells.str.contains(r"\s\S+\s") & cells.is_unique()).sum() > len(cells)


def _text_per_list(column: pl.Series, options: Options) -> Corpus:
    while column.dtype.base_type() in (pl.List, pl.Array):
        lists = column.arr.to_list() if column.dtype == pl.Array else column
        lists = lists.filter(lists.list.len() > 0)
        column = lists.explode()
    corpus = numbered(as_text(column), lists.list.len().to_numpy())
    if "" in corpus.labels and not options.allows_blanks:
        raise _blank(f"an item of list {_text_with_blank(corpus) + 1:,}")
    return grouped(_as_signs(corpus, options), options, "list")


def _written_lists(cells: pl.Series) -> pl.Series:
    try:
        return series_of(cells.name, [literal_eval(cell) for cell in cells])
    except (SyntaxError, ValueError) as error:
        raise InputError(f"column {cells.name!r} holds a list that cannot be read; save it as JSON Lines") from error


def _text_per_row(table: pl.DataFrame, options: Options) -> Corpus:
    if options.max_pause is not None:
        raise InputError("--across does not go with --max-pause, which needs a sign per row")
    names = sign_columns(table, options)
    order = _order(table, options)
    cells = pl.concat([as_text(column).alias("") for column in map(table.get_column, names)], rechunk=True)
    places = order[:, None] + table.height * np.arange(len(names))
    is_filled = cells.is_not_null().to_numpy()[places]
    # Empty cells before a row's first sign and after its last are padding.
    is_inside = np.logical_or.accumulate(is_filled, 1) & np.logical_or.accumulate(is_filled[:, ::-1], 1)[:, ::-1]
    if not options.allows_blanks and len(holes := np.argwhere(is_inside & ~is_filled)):
        raise _blank(f"column {names[holes[0, 1]]!r}, data row {order[holes[0, 0]] + 1:,}")
    corpus = _as_signs(numbered(cells.gather(places[is_inside]), is_inside.sum(1)), options)
    where = f"a sign per cell from column {names[0]!r} to {names[-1]!r}"
    return grouped(described(corpus, where, corpus.origin), options, "row")


def _as_signs(corpus: Corpus, options: Options) -> Corpus:
    """Signs that the file keeps apart are often codes, which splitting into words would mangle."""
    if options.signs != "letters" and options.separator is None:
        return corpus
    return described(respelled(corpus, options), signs_named(options))


def _order(table: pl.DataFrame, options: Options) -> NDArray[np.int64]:
    if options.sort_by is None:
        return np.arange(table.height)
    return np.argsort(_positions(table, options.sort_by).to_numpy(), kind="stable")


def _positions(table: pl.DataFrame, name: str) -> pl.Series:
    """Numbers; for ISO 8601 dates and for times such as 1:02:03 or 2:03, seconds."""
    column = table[find_column(table, name)]
    if column.dtype == pl.Duration:
        column = column.dt.total_microseconds() / 1e6
    if column.dtype.is_numeric() or column.is_empty():
        return numbers(column)
    text = as_text(column)
    if text.str.contains(r"^[0-9]{1,9}(:[0-9]{2}){1,2}([.,][0-9]+)?$").fill_null(False).all():
        if text.str.count_matches(":").n_unique() > 1:
            raise InputError(f"column {column.name!r}: write every time in one form, such as 0:01:30")
        parts = text.str.replace(",", ".").str.split(":").cast(pl.List(pl.Float64)).list.reverse()
        return parts.list.eval(pl.element() * 60 ** pl.int_range(pl.len())).list.sum()
    if text.str.contains(r"^\d{4}-\d\d-\d\d").fill_null(False).all():
        try:
            moments = text.str.to_datetime(time_unit="us", time_zone="UTC").dt.epoch("us")
        except pl.exceptions.PolarsError as error:
            raise InputError(f"column {column.name!r}: write every time in the form 2024-05-31 14:30:00") from error
        return (moments - moments.min()) / 1e6
    return numbers(column)


def _codes(text: pl.Series) -> tuple[NDArray[np.uint32], pl.Series]:
    """Each cell's number by first appearance, and what the numbers stand for."""
    labels = text.unique(maintain_order=True)
    return text.cast(pl.Enum(labels)).to_physical().cast(pl.UInt32).to_numpy(), labels


def _text_with_blank(corpus: Corpus) -> int:
    return int(np.searchsorted(corpus.offsets, np.argmax(corpus.signs == corpus.labels.index("")), "right")) - 1


def _blank(where: str) -> InputError:
    return InputError(f'{where} is empty; give --gap "" if a sign is lost there, or --drop "" if none is')
