"""Plain text."""

import re

from symcore.corpus import Corpus
from symcore.errors import InputError, option
from symcore.readers.editing import check_findable, described
from symcore.readers.options import Options
from symcore.readers.source import Source
from symcore.text.tokenise import parse, with_plain_line_ends

_SAMPLE = 1 << 14


def read(source: Source, options: Options) -> Corpus:
    check_findable(options)
    check_prose(source.text, options)
    lines = with_plain_line_ends(source.text[:_SAMPLE]).split("\n")
    lines = [line for line in lines[: -1 if len(source.text) > _SAMPLE and len(lines) > 1 else None] if line.strip()]
    _check_columns(lines, options)
    check_separator(lines, options)
    corpus = parse(source.take_text(), signs=options.signs, texts=options.texts, separator=options.separator)
    return described(corpus, signs_named(options), f"a text per {options.texts}")


def check_prose(text: str, options: Options) -> None:
    """Refuse to read codes such as M12 as words, which would keep only their letters."""
    if options.signs == "words" and options.separator is None:
        tokens = text[:_SAMPLE].split()
        codes = [token for token in tokens if re.search(r"\d", token)]
        if len(codes) > 0.75 * len(tokens):
            raise InputError(
                f"holds codes such as {codes[0][:20]!r} rather than words; give {option('signs', 'tokens')}"
            )


def check_separator(lines: list[str], options: Options) -> None:
    """Refuse lists such as `A, B, C` and `A - B - C`, whose separators would be counted as signs or parts of them."""
    if options.signs != "tokens" or options.separator is not None:
        return
    texts = [tokens for tokens in map(str.split, lines) if len(tokens) > 1]
    ends = [token[-1] for tokens in texts for token in tokens[:-1]]
    seconds = [token for tokens in texts for token in tokens[1::2]]
    for marks, separators in (ends, ",;"), (seconds, ",;|-–"):
        for mark in separators:
            if marks.count(mark) > max(0.9 * len(marks), 2) and mark not in options.drops + options.gaps:
                raise InputError(
                    f"has {mark!r} between its signs; give {option('separator', mark)}, "
                    f"or {option('separator', ' ')} to count it too"
                )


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


def signs_named(options: Options) -> str:
    return options.signs if options.separator is None else f"signs between {options.separator!r}"
