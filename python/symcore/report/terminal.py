"""Blocks as terminal text."""

import io

from rich import box
from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.table import Column
from rich.table import Table as RichTable
from rich.text import Text

from symcore.report.blocks import Block, Facts, Heading, Note, Paragraph, Table, Verbatim, printable
from symcore.report.view import document
from symcore.result import Result

WIDTH = 80


def as_text(result: Result, *, styled: bool = False, width: int = WIDTH) -> str:
    buffer = io.StringIO()
    console = Console(file=buffer, width=width, force_terminal=styled, force_jupyter=False)
    previous: Block | None = None
    for block in document(result):
        if previous is not None and not isinstance(previous, Heading):
            console.print()
        console.print(_renderable(block, width), soft_wrap=isinstance(block, Verbatim))
        previous = block
    return "\n".join(line.rstrip() for line in buffer.getvalue().split("\n")).rstrip()


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _renderable(block: Block, width: int) -> RenderableType:
    match block:
        case Heading(text):
            return _text(text, "bold")
        case Paragraph(text):
            return _text(text)
        case Note(text):
            return _text(text, "italic")
        case Verbatim(text):
            return Text("\n".join(map(printable, text.split("\n"))))
        case Facts(rows):
            columns = Column(overflow="fold"), Column(justify="right", overflow="fold"), Column(overflow="fold")
            grid = RichTable.grid(*columns, padding=(0, 2))
            for name, value, meaning in rows:
                grid.add_row(_text(name), _text(value, "bold"), _text(meaning))
            return grid
        case Table():
            return _table(block, width)


def _table(block: Table, width: int) -> RichTable:
    columns = zip(block.headers, *block.rows, strict=True)
    filled = sum(max(cell_len(line) for cell in column for line in cell.split("\n")) for column in columns)
    # Columns stand two spaces apart if there is room, and otherwise one.
    roomy = filled + 2 * (len(block.headers) - 1) <= width
    table = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, int(roomy)))
    for header, numeric in zip(block.headers, block.numeric, strict=True):
        # Long names fold, so that a number is never cut.
        lines = Text("\n".join(map(printable, header.split("\n"))))
        table.add_column(lines, justify="right" if numeric else "left", no_wrap=numeric, overflow="fold")
    for index, row in enumerate(block.rows):
        table.add_row(*map(_text, row), style="bold reverse" if index in block.highlighted else None)
    return table
