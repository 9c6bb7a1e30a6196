"""Rows of cells, as a spreadsheet or a CSV file has them, as a table with named columns."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low

import numpy as np
import polars as pl
from numpy.typing import NDArray

from symcore.columns import as_text, comparable
from symcore.errors import InputError
from symcore.readers.options import Options
from symcore.tokenise import without_carriage_returns

MAX_CELLS = 200_000_000
# The header is sought among this many rows.
TOP = 100


@dataclass(frozen=True)
class Grid:
    """All cells, row after row, and how many each row has."""

    cells: pl.Series
    widths: NDArray[np.int64]


def check_cells(cells: int, limit: int = MAX_CELLS) -> None:
    if cells > limit:
        raise InputError(f"spans more than {limit:,} cells, the limit for this format; split it or delete stray cells")


def with_plain_row_ends(text: str) -> str:
    """Only CR and LF end a row: other line separators belong to their cell."""
    return without_carriage_returns(text.rstrip("\x1a"))


def lines_of(text: str) -> pl.DataFrame:
    """The `number` and the text (`line`) of each line that is not blank."""
    lines = pl.Series("line", [with_plain_row_ends(text)]).str.split("\n").explode().str.strip_chars_start(" \ufeff")
    return lines.to_frame().with_row_index("number", 1).filter(pl.col("line").str.contains(r"\S"))


def named_table(grid: Grid, options: Options) -> pl.DataFrame:
    """The rows below the header, less the empty ones and the columns with neither a name nor a cell."""
    cells = as_text(grid.cells)
    ends = np.cumsum(grid.widths)
    starts = ends - grid.widths
    filled_before = np.concatenate([[0], np.cumsum(cells.is_not_null().to_numpy(), dtype=np.uint32)])
    rows = np.flatnonzero(filled_before[ends] > filled_before[starts])
    if not len(rows):
        raise InputError("is empty")
    header: list[str | None] = []
    if options.header:
        top = [cells[int(starts[row]) : int(ends[row])].to_list() for row in rows[:TOP]]
        at = _header_row(top, options.columns)
        header, rows = top[at], rows[at + 1 :]
        spilled = filled_before[ends[rows]] > filled_before[np.minimum(starts[rows] + len(header), ends[rows])]
        if spilled.any() and not (options.across or "").endswith(":"):
            row = rows[spilled.argmax()]
            raise InputError(
                f"row {row + 1:,} has {grid.widths[row]:,} cells but the header has {len(header):,}; "
                "put quotes around a cell that holds the delimiter, or give --delimiter or --no-header"
            )
    starts, widths = starts[rows], grid.widths[rows]
    width = max(len(header), int(widths.max(initial=0)))
    check_cells(width * len(rows))
    header += [None] * (width - len(header))
    # One empty cell past the end fills out the short rows.
    cells = cells.extend_constant(None, 1).rechunk()
    columns = [cells.gather(np.where(index < widths, starts + index, len(cells) - 1)) for index in range(width)]
    kept = [i for i, column in enumerate(columns) if header[i] or not options.header or column.count()]
    names = _column_names(header, options.columns)
    table = pl.DataFrame({names[index]: columns[index] for index in kept})
    if len(kept) > 1 and options.header:
        # Files that were joined end to end repeat their header.
        table = table.filter(np.logical_or.reduce([columns[i].ne_missing(header[i]).to_numpy() for i in kept]))
    return table


def holds_names(row: Sequence[str | None], wanted: Sequence[str]) -> int:
    """How many of the wanted column names are in this row."""
    return len({comparable(cell) for cell in row if cell} & set(map(comparable, wanted)))


def holds_all(row: Sequence[str | None], wanted: Sequence[str]) -> bool:
    return holds_names(row, wanted) == holds_names(wanted, wanted)


def needed_columns(names: Sequence[str], options: Options) -> list[str]:
    """The columns worth loading: all, unless those that the options name are there."""
    if options.column is None or not holds_all(names, options.columns):
        return list(names)
    return [name for name in names if holds_names([name], options.columns)]


def _header_row(rows: Sequence[Sequence[str | None]], wanted: Sequence[str]) -> int:
    """The first row that is no title: it has the wanted names, or more than half as many cells as most rows have."""
    filled = [[index for index, cell in enumerate(row) if cell] for row in rows]
    usual = median_low(map(len, filled[len(filled) // 2 :]))
    left = min(indices[0] for indices in filled)
    # A header may lack the name of its first column, and then its only name is not at the left.
    is_full = [2 * len(indices) > usual or (usual == 2 and indices[0] > left) for indices in filled]
    first_full = is_full.index(True)
    # Further down, a name such as B or 2 is more likely a cell that a mistaken name happens to match.
    telling = [name for name in wanted if len(name) > 2 and any(map(str.isalpha, name))]
    names = [holds_names(row, wanted if at <= first_full else telling) for at, row in enumerate(rows)]
    return max(range(len(rows)), key=lambda at: (names[at], is_full[at], -at))


def _column_names(header: Sequence[str | None], wanted: Sequence[str]) -> list[str]:
    """A column with no name of its own goes by its number."""
    uses = Counter(header)
    names = []
    for number, name in enumerate(header, 1):
        if name and uses[name] > 1 and (not wanted or holds_names([name], wanted)):
            raise InputError(f"two columns are named {name!r}; rename one or, if there is no header, give --no-header")
        unnamed = str(number)
        while unnamed in uses:
            unnamed += "'"
        names.append(name if name and uses[name] == 1 else unnamed)
    return names
