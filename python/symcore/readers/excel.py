"""Excel workbooks in the .xlsx format."""

import io
import logging
import re
import zipfile
from collections import defaultdict
from xml.etree import ElementTree

import fastexcel
import numpy as np
import polars as pl

from symcore.columns import find_name, listed
from symcore.errors import InputError, option
from symcore.readers.grid import TOP, Grid, check_cells, holds_all, holds_names, named_table
from symcore.readers.layouts import sign_columns
from symcore.readers.options import Options
from symcore.readers.source import Source, check_size, refusing_damage

# A sheet is held as one rectangle, however few of its cells are filled.
MAX_SHEET_CELLS = 50_000_000

_OLD_OR_LOCKED = b"\xd0\xcf\x11\xe0"
_DIMENSION = rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,9})"'
_CELL = rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,9})"'
_FILLED_CELL = _CELL + rb"[^<>/]*>"
_DATE = r"^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?$"
# Stands in for a cell such as #NAME?. No other cell holds this character.
_ERROR = "\0"

# The library would print a warning for each sheet that holds only a chart.
logging.getLogger("calamine").addHandler(logging.NullHandler())


def table(source: Source, options: Options) -> pl.DataFrame:
    with refusing_damage("workbook"):
        _check_kind(source.data)
        workbook = fastexcel.read_excel(source.data)
        names = workbook.sheet_names
        chosen = names if options.sheet is None else [find_name(names, options.sheet, "sheet")]
        markup = _markup(source.data, chosen)
        sheets = [workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in chosen]
        shown = [sheet for sheet in sheets if sheet.visible == "visible"] or sheets
        filled = {sheet.name: _cells(sheet, markup[sheet.name]) for sheet in shown if sheet.width}
    if not filled:
        raise InputError("is empty")
    result = named_table(Grid.of_frame(_only_candidate(filled, options.columns)), options)
    signs = sign_columns(result, options) if options.columns else []
    for column in result:
        if column.name in signs:
            _refuse(column, _DATE, "has become a date; format the column as text and retype it")
        if column.name in signs or not signs or holds_names([column.name], options.columns):
            _refuse(column, _ERROR, "shows an error such as #NAME?; retype it as text")
    return result.select(pl.all().replace(_ERROR, None))


def _check_kind(data: bytes) -> None:
    """Refuse all but .xlsx, the only kind in which `_cells` can tell an error such as #NAME? from an empty cell."""
    if not data.startswith(_OLD_OR_LOCKED):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_size(sum(member.file_size for member in archive.infolist()))
            if "xl/workbook.xml" in archive.namelist():
                return
    raise InputError("is not an .xlsx workbook, or has a password; save it as .xlsx or as CSV in UTF-8")


def _refuse(column: pl.Series, pattern: str, cause: str) -> None:
    if len(rows := column.str.contains(pattern).arg_true()):
        raise InputError(f"column {column.name!r}, data row {rows[0] + 1:,} {cause}")


def _cells(sheet: fastexcel.ExcelSheet, xml: bytes) -> pl.DataFrame:
    """The sheet's cells. The library gives errors as empty cells, and TRUE and FALSE in lower case."""
    columns, left = sheet.to_polars().get_columns(), sheet.selected_columns[0].absolute_index
    for kind in b"e", b"b":
        rows_by_column = defaultdict(list)
        for column, row in _places(_CELL + b'[^<>]* t="%b"' % kind, xml) if b' t="%b"' % kind in xml else []:
            if left < column <= left + len(columns) and 0 < row <= sheet.height:
                rows_by_column[column - left - 1].append(row - 1)
        for index, rows in rows_by_column.items():
            columns[index].scatter(rows, _ERROR if kind == b"e" else columns[index].gather(rows).str.to_uppercase())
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


def _markup(data: bytes, sheets: list[str]) -> dict[str, bytes]:
    """The XML of these sheets. Refuses what is too large to load."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        targets = {relation.get("Id"): relation.attrib["Target"] for relation in relations}
        markup = {}
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
            if sheet.attrib["name"] in sheets:
                target = targets[next(value for key, value in sheet.items() if key.endswith("}id"))]
                xml = archive.read("xl/" + target.removeprefix("/").removeprefix("xl/"))
                # The stated extent includes cells that are only formatted.
                if not 0 < _extent(_DIMENSION, xml[:4096]) <= MAX_SHEET_CELLS:
                    check_cells(_extent(_FILLED_CELL, xml), MAX_SHEET_CELLS)
                markup[sheet.attrib["name"]] = xml
        return markup


def _places(pattern: bytes, xml: bytes) -> list[tuple[int, int]]:
    """Columns and rows, counted from one."""
    return [
        (sum((letter - ord("@")) * 26**power for power, letter in enumerate(reversed(letters))), int(row))
        for letters, row in re.findall(pattern, xml)
    ]


def _extent(pattern: bytes, xml: bytes) -> int:
    return int(np.array(_places(pattern, xml) or [(0, 0)]).max(0).prod())
