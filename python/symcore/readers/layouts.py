"""A table as a corpus: a text per cell, a sign per row, or a text per row."""

from ast import literal_eval
from itertools import chain

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from symcore import _core
from symcore.columns import as_text, find_column, listed, series_of
from symcore.corpus import Corpus
from symcore.errors import InputError
from symcore.readers.editing import check_findable, check_signs, described, grouped, respelled
from symcore.readers.options import Options
from symcore.readers.plain import check_prose, check_separator, signs_named
from symcore.readers.positions import row_order, spans
from symcore.text.tokenise import parse_each

_BATCH = 1 << 16
# How pandas writes a list into a cell.
_WRITTEN_LIST = r"""^\[(\s*('(\\.|[^'\\])*'|"(\\.|[^"\\])*"|-?(0|[1-9]\d*))\s*(,|\]$))*\]?$"""
# Times are decimal fractions, so a pause of exactly the limit may come out a hair longer.
_TIME_TOLERANCE = 5e-7
# What statistics programs write where a row has no more signs.
_PADDING = ("NA", "N/A", "#N/A", "NaN", "nan", "None", "null", "NULL")


def corpus_of(table: pl.DataFrame, options: Options) -> Corpus:
    if options.across is not None:
        return _text_per_row(table, options)
    column = table[sign_columns(table, options)[0]]
    if options.end_column is not None and options.max_pause is None:
        raise InputError("--end-column serves to measure pauses; give --max-pause too")
    if options.text_column is not None or options.max_pause is not None:
        return _sign_per_row(table, column, options)
    column = column.gather(row_order(table, options))
    if column.dtype.base_type() in (pl.List, pl.Array):
        return _text_per_list(column, options)
    cells = as_text(column).drop_nulls()
    if options.separator is None and cells.str.contains(_WRITTEN_LIST).all() and cells.str.contains(",").any():
        return _text_per_list(_written_lists(cells), options)
    check_findable(options)
    sample = cells.head(100).str.head(1000).to_list()
    check_prose(" ".join(sample), options)
    check_separator(sample, options)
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
    """A corpus from a column with a sign per cell. An empty cell is the sign ""."""
    check_signs(len(signs))
    codes, labels = _codes(signs)
    return Corpus.from_numbers(codes, lengths, labels)


def timed(
    signs: pl.Series, starts: pl.Series | None, ends: pl.Series | None, texts: pl.Series | None, options: Options
) -> Corpus:
    """Signs in the order of their `starts`, in a text for each value of `texts`, broken at long pauses."""
    check_signs(len(signs))
    codes, labels = _codes(signs)
    if "" in labels and not options.allows_blanks:
        raise _blank(f"column {signs.name!r}, data row {np.argmax(codes == labels.index('')) + 1:,}")
    rows = pl.DataFrame({"sign": codes, "text": _text_numbers(texts, len(signs))})
    if starts is not None:
        rows = rows.with_columns(start=starts, end=starts if ends is None else ends)
        rows = rows.sort("text", "start", maintain_order=True)
    elif not rows["text"].is_sorted():
        rows = rows.sort("text", maintain_order=True)
    is_first = pl.col("text").ne_missing(pl.col("text").shift())
    if options.max_pause is not None:
        # A dropped label, such as one for silence, is part of the pause.
        sounding = pl.when(~pl.col("sign").is_in([labels.index(sign) for sign in options.drop if sign in labels]))
        last_end = sounding.then("end").cum_max().forward_fill().shift().over("text")
        is_first |= (sounding.then("start") - last_end > options.max_pause + _TIME_TOLERANCE).fill_null(False)
    firsts = rows.select(is_first).to_series().arg_true().to_numpy().astype(np.int64)
    corpus = Corpus.from_numbers(rows["sign"].to_numpy(), np.diff(firsts, append=rows.height), labels)
    corpus = _as_signs(corpus, options)
    unit = "file" if texts is None else repr(texts.name)
    pauses = "" if options.max_pause is None else f"broken at pauses over {options.max_pause:g} s"
    return described(corpus, corpus.origin, f"a text per {unit}", pauses)


def _text_numbers(texts: pl.Series | None, rows: int) -> NDArray[np.uint32]:
    """A number for each row's text, by first appearance. The rows of a text mostly stand together."""
    if texts is None:
        return np.zeros(rows, np.uint32)
    runs = _as_strings(texts).rle().struct.unnest()
    names = as_text(runs["value"].alias(texts.name))
    if names.has_nulls():
        row = runs["len"][: names.is_null().arg_true()[0]].sum() + 1
        raise InputError(f"column {texts.name!r}, data row {row:,} is empty; give every row the name of its text")
    return np.repeat(_by_first_appearance(names)[0], runs["len"].to_numpy())


def _sign_per_row(table: pl.DataFrame, column: pl.Series, options: Options) -> Corpus:
    if options.separator is None and options.signs != "letters" and _holds_running_text(column):
        raise InputError(
            f'the cells of column {column.name!r} look like whole lines; give --separator " " to split them, '
            'or --separator "|" to keep them whole'
        )
    if options.max_pause is not None and options.sort_by is None:
        raise InputError("--max-pause needs --sort-by for the column of start times, and --end-column for end times")
    texts = None if options.text_column is None else table[find_column(table, options.text_column)]
    starts = ends = None
    if options.sort_by is not None:
        starts, ends = spans(table, _text_numbers(texts, table.height), options)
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
    corpus = numbered(column, lists.list.len().to_numpy())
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
    order = row_order(table, options)
    columns = _without_added_decimals([_as_strings(table.get_column(name)) for name in names])
    _check_padding(columns, options)
    cells = as_text(pl.concat(columns, rechunk=True))
    places = order[:, None] + table.height * np.arange(len(names))
    is_filled = cells.is_not_null().to_numpy()[places]
    # Empty cells before a row's first sign and after its last are padding.
    is_inside = np.logical_or.accumulate(is_filled, 1) & np.logical_or.accumulate(is_filled[:, ::-1], 1)[:, ::-1]
    if not options.allows_blanks and len(holes := np.argwhere(is_inside & ~is_filled)):
        raise _blank(f"column {names[holes[0, 1]]!r}, data row {order[holes[0, 0]] + 1:,}")
    corpus = _as_signs(numbered(cells.gather(places[is_inside]), is_inside.sum(1)), options)
    where = f"a sign per cell from column {names[0]!r} to {names[-1]!r}"
    return grouped(described(corpus, where, corpus.origin), options, "row")


def _without_added_decimals(columns: list[pl.Series]) -> list[pl.Series]:
    """pandas writes the sign 7 as 7.0 in just those columns that have an empty cell."""
    if not all(column.str.contains(r"^\d+\.0$" if column.has_nulls() else r"^\d+$").all() for column in columns):
        return columns
    return [column.str.strip_suffix(".0") for column in columns]


def _check_padding(columns: list[pl.Series], options: Options) -> None:
    """NA is a sign like any other, unless it does nothing but fill out the ends of rows."""
    if len(columns) < 2 or columns[-1].has_nulls():
        return
    for mark in _PADDING:
        if (columns[-1] == mark).sum() > 1 and mark not in options.drop + options.gap:
            marked = np.array([column.eq_missing(mark).to_numpy() for column in columns])
            if marked[-2].any() and not marked[0].any() and (marked[1:] >= marked[:-1]).all():
                raise InputError(f"{mark} only fills out the ends of its rows; give --drop {mark}")


def _as_signs(corpus: Corpus, options: Options) -> Corpus:
    """Signs that the file keeps apart are often codes, which splitting into words would mangle."""
    if options.signs != "letters" and options.separator is None:
        return corpus
    return described(respelled(corpus, options), signs_named(options))


def _codes(cells: pl.Series) -> tuple[NDArray[np.uint32], list[str]]:
    """Each cell's number, and the tidy text that the numbers stand for. Each spelling is tidied once."""
    codes, spellings = _by_first_appearance(_as_strings(cells).fill_null(""))
    tidy = as_text(spellings).fill_null("")
    if tidy.equals(spellings):
        return codes, tidy.to_list()
    merged, labels = _by_first_appearance(tidy)
    return merged[codes], labels.to_list()


def _as_strings(column: pl.Series) -> pl.Series:
    """Like `as_text`, but leaves the tidying of strings until there are fewer of them."""
    return column if column.dtype == pl.String else as_text(column)


def _by_first_appearance(text: pl.Series) -> tuple[NDArray[np.uint32], pl.Series]:
    joined = text.str.join("").cast(pl.Binary).item()
    codes, firsts = _core.text.number_strings(joined, text.str.len_bytes().to_numpy())
    return codes, text.gather(firsts)


def _text_with_blank(corpus: Corpus) -> int:
    return int(np.searchsorted(corpus.offsets, np.argmax(corpus.signs == corpus.labels.index("")), "right")) - 1


def _blank(where: str) -> InputError:
    return InputError(f'{where} is empty; give --gap "" if a sign is lost there, or --drop "" if none is')
