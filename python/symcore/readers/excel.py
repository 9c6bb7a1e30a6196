"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from xml.etree import ElementTree

import fastexcel
import numpy as np
import polars as pl

from symcore.columns import find_name, listed
from symcore.errors import InputError
from symcore.readers.grid import TOP, Grid, check_cells, holds_all, holds_names, named_table
from symcore.readers.options import Options
from symcore.readers.source import Source, check_size, refusing_damage

# A sheet is held as one rectangle, however few of its cells are filled.
MAX_SHEET_CELLS = 50_000_000

_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')
_ERROR_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,9})"[^<>]* t="e"')
# Marks a cell such as #NAME?, which the library gives as empty. No cell holds this character.
_ERROR = "\0"


def table(source: Source, options: Options) -> pl.DataFrame:
    with refusing_damage("workbook"):
        workbook = fastexcel.read_excel(source.data)
        names = workbook.sheet_names
        chosen = names if options.sheet is None else [find_name(names, options.sheet, "sheet")]
        errors = _error_cells(source.data, chosen)
        sheets = [workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in chosen]
        shown = [sheet for sheet in sheets if sheet.visible == "visible"] or sheets
        filled = {sheet.name: _cells(sheet, errors.get(sheet.name, [])) for sheet in shown if sheet.width}
    if not filled:
        raise InputError("is empty")
    cells = _only_candidate(filled, options.columns)
    by_row = np.arange(cells.height * cells.width).reshape(cells.width, cells.height).T.ravel()
    flat = pl.concat([column.alias("") for column in cells], rechunk=True).gather(by_row)
    result = named_table(Grid(flat, np.full(cells.height, cells.width)), options)
    for column in result:
        is_read = not options.columns or options.across or holds_names([column.name], options.columns)
        if is_read and (row := column.index_of(_ERROR)) is not None:
            raise InputError(
                f"column {column.name!r}, data row {row + 1:,} shows an error such as #NAME?; retype it as text"
            )
    return result


def _cells(sheet: fastexcel.ExcelSheet, errors: list[tuple[int, int]]) -> pl.DataFrame:
    cells = sheet.to_polars()
    columns, left = cells.get_columns(), sheet.selected_columns[0].absolute_index
    for index in {column for column, _ in errors if 0 <= column - 1 - left < cells.width}:
        rows = [row - 1 for column, row in errors if column == index and 0 < row <= cells.height]
        columns[index - 1 - left].scatter(rows, _ERROR)
    return pl.DataFrame(columns)


def _only_candidate(sheets: dict[str, pl.DataFrame], wanted: list[str]) -> pl.DataFrame:
    """The one sheet with cells or, of several, the one that has the wanted columns."""
    fitting = [
        name for name, cells in sheets.items() if any(holds_all(row, wanted) for row in cells.head(TOP).iter_rows())
    ]
    candidates = fitting or list(sheets)
    if len(candidates) > 1:
        raise InputError(f"has the sheets {listed(candidates)}; choose one with --sheet, or save it on its own")
    return sheets[candidates[0]]


def _error_cells(data: bytes, sheets: list[str]) -> dict[str, list[tuple[int, int]]]:
    """The column and row of each error in the sheets of an .xlsx file. Refuses what is too large to load."""
    if not data.startswith(b"PK"):
        return {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_size(sum(member.file_size for member in archive.infolist()))
        if "xl/workbook.xml" not in archive.namelist():
            return {}
        relations = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        targets = {relation.get("Id"): relation.attrib["Target"] for relation in relations}
        errors = {}
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
            if sheet.attrib["name"] in sheets:
                target = targets[next(value for key, value in sheet.items() if key.endswith("}id"))]
                xml = archive.read("xl/" + target.removeprefix("/").removeprefix("xl/"))
                # The stated extent includes cells that are only formatted.
                if not 0 < _extent(_DIMENSION, xml[:4096]) <= MAX_SHEET_CELLS:
                    check_cells(_extent(_FILLED_CELL, xml), MAX_SHEET_CELLS)
                errors[sheet.attrib["name"]] = _places(_ERROR_CELL, xml) if b' t="e"' in xml else []
        return errors


def _places(pattern: re.Pattern[bytes], xml: bytes) -> list[tuple[int, int]]:
    """Columns and rows, counted from one."""
    return [
        (sum((letter - ord("@")) * 26**power for power, letter in enumerate(reversed(letters))), int(row))
        for letters, row in pattern.findall(xml)
    ]


def _extent(pattern: re.Pattern[bytes], xml: bytes) -> int:
    return int(np.array(_places(pattern, xml) or [(0, 0)]).max(0).prod())
