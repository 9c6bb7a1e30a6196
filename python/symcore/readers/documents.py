"""Files as strings and as tables, for the methods that do not take a corpus."""

import re
import unicodedata
from collections.abc import Iterable
from typing import TYPE_CHECKING

from symcore import checks
from symcore.errors import InputError
from symcore.metadata import Where
from symcore.readers.formats import FORMATS, format_of
from symcore.readers.options import Options, TableOptions, with_keywords
from symcore.readers.source import (
    EmptyError,
    PathLike,
    Source,
    file_names,
    files_of,
    name_of,
    naming,
    paths_of,
    with_progress,
)
from symcore.text.documents import Documents
from symcore.text.tokenise import Texts, with_plain_line_ends

if TYPE_CHECKING:
    import polars as pl


class NotPlainTextError(InputError):
    """A file given as a document is in a format that `symcore.read` knows."""


def read_text(path: PathLike, *, encoding: str | None = None) -> str:
    """The text of a file in NFC, with LF at the ends of its lines."""
    [file] = paths_of([path])
    with naming(file):
        return _tidied(Source(file, encoding).text)


def read_documents(
    paths: PathLike | Iterable[PathLike],
    *,
    texts: Texts = "file",
    where: Where | None = None,
    encoding: str | None = None,
) -> Documents:
    """The text of each plain text file, under the file's name. A folder stands for its files.

    Files of the same name are told apart by their paths. Empty files are kept. The result is a dict, whose `metadata`
    has the `id`, `file` and `folder` of each document.

    Args:
        paths: Files or folders.
        texts: What one document is. Each `line` or `paragraph` that is not blank is named as in `genesis:12`.
        where: Keep only the documents whose `id`, `file` or `folder` matches `COLUMN=VALUE`. Several values of one
            column mean any of them, and several columns mean all.
        encoding: Needed for text that is not UTF-8 and has no byte-order mark, such as cp1252.
    """
    checks.choice("texts", texts, Texts)
    given = paths_of(paths)
    files = [file for path in given for file in files_of(path)]
    documents, encodings = Documents(), dict[str, None]()
    facts: dict[str, dict[str, str | None]] = {}
    for name, file in zip(file_names(files), with_progress(files), strict=True):
        with naming(file):
            source = Source(file, encoding)
            if source.data and (format := format_of(source, Options())) != FORMATS["text"]:
                raise NotPlainTextError(f"is {format.title}, but a document is a file of plain text; name only those")
            if text := _tidied(source.text):
                encodings[source.encoding_name] = None
        parts = {name.stem: text} if texts == "file" else _parts(name.stem, text, texts)
        documents.update(parts)
        facts.update(dict.fromkeys(parts, {"file": name.file, "folder": name.folder}))  # noqa: RUF024
    documents.name, documents.facts = name_of(given), facts
    documents.origin = ", ".join(["plain text", *encodings, f"a document per {texts}"])
    return documents.where(where) if where else documents


@with_keywords(TableOptions)
def read_table(path: PathLike, options: Options) -> "pl.DataFrame":
    """A CSV, TSV, Excel, Parquet or JSON table with every column as text, and null for an empty cell.

    The options are those of `symcore.read`.
    """
    return _table_with_origin(path, options)[0]


def _table_with_origin(path: PathLike, options: Options) -> "tuple[pl.DataFrame, str]":
    """What `read_table` gives, and how it was read, such as "CSV, UTF-8"."""
    import polars as pl

    from symcore.columns import as_text

    [file] = paths_of([path])
    with naming(file):
        source = Source(file, options.encoding)
        format = format_of(source, options, wants_table=True)
        if not format.is_table:
            raise InputError(f"is {format.title}, not a table; give a CSV, Excel, Parquet or JSON file")
        options.refuse_all_but(format.options, format.title)
        frame: pl.DataFrame = format.module.table(source, options)
        if frame.is_empty():
            raise EmptyError("has no rows of data")
        columns = [c if c.dtype.is_nested() or c.dtype == pl.Object else as_text(c) for c in frame]
        return pl.DataFrame(columns), format.origin(source)


table_with_origin = with_keywords(TableOptions)(_table_with_origin)


def _parts(name: str, text: str, texts: Texts) -> dict[str, str]:
    """Lines keep their numbers in the file, and paragraphs are counted."""
    parts = text.split("\n") if texts == "line" else re.split(r"\n\s*\n", text.strip())
    return {f"{name}:{number}": part for number, part in enumerate(parts, 1) if part.strip()}


def _tidied(text: str) -> str:
    return unicodedata.normalize("NFC", with_plain_line_ends(text))
