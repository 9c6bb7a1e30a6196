"""Files as strings and as tables, for the methods that do not take a corpus."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symcore import checks
from symcore.errors import InputError
from symcore.readers.formats import FORMATS, format_of
from symcore.readers.options import Options
from symcore.readers.source import PathLike, Source, files_of, name_of, naming, paths_of, stem
from symcore.text.tokenise import Texts, with_plain_line_ends

if TYPE_CHECKING:
    import polars as pl


class Documents(dict[str, str]):
    """Texts by name. As in a corpus, `name` is what to call them all and `origin` says how they were read."""

    name = "documents"
    origin = ""


class NotPlainTextError(InputError):
    """A file given as a document is in a format that `symcore.read` knows."""


def read_text(path: PathLike, *, encoding: str | None = None) -> str:
    """The text of a file in NFC, with LF at the ends of its lines."""
    [file] = paths_of([path])
    with naming(file):
        return _tidied(Source(file, encoding).text)


def read_documents(
    paths: PathLike | Iterable[PathLike], *, texts: Texts = "file", encoding: str | None = None
) -> Documents:
    """The text of each plain text file, under the file's name. A folder stands for its files.

    Files of the same name are told apart by their paths. Empty files are kept. With `texts` of `line` or `paragraph`,
    each of those that is not blank is a document, named as in `genesis:12`.
    """
    checks.choice("texts", texts, Texts)
    given = paths_of(paths)
    files = [file for path in given for file in files_of(path)]
    documents, encodings = Documents(), dict[str, None]()
    for name, file in zip(_distinct_names(files), files, strict=True):
        with naming(file):
            source = Source(file, encoding)
            if source.data and (format := format_of(source, Options())) != FORMATS["text"]:
                raise NotPlainTextError(f"is {format.title}, but a document is a file of plain text; name only those")
            if text := _tidied(source.text):
                encodings[source.encoding_name] = None
        documents.update({name: text} if texts == "file" else _parts(name, text, texts))
    documents.name = name_of(given)
    documents.origin = ", ".join(["plain text", *encodings, f"a document per {texts}"])
    return documents


def read_table(
    path: PathLike,
    *,
    header: bool = True,
    delimiter: str | None = None,
    quotes: bool | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> "pl.DataFrame":
    """A CSV, TSV, Excel, Parquet or JSON table with every column as text, and null for an empty cell.

    The options are those of `symcore.read`.
    """
    return table_with_origin(path, header=header, delimiter=delimiter, quotes=quotes, sheet=sheet, encoding=encoding)[0]


def table_with_origin(path: PathLike, **keywords: Any) -> "tuple[pl.DataFrame, str]":
    """What `read_table` gives, and how it was read, such as "CSV, UTF-8"."""
    import polars as pl

    from symcore.columns import as_text

    [file] = paths_of([path])
    options = Options(**keywords)
    with naming(file):
        source = Source(file, options.encoding)
        format = format_of(source, options, wants_table=True)
        if not format.is_table:
            raise InputError(f"is {format.title}, not a table; give a CSV, Excel, Parquet or JSON file")
        options.refuse_all_but(format.options, format.title)
        frame: pl.DataFrame = format.module.table(source, options)
        if frame.is_empty():
            raise InputError("has no rows of data")
        columns = [c if c.dtype.is_nested() or c.dtype == pl.Object else as_text(c) for c in frame]
        return pl.DataFrame(columns), format.origin(source)


def _parts(name: str, text: str, texts: Texts) -> dict[str, str]:
    """Lines keep their numbers in the file, and paragraphs are counted."""
    parts = text.split("\n") if texts == "line" else re.split(r"\n\s*\n", text.strip())
    return {f"{name}:{number}": part for number, part in enumerate(parts, 1) if part.strip()}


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
