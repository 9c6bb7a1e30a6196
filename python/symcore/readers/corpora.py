"""Files or a frame as one corpus."""

import os
import unicodedata
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from symcore.corpus import Corpus
from symcore.errors import InputError
from symcore.readers.editing import check_signs, described, edited, joined
from symcore.readers.formats import FORMATS, TABLE_OPTIONS, Format, format_of, size_limit
from symcore.readers.options import InputFormat, Options
from symcore.readers.source import PathLike, Source, files_of, name_of, naming, paths_of
from symcore.text.spacing import are_clauses, lacks_spaces
from symcore.text.tokenise import Signs, Texts


def read(
    source: PathLike | Iterable[PathLike] | Any,
    *,
    signs: Signs = "tokens",
    texts: Texts = "line",
    encoding: str | None = None,
    input_format: InputFormat | None = None,
    gap: str | Iterable[str] | None = None,
    drop: str | Iterable[str] | None = None,
    reverse: bool = False,
    separator: str | None = None,
    column: str | None = None,
    text_column: str | None = None,
    sort_by: str | None = None,
    end_column: str | None = None,
    across: str | None = None,
    max_pause: float | None = None,
    header: bool = True,
    delimiter: str | None = None,
    quotes: bool | None = None,
    sheet: str | None = None,
    tier: str | None = None,
    loci: str | None = None,
    transcriber: str | None = None,
    name: str | None = None,
) -> Corpus:
    """Read one corpus. Its `origin` says how it was read.

    Args:
        source: A file, a folder, `-` for standard input, a list of these, or a Polars or pandas frame.
        signs: Split running text into `tokens` (at white space), `words` or `letters`. Signs that a file already
            keeps apart stay as they are, except under `letters`.
        texts: A text per `line` (or row, record or sentence), per `paragraph`, or per `file`.
        encoding: Needed for text that is not UTF-8, UTF-16 with a byte-order mark, or Windows-1252.
        input_format: Needed where neither the name nor the content of a file shows it.
        gap: Signs that stand for lost ones. A text is broken there, so that no false pair is counted.
        drop: Signs to leave out, so that their neighbours meet. In both, "" stands for an empty cell or label.
        reverse: Read each text from its end.
        separator: What stands between signs, as in `A-B-C`.
        column: The column that holds a text per cell or, with `text_column`, a sign per row. In CoNLL-U, the field.
        text_column: The column that tells which text a row's sign belongs to.
        sort_by: The column of positions or times that puts the rows in order.
        end_column: The column of end times, from which pauses are measured.
        across: `FIRST:LAST` or `FIRST:`, the columns in which each row holds one text, a sign per cell.
        max_pause: Start a new text after a pause of more than this many seconds.
        header: Whether the table has a row of names. Without one, its columns are named 1, 2, 3 and so on.
        delimiter: The character between the cells of a CSV file, where that is unclear.
        quotes: Whether `"` encloses cells in a CSV file or is a sign, where that is unclear.
        sheet: The sheet of a workbook.
        tier: The tier of a TextGrid.
        loci: The IVTFF locus types to read, as letters; by default `P`, the paragraphs.
        transcriber: Whose lines to read from an interlinear IVTFF file.
        name: What results call the corpus; by default the name of its file or folder.

    Raises:
        InputError: The source is missing, empty, binary or damaged, or it can be read in more than one way.
    """
    keywords = {key: value for key, value in locals().items() if key not in ("source", "name")}
    keywords.update(gap=_sign_list(gap), drop=_sign_list(drop))
    options = Options(**keywords)
    if any(hasattr(source, method) for method in ("lazy", "to_frame", "iloc")):
        corpus, titles, default_name = _read_frame(source, options), set[str](), "corpus"
        where = name or "the frame"
    else:
        paths = paths_of(source)
        corpus, titles = _read_paths(paths, options)
        default_name, where = name_of(paths), name_of(paths, os.fspath)
    if not corpus.tokens:
        advice = "" if signs == "tokens" else f" when read as {signs}; for numbers or symbols use --signs tokens"
        raise InputError(f"{where}: holds no signs{advice}")
    if signs == "words" and lacks_spaces(corpus.signs, are_clauses(corpus.labels)):
        raise InputError(
            f"{where}: has no spaces between its words; put them in, take its characters with --signs letters, "
            "or take it as it is with --signs tokens"
        )
    corpus = edited(corpus, options, is_upper_case=titles == {FORMATS["fasta"].title})
    if not corpus.tokens:
        raise InputError(f"{where}: no signs are left after --drop and --gap")
    return replace(corpus, name=name or default_name)


def _sign_list(signs: str | Iterable[str] | None) -> tuple[str, ...]:
    given = () if signs is None else signs if isinstance(signs, Iterable) and not isinstance(signs, str) else [signs]
    return tuple(dict.fromkeys(unicodedata.normalize("NFC", str(sign)).strip() for sign in given))


def _read_frame(frame: Any, options: Options) -> Corpus:
    from symcore.columns import as_frame
    from symcore.readers.layouts import corpus_of

    options.refuse_all_but(TABLE_OPTIONS, "a frame")
    corpus = corpus_of(as_frame(frame), options)
    return described(corpus, "a frame", corpus.origin)


def _read_paths(paths: list[Path], options: Options) -> tuple[Corpus, set[str]]:
    """The files as one corpus, and the titles of their formats."""
    corpora: list[Corpus] = []
    titles = set()
    signs = 0
    for path in paths:
        first: tuple[Path, Format] | None = None
        for file in files_of(path):
            with naming(file):
                source = Source(file, options.encoding, size_limit(file, options))
                format = format_of(source, options)
                first = first or (file, format)
                if format != first[1] and not (format.is_table and first[1].is_table):
                    raise InputError(
                        f"is {format.title}, but {first[0].name} in the same folder is {first[1].title}; "
                        "name the files to read, or give --input-format"
                    )
                titles.add(format.title)
                corpora.append(_read_file(source, format, options))
                check_signs(signs := signs + corpora[-1].tokens)
    origins = "; ".join(dict.fromkeys(corpus.origin for corpus in corpora))
    return described(joined(corpora), f"{len(corpora):,} files" if len(corpora) > 1 else "", origins), titles


def _read_file(source: Source, format: Format, options: Options) -> Corpus:
    options.refuse_all_but(format.options, format.title)
    if format.is_text and (not source.text or source.text.isspace()):
        raise InputError("is empty")
    if format.is_table:
        from symcore.readers.layouts import corpus_of

        table = format.module.table(source, options)
        if "header" in format.options and options.header and not options.columns and table.width == 1:
            raise InputError(f"give --column if {table.columns[0][:40]!r} names its column, or else --no-header")
        corpus = corpus_of(table, options)
    else:
        corpus = format.module.read(source, options)
    return described(corpus, format.origin(source), corpus.origin)
