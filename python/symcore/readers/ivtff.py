"""IVTFF, the format of Voynich transliterations: a text per manuscript line."""

import re
from collections.abc import Iterator

from symcore.corpus import Corpus
from symcore.errors import InputError
from symcore.readers.editing import described, grouped
from symcore.readers.options import Options
from symcore.readers.source import Source
from symcore.text.tokenise import parse_each, with_plain_line_ends

_LOCUS = re.compile(r"<[^<>.]+\.[^<>,]+,.(?P<type>[A-Z])\w?(?:;(?P<transcriber>\w))?>(?P<text>.*)")
_PAGE = re.compile(r"<[^<>.]+>")
_DRAWING = re.compile(r"<[-~]>")
_MARKUP = re.compile(r"<[^<>]*>")
_READINGS = re.compile(r"\[([^\[\]:]*+)[^\[\]]*\]")
# Braces join a ligature, and interlinear files pad with ! and %.
_UNWRITTEN = str.maketrans(".,", "  ", "{}!%")
_CHARACTER = re.compile(r"@\d{3};|\S")


def read(source: Source, options: Options) -> Corpus:
    types = (options.loci or "P").upper()
    loci = [(number, locus) for number, locus in _loci(source.text) if locus["type"] in types]
    if not loci:
        raise InputError(f"has no loci of type {types}; --loci takes letters of PLCR")
    transcribers = sorted({locus["transcriber"] or "" for _, locus in loci})
    if options.transcriber not in transcribers and (options.transcriber is not None or len(transcribers) > 1):
        raise InputError(f"choose one of its transcribers with --transcriber: {', '.join(transcribers) or 'none'}")
    by_paragraph = options.texts == "paragraph"
    texts: list[list[str]] = []
    is_open = False
    for number, locus in loci:
        if options.transcriber in (None, locus["transcriber"]):
            in_paragraph = by_paragraph and locus["type"] == "P"
            if not (is_open and in_paragraph) or "<%>" in locus["text"]:
                texts.append([])
            words = _words(locus["text"], number)
            texts[-1] += _CHARACTER.findall(words) if options.signs == "letters" else [words]
            is_open = in_paragraph and "<$>" not in locus["text"]
    corpus, _ = parse_each(map(" ".join, texts))
    how = f"{'characters' if options.signs == 'letters' else 'words'} of loci {types}"
    return grouped(described(corpus, how), options, "paragraph" if by_paragraph else "line")


def _loci(text: str) -> Iterator[tuple[int, re.Match[str]]]:
    lines = enumerate(map(str.strip, with_plain_line_ends(text).split("\n")), 1)
    for number, line in lines:
        if line.startswith("#") or not line.strip("\x1a"):
            continue
        parts = [line]
        while parts[-1].endswith("/"):
            parts[-1] = parts[-1][:-1]
            parts.append(next(lines, (0, ""))[1].removeprefix("/").lstrip())
        if locus := _LOCUS.match("".join(parts)):
            yield number, locus
        elif not _PAGE.match(line):
            raise InputError(f"line {number:,} is not an IVTFF page, locus or comment, or is cut short")


def _words(text: str, number: int) -> str:
    """The words between spaces, with the first of any alternative readings."""
    words = _READINGS.sub(r"\1", _MARKUP.sub("", _DRAWING.sub(".", text)))
    if re.search(r"[<>\[\]]", words):
        raise InputError(f"line {number:,} has a bracket without its partner, or is cut short")
    return words.translate(_UNWRITTEN)
