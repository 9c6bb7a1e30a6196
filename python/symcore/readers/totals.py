"""Rows of totals, which spreadsheets put above or below their data."""

import math
import re
from collections.abc import Sequence

import polars as pl

from symcore.columns import numbers
from symcore.errors import InputError
from symcore.readers.source import Source

_LABEL = re.compile(r"(?i)((grand )?total[es]?|totaal|sum(m?a|me)?|somme|gesamt|итого|合計|合计|总计)\s?[:.]?")
_NUMBER = re.compile(r"[-+−]?[\d.,'’\s]+([eE][-+]?\d+)?%?")
# Among this few rows, one may be the sum of the others by chance.
_FEW_ROWS = 8


def without_totals(table: pl.DataFrame, source: Source, signs: Sequence[str] = ()) -> pl.DataFrame:
    """The table less a first or last row that is named as a total, holds a column's sum, and has no other text.

    Such a row is refused if it has a cell among the columns of `signs`. So is a last row of sums that has no name.
    """
    for at in (table.height - 1, 0) if table.height > 2 else ():
        cells = {name: cell for name, cell in table.row(at, named=True).items() if cell}
        words = [cell for cell in cells.values() if not _NUMBER.fullmatch(cell)]
        is_named = len(words) == 1 and bool(_LABEL.fullmatch(words[0]))
        may_be_unnamed = not (words or signs) and at >= _FEW_ROWS
        if not (is_named or may_be_unnamed):
            continue
        sums = (_is_sum(table[name], at) for name, cell in cells.items() if cell not in words)
        if not (any(sums) if is_named else all(sums)):
            continue
        if may_be_unnamed or not cells.keys().isdisjoint(signs):
            raise InputError(f"data row {at + 1:,} is the sum of the others; delete it or, if it is no total, move it")
        source.remarks.append(f"without its row {words[0]!r}")
        return table.slice(0 if at else 1, table.height - 1)
    return table


def _is_sum(column: pl.Series, at: int) -> bool:
    filled = column.drop_nulls()
    # Rows that are numbered 1, 2, 3 are no sum.
    if len(filled) < 3 or filled.head(4).to_list() == ["1", "2", "3"]:
        return False
    try:
        values = numbers(filled)
    except InputError:
        return False
    total = values[-1 if at else 0]
    return (values != 0).sum() > 2 and math.isclose(values.sum() - total, total, rel_tol=1e-3)
