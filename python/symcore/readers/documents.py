"""Files as strings and as tables, for the methods that do not take a corpus."""

import os
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from symcore.errors import InputError
from symcore.readers.formats import FORMATS, format_of
from symcore.readers.options import Options
from symcore.readers.source import PathLike, Source, files_of, naming, paths_of, stem
from symcore.tokenise import with_plain_line_ends

if TYPE_CHECKING:
    import polars as pl


def read_text(path: PathLike, *, encoding: str | None = None) -> str:
    """The text of a file in NFC, with LF at the ends of its lines."""
    [file] = paths_of([path])
    with naming(file):
        return _tidied(Source(file, encoding).text)


def read_documents(paths: PathLike | Iterable[PathLike], *, encoding: str | None = None) -> dict[str, str]:
    """The text of each plain text file, under the file's name. A folder stands for its files.

    Files of the same name are told apart by their paths. Empty files are kept.
    """
    files = [file for path in paths_of(paths) for file in files_of(path)]
    documents = {}
    for name, file in zip(_distinct_names(files), files, strict=True):
        with naming(file):
            source = Source(file, encoding)
            if source.data and (format := format_of(source, Options())) != FORMATS["text"]:
                raise InputError(f"is {format.title}, but a document is a file of plain text; name only those")
            documents[name] = _tidied(source.text)
    return documents


def read_table(path: PathLike, *, encoding: str | None = None, sheet: str | None = None) -> "pl.DataFrame":
    """A CSV, TSV, Excel, Parquet or JSON table with every column as text, and null for an empty cell."""
    import polars as pl

    from symcore.columns import as_text

    [file] = paths_of([path])
    options = Options(sheet=sheet)
    with naming(file):
        source = Source(file, encoding)
        format = format_of(source, options, wants_table=True)
        if not format.is_table:
            raise InputError(f"is {format.title}, not a table; read it with symcore.read")
        options.refuse_all_but(format.options, format.title)
        frame: pl.DataFrame = format.module.table(source, options)
        if frame.is_empty():
            raise InputError("has no rows of data")
        return pl.DataFrame([c if c.dtype.is_nested() or c.dtype == pl.Object else as_text(c) for c in frame])


def _tidied(text: str) -> str:
    return unicodedata.normalize("NFC", with_plain_line_ends(text))


def _distinct_names(files: list[Path]) -> list[str]:
    """The shortest of a file's stem, its folder and stem, and its path that no other file has."""
    names = [stem(file) for file in files]
    for longer in (lambda file: f"{stem(file.absolute().parent)}/{stem(file)}"), os.fspath:
        uses = Counter(names)
        names = [longer(file) if uses[name] > 1 else name for name, file in zip(names, files, strict=True)]
    copies: Counter[str] = Counter()
    for index, name in enumerate(names):
        copies[name] += 1
        names[index] += f" ({copies[name]})" if copies[name] > 1 else ""
    return names
