"""Files or a frame as one corpus."""

import os
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from symcore import progress
from symcore.corpus import Corpus
from symcore.errors import InputError, option, prefixing
from symcore.metadata import FileName, Metadata
from symcore.provenance import WHOLE, Provenance
from symcore.readers.editing import Changes, check_signs, described, edited
from symcore.readers.formats import TABLE_OPTIONS, Format, format_of, size_limit
from symcore.readers.misreadings import check_corpus, check_splitting
from symcore.readers.options import Options, with_keywords
from symcore.readers.source import EmptyError, PathLike, Source, file_names, files_of, name_of, naming, paths_of
from symcore.readers.variants import mapping_note, targets_of


@with_keywords(Options)
def read(source: PathLike | Iterable[PathLike] | Any, options: Options) -> Corpus:
    """Read one corpus. Its `origin` says how it was read, and its `metadata` what the input says of each text.

    Args:
        source: A file, a folder, `-` for standard input, a list of these, or a Polars or pandas frame.
        signs: Split running text into `tokens` (at white space), lower-case `words`, their `letters`, or `characters`
            as they are written. Signs that a file already keeps apart are split only into `letters` or `characters`.
        texts: A text per `line` (or row, record or sentence), per `paragraph`, or per `file`. In ATF, also per
            `surface` or `object`.
        separator: What stands between signs, as in `A-B-C`, or several.
        map: A table with the columns `from` and `to`, which merges variants of signs. It applies once to each sign,
            before `gap` and `drop`. Python also takes a mapping.
        gap: A sign that stands for a lost one, or several. The text is broken there, so that no false pair is counted.
            "" stands for an empty cell or label.
        drop: A sign to leave out, or several, so that their neighbours meet. "" stands for an empty cell or label.
        keep: A sign that only looks like damage, such as "?", or several.
        reverse: Read each text from its end.
        where: Keep only the texts whose metadata match `COLUMN=VALUE`. Several values of one column mean any of them,
            and several columns mean all.
        column: The column that holds a text per cell, or a sign per row. In CoNLL-U, a field such as `lemma` or `upos`.
            A nested field is named as in `graphemes.id`.
        text_column: With a sign per row, the column or columns that tell which text it belongs to.
        sort_by: The column of positions or start times that puts the rows in order.
        end_column: The column of end times, from which durations and pauses are measured.
        duration_column: The column that says how long each row's sign lasts.
        across: `FIRST:LAST` or `FIRST:`, the columns in which each row holds one text, a sign per cell.
        max_pause: Start a new text after a pause of more than this many seconds.
        tier: The tier of a TextGrid or an ELAN file, by name or number. In ELAN, a type stands for all its tiers.
        loci: The IVTFF locus types to read, as letters of `PLCR`; by default `P`, the paragraphs.
        transcriber: Whose lines to read from an interlinear IVTFF file.
        edition: The subtype of the EpiDoc edition to read, such as `transliteration`; by default the first edition.
        input_format: Needed where neither the name nor the content of a file shows it.
        name: What results call the corpus; by default the name of its file or folder.
        header: Whether the table has a row of names. Without one, its columns are named 1, 2, 3 and so on.
        delimiter: The character between the cells of a CSV file, where that is unclear.
        quotes: Whether `"` encloses cells in a CSV file or is a sign, where that is unclear.
        sheet: The sheet of a workbook.
        encoding: Needed for text that is not UTF-8 and has no byte-order mark, such as cp1252.

    Raises:
        InputError: The source is missing, empty, binary or damaged, or it can be read in more than one way.
    """
    targets = targets_of(options)
    if any(hasattr(source, method) for method in ("lazy", "to_frame", "iloc")):
        parts, empty, name, place = [_read_frame(source, options)], 0, "corpus", options.name or "the frame"
    else:
        paths = paths_of(source)
        (parts, empty), name, place = _read_paths(paths, options), name_of(paths), name_of(paths, os.fspath)
    with prefixing(f"{place}: "):
        return replace(_combined(parts, empty, targets, options), name=options.name or name)


def _combined(parts: list[Corpus], empty: int, targets: dict[str, str], options: Options) -> Corpus:
    """The inputs as one corpus, selected and edited. Each is replaced in `parts`, so that its memory is freed."""
    if not any(parts):
        verbatim = f"{option('signs', 'tokens')} or {option('signs', 'characters')}"
        advice = f" when read as {options.signs}; for numbers or symbols use {verbatim}"
        raise InputError("holds no signs" + advice * options.seen.is_lowered)
    check_splitting(options)
    origin = "; ".join(dict.fromkeys(part.origin for part in parts))
    if options.conditions:
        known = Provenance.joined([part.known for part in parts])
        wanted = known.metadata.matching(options.conditions, known.texts[WHOLE])
        masks = np.split(wanted, np.cumsum([part.known.metadata.height for part in parts[:-1]], dtype=np.int64))
        parts[:] = map(Corpus.only, parts, masks)
    changes = Changes()
    for index in range(len(parts)):
        parts.insert(index, edited(parts.pop(index), options, targets, changes))
    corpus = Corpus.joined(parts)
    if not corpus.tokens:
        raise InputError(f"no signs are left after {option('drop')} and {option('gap')}")
    check_corpus(corpus, options)
    return described(
        corpus,
        f"{len(parts) + empty:,} files" if len(parts) + empty > 1 else "",
        f"{empty:,} of them empty" if empty else "",
        origin,
        *(f"where {column}={value}" for column, value in options.conditions),
        "reversed" if options.reverse else "",
        mapping_note(targets, changes.mapped, options),
        *(f"dropped {changes.removed[sign]:,} of {sign!r}" for sign in options.drops),
        *(f"broken at {changes.removed[sign]:,} of {sign!r}" for sign in options.gaps),
    )


def _read_frame(frame: Any, options: Options) -> Corpus:
    from symcore.columns import as_frame
    from symcore.readers.layouts import corpus_of

    options.refuse_all_but(TABLE_OPTIONS, "a frame")
    corpus = corpus_of(as_frame(frame), options)
    return described(corpus, "a frame", corpus.origin)


def _read_paths(paths: list[Path], options: Options) -> tuple[list[Corpus], int]:
    """A corpus for each file, and how many files were empty."""
    files = [(given, file) for given, path in enumerate(paths) for file in files_of(path)]
    if isinstance(options.map, str | os.PathLike):
        # The map may lie in the folder that it is for.
        files = [
            (given, file) for given, file in files if file in paths or file.resolve() != Path(options.map).resolve()
        ]
    names = file_names([file for _, file in files])
    parts, signs, firsts = [], 0, dict[int, tuple[Path, Format]]()
    for done, (given, file) in enumerate(files):
        passing = suppress(EmptyError) if len(files) > 1 else nullcontext()
        with progress.stage(done, 1, len(files)), passing, naming(file):
            source = Source(file, options.encoding, size_limit(file, options))
            format = format_of(source, options)
            if format.is_text and (not source.text or source.text.isspace()):
                raise EmptyError("is empty")
            other, first = firsts.setdefault(given, (file, format))
            if format != first and not (format.is_table and first.is_table):
                raise InputError(
                    f"is {format.title}, but {other.name} in the same folder is {first.title}; "
                    f"name the files to read, or give {option('input_format')}"
                )
            parts.append(_in_file(_read_file(source, format, options), names[done]))
            check_signs(signs := signs + parts[-1].tokens)
    return parts, len(files) - len(parts)


def _read_file(source: Source, format: Format, options: Options) -> Corpus:
    options.refuse_all_but(format.options, format.title)
    if format.is_table:
        from symcore.columns import listed
        from symcore.readers.layouts import corpus_of

        table = format.module.table(source, options)
        if "header" in format.options and options.header and not options.columns and table.width == 1:
            raise InputError(
                f"give {option('column')} if {table.columns[0][:40]!r} names its column, "
                f"or else {option('header', False)}"
            )
        if table.is_empty():
            raise EmptyError(f"holds no signs: it has no rows of data below {listed(table.columns) or 'a header'}")
        corpus = corpus_of(table, options, source.row_names)
    else:
        corpus = format.module.read(source, options)
    return described(corpus, format.origin(source), corpus.origin)


def _in_file(corpus: Corpus, name: FileName) -> Corpus:
    [part] = corpus.known.metadata.inputs
    return replace(corpus, provenance=replace(corpus.known, metadata=Metadata((part._replace(file=name),))))
