"""CSV and TSV. Every cell is text, and a `"` that stands alone is a sign."""

import csv
import io
import re
from collections import Counter
from itertools import chain, islice

import numpy as np
import polars as pl

from symcore.errors import InputError, option
from symcore.readers.grid import TOP, Grid, check_cells, holds_names, named_table, with_plain_row_ends
from symcore.readers.options import Options
from symcore.readers.source import MAX_BYTES, Source

_DELIMITERS = "\t;,|"
# No text holds this character, so it leaves each line whole.
_ONE_COLUMN = "\0"
_SAMPLE = 1 << 18
_BATCH = 1 << 14
# The pattern that checks a row grows with its width.
_WIDEST_RECTANGLE = 100

csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))


def table(source: Source, options: Options) -> pl.DataFrame:
    text = with_plain_row_ends(source.take_text())
    delimiter = "\t" if options.delimiter in ("tab", "\\t") else options.delimiter
    if declared := re.match(r'"?sep=(.)"?\n', text):
        text, delimiter = text[declared.end() - 1 :], delimiter or declared[1]
    if delimiter is None:
        is_tsv = options.input_format == "tsv" or (source.suffix in (".tsv", ".tab") and "\t" in text)
        delimiter = "\t" if is_tsv else _delimiter_of(text[:_SAMPLE], options)
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise InputError(f"the delimiter is one character, or the word tab, not {delimiter!r}")
    grid = _grid_of(text, delimiter, options.quotes)
    before, last = grid.widths[-TOP:-1], grid.widths[-1]
    may_be_cut = options.header and not options.across and text[text.rfind("\n") + 1 :].strip()
    if may_be_cut and len(before) > 1 and last < before.min() == before.max():
        raise InputError("seems to be cut short in its last row; if that row is whole, end it with a line break")
    return named_table(grid, options)


def _split(text: str, delimiter: str) -> Grid:
    """The cells of a text in which quotes mean nothing."""
    if grid := _rectangle(text, delimiter, quotes=False):
        return grid
    check_cells(text.count(delimiter) + text.count("\n"))
    rows = pl.Series([text.removesuffix("\n")]).str.split("\n").explode().str.split(delimiter)
    return Grid.of_rows(rows.explode(), rows.list.len().to_numpy().astype(np.int64))


def _rectangle(text: str, delimiter: str, *, quotes: bool) -> Grid | None:
    """The cells of a well-formed file whose rows are all as wide as the first. Polars reads those, and only those."""
    width = text.count(delimiter, 0, max(text.find("\n"), 0)) + 1
    if not (1 < width <= _WIDEST_RECTANGLE and delimiter.isascii() and delimiter != " "):
        return None
    mark = rf"\x{ord(delimiter):02x}"

    def every_cell_is(cell: str) -> bool:
        row = f"{cell}(?:{mark}{cell}){{{width - 1}}}"
        return bool(whole.str.contains(rf"\A(?:{row}\n)*(?:{row})?\z").item())

    whole = pl.Series([text])
    # Cells of ASCII without outer spaces need no tidying.
    plain = rf'[!-~&&[^"{mark}]](?: *[!-~&&[^"{mark}]])*'
    is_tidy = every_cell_is(f'(?:{plain}|"{plain}")?' if quotes else f"(?:{plain})?")
    if not (is_tidy or every_cell_is(rf'(?:"(?:[^"]|"")*"|[^"{mark}\n]*)' if quotes else rf"[^{mark}\n]*")):
        return None
    check_cells(width * whole.str.count_matches("\n", literal=True).item())
    # Polars would take a file that starts with x^ for zlib data, so a made-up header goes first.
    names = delimiter.join(chr(ord("α") + index) for index in range(width))
    data = f"{names}\n".encode() + text.encode()
    quote = '"' if quotes else None
    cells = pl.read_csv(data, separator=delimiter, quote_char=quote, infer_schema=False)
    return Grid.of_frame(cells, is_tidy=is_tidy)


def _delimiter_of(sample: str, options: Options) -> str:
    """The delimiter that yields the wanted column names and, after that, the most regular rows."""
    scores = {}
    for delimiter in _DELIMITERS:
        quote = None if options.quotes is False else '"'
        reader = csv.reader(io.StringIO(sample), delimiter=delimiter, skipinitialspace=True, quotechar=quote)
        rows = list(islice((row for row in reader if "".join(row).strip()), TOP))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        names, named_width = max(((holds_names(row, options.columns), len(row)) for row in rows), default=(0, 0))
        if options.header and names:
            is_likely = named_width > 1
        else:
            names, is_likely = 0, widths.total() > (len(rows) // 2 if options.header else 0)
        if is_likely:
            width, regular = widths.most_common(1)[0]
            scores[delimiter] = names, widths.total(), regular, width * options.header
        elif names:
            scores.setdefault(_ONE_COLUMN, (names, 0, 0, 0))
    best = [delimiter for delimiter, score in scores.items() if score == max(scores.values())]
    if len(best) > 1:
        raise InputError(f"its cells could be divided by {best[0]!r} or by {best[1]!r}; give {option('delimiter')}")
    return best[0] if best else _ONE_COLUMN


def _grid_of(text: str, delimiter: str, quotes: bool | None) -> Grid:
    if quotes is False or '"' not in text:
        return _split(text, delimiter)
    mark = re.escape(delimiter)
    may_be_signs = quotes is None and not re.search(rf'(?m)(?:^|{mark}) *"[^\s{mark}]', text)
    try:
        quoted = _unquoted(text, delimiter)
    except InputError:
        if may_be_signs:
            return _split(text, delimiter)
        # The csv module allows spaces before a quoted cell, but not after it.
        return _unquoted(re.sub(rf'(?m)(?<=[^"]")[ \xa0]+(?={mark}|$)', "", text), delimiter)
    if not may_be_signs:
        return quoted
    plain = _split(text, delimiter)
    if not any(column.str.starts_with('"').any() for column in plain.columns):
        return plain
    if _misfits(plain) == _misfits(quoted):
        choices = f"{option('quotes', False)} or {option('quotes', True)}"
        raise InputError(f'a " may be a sign here, or may enclose a cell; give {choices}')
    return min(plain, quoted, key=_misfits)


def _unquoted(text: str, delimiter: str) -> Grid:
    if grid := _rectangle(text, delimiter, quotes=True):
        return grid
    lines = (line[0] for line in re.finditer(r".*\n|.+", text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ", strict=True)
    cells, widths = pl.Series(dtype=pl.String), list[int]()
    try:
        while rows := [row or [""] for row in islice(reader, _BATCH)]:
            cells.append(pl.Series(list(chain.from_iterable(rows)), dtype=pl.String))
            widths += map(len, rows)
            check_cells(len(cells))
    except csv.Error as error:
        raise InputError(
            f'line {reader.line_num:,}: a quoted cell is not closed, or the file is cut short; if " is a sign, '
            f"give {option('quotes', False)}"
        ) from error
    return Grid.of_rows(cells, np.array(widths, np.int64))


def _misfits(grid: Grid) -> int:
    """How many rows, blank lines aside, lack the usual number of cells."""
    widths = grid.widths[(grid.widths > 1) | grid.columns[0].is_not_null().to_numpy()]
    return len(widths) - int(np.bincount(widths).max(initial=0))
