"""Excel workbooks in the .xlsx format."""

import io
import logging
import zipfile
from collections import defaultdict
from functools import cache
from xml.etree import ElementTree
from xml.parsers import expat

import fastexcel
import polars as pl

from symcore.columns import find_name, listed
from symcore.errors import InputError, option
from symcore.readers.grid import TOP, Grid, check_cells, holds_all, holds_names, named_table
from symcore.readers.layouts import named_signs
from symcore.readers.options import Options
from symcore.readers.source import EmptyError, Source, check_memory, check_size, refusing_damage
from symcore.readers.totals import without_totals

# A sheet is held as one rectangle, however few of its cells are filled.
MAX_SHEET_CELLS = 50_000_000

_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0"
_DATE = r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?$"
# Stands in for a cell such as #NAME?. No other cell holds this character.
_ERROR = "\0"

# The rows of a sheet's cells that are errors ("e") or TRUE and FALSE ("b"), by that kind and their column, from 0.
_Marked = dict[tuple[str, int], list[int]]

# The library would print a warning for each sheet that holds only a chart.
logging.getLogger("calamine").addHandler(logging.NullHandler())


def table(source: Source, options: Options) -> pl.DataFrame:
    with refusing_damage("workbook"):
        _check_kind(source.data)
        workbook = fastexcel.read_excel(source.data)
        names = workbook.sheet_names
        chosen = names if options.sheet is None else [find_name(names, options.sheet, "sheet")]
        marked = _surveyed(source.data, chosen)
        sheets = [workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in chosen]
        shown = [sheet for sheet in sheets if sheet.visible == "visible"] or sheets
        filled = {sheet.name: _cells(sheet, marked[sheet.name]) for sheet in shown if sheet.width}
    if not filled:
        raise EmptyError("is empty")
    result = named_table(Grid.of_frame(_only_candidate(filled, options.columns)), options)
    signs = named_signs(result, options)
    for column in result:
        if column.name in signs:
            _refuse(column, _DATE, "has become a date; format the column as text and retype it")
        if column.name in signs or not signs or holds_names([column.name], options.columns):
            _refuse(column, _ERROR, "shows an error such as #NAME?; retype it as text")
    return without_totals(result.select(pl.all().replace(_ERROR, None)), source, signs)


def _check_kind(data: bytes) -> None:
    """Refuse all but .xlsx, the only kind in which `_cells` can tell an error such as #NAME? from an empty cell."""
    if not data.startswith(_OLD_OR_LOCKED):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_size(size := sum(member.file_size for member in archive.infolist()))
            check_memory(2 * size)
            if "xl/workbook.xml" in archive.namelist():
                return
    raise InputError("is not an .xlsx workbook, or has a password; save it as .xlsx or as CSV in UTF-8")


def _refuse(column: pl.Series, pattern: str, cause: str) -> None:
    if len(rows := column.str.contains(pattern).arg_true()):
        raise InputError(f"column {column.name!r}, data row {rows[0] + 1:,} {cause}")


def _cells(sheet: fastexcel.ExcelSheet, marked: _Marked) -> pl.DataFrame:
    """The sheet's cells. The library gives errors as empty cells, and TRUE and FALSE in lower case."""
    columns, left = sheet.to_polars().get_columns(), sheet.selected_columns[0].absolute_index
    for (kind, number), rows in marked.items():
        if left <= number < left + len(columns) and (rows := [row for row in rows if 0 <= row < sheet.height]):
            column = columns[number - left]
            column.scatter(rows, _ERROR if kind == "e" else column.gather(rows).str.to_uppercase())
    return pl.DataFrame(columns)


def _only_candidate(sheets: dict[str, pl.DataFrame], wanted: list[str]) -> pl.DataFrame:
    """The one sheet with cells or, of several, the one that has the wanted columns."""
    fitting = [
        name for name, cells in sheets.items() if any(holds_all(row, wanted) for row in cells.head(TOP).iter_rows())
    ]
    candidates = fitting or list(sheets)
    if len(candidates) > 1:
        raise InputError(f"has the sheets {listed(candidates)}; choose one with {option('sheet')}, or save it alone")
    return sheets[candidates[0]]


def _surveyed(data: bytes, sheets: list[str]) -> dict[str, _Marked]:
    """What the library does not tell of these sheets."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        targets = {relation.get("Id"): relation.attrib["Target"] for relation in relations}
        marked = {}
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
            if sheet.attrib["name"] in sheets:
                target = targets[next(value for key, value in sheet.items() if key.endswith("}id"))]
                marked[sheet.attrib["name"]] = _survey(
                    archive.read("xl/" + target.removeprefix("/").removeprefix("xl/"))
                )
        return marked


def _survey(xml: bytes) -> _Marked:
    """Refuses a sheet that is too large to load. A row or cell without an address follows the one before it."""
    marked: _Marked = defaultdict(list)
    row = column = height = width = 0
    kind = ""

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, height, width, kind
        tag = tag.rpartition(":")[2]
        if tag == "c":
            kind, address = attributes.get("t", ""), attributes.get("r", "")
            letters = address.rstrip("0123456789")
            row, column = (int(address[len(letters) :]), _column_number(letters)) if address else (row, column + 1)
        elif tag in ("v", "is"):
            height, width = max(height, row), max(width, column)
            if kind in ("e", "b"):
                marked[kind, column - 1].append(row - 1)
        elif tag == "row":
            row, column = int(attributes.get("r", row + 1)), 0

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    parser.Parse(xml, True)
    check_cells(height * width, MAX_SHEET_CELLS)
    return marked


@cache
def _column_number(letters: str) -> int:
    return sum((int(letter, 36) - 9) * 26**power for power, letter in enumerate(reversed(letters)))
