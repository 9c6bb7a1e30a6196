"""Plain text."""

from collections.abc import Iterator

from symcore import progress
from symcore.corpus import Corpus
from symcore.errors import InputError, option
from symcore.readers.editing import check_room, described, signs_named
from symcore.readers.misreadings import check_findable, check_prose, check_separator, sample_of
from symcore.readers.options import Options
from symcore.readers.source import Source
from symcore.text.tokenise import parse_parts, parts_of, with_plain_line_ends

_HEAD = 1 << 14


def read(source: Source, options: Options) -> Corpus:
    sample, size = sample_of(source.text), len(source.text)
    check_findable(options)
    check_prose(sample, size, options)
    lines = with_plain_line_ends(source.text[:_HEAD]).split("\n")
    lines = [line for line in lines[: -1 if size > _HEAD and len(lines) > 1 else None] if line.strip()]
    _check_columns(lines, options)
    check_separator(lines, options)
    check_room(sample, size, options)
    parts = _reported(parts_of(source.take_text(), options.separators), size)
    corpus = parse_parts(parts, options.signs, options.prose_texts, options.separators)
    return described(corpus, signs_named(options), f"a text per {options.texts}")


def _reported(parts: Iterator[str], size: int) -> Iterator[str]:
    done = 0
    for part in parts:
        yield part
        progress.report((done := done + len(part)) / size)


def _check_columns(lines: list[str], options: Options) -> None:
    """Refuse what a spreadsheet saves as text, whose header and names of texts would be counted as signs."""
    if options.input_format is not None or options.separator is not None or options.signs == "words":
        return
    tabs = {line.lstrip(" ").count("\t") for line in lines}
    if len(lines) > 2 and len(tabs) == 1 and sum("\t" in line.strip() for line in lines) > len(lines) / 2:
        raise InputError(
            f"has columns between tabs; say with {option('column')} or {option('across')} where the signs are, "
            f"or give {option('input_format', 'text')} if every cell holds signs"
        )
