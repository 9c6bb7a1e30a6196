"""IVTFF, the format of Voynich transliterations: a text per manuscript line."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from symcore.corpus import Corpus
from symcore.errors import InputError, option
from symcore.metadata import columns_of
from symcore.provenance import Provenance
from symcore.readers.editing import described, merged, text_per
from symcore.readers.options import Options
from symcore.readers.source import EmptyError, Source
from symcore.text.tokenise import parse_each, with_plain_line_ends

_LOCUS = re.compile(r"<(?P<locus>(?P<page>[^<>.]+)\.[^<>,]+),.(?P<type>[A-Z])\w?(?:;(?P<transcriber>\w))?>(?P<text>.*)")
_PAGE = re.compile(r"<[^<>.]+>")
# A page's header sets its variables, and a tag such as <@H=2> changes one from its own line to the end of the page.
_PAGE_VARIABLE = re.compile(r"\$([A-Z])=([^\s>])")
_TAG = re.compile(r"<@([A-Z])=([^\s>])>")
_DRAWING = re.compile(r"<[-~]>")
_MARKUP = re.compile(r"<[^<>]*>")
_READINGS = re.compile(r"\[([^\[\]:]*+)[^\[\]]*\]")
# Braces join a ligature.
_UNWRITTEN = str.maketrans(".,", "  ", "{}")
# Interlinear files in Eva are padded with these, which are letters in other alphabets such as v101.
_PADDING = str.maketrans("", "", "!%")
_OTHER_ALPHABET = re.compile(r"\s*#=IVTFF[ \t]+(?!Eva)\S", re.IGNORECASE)
_CHARACTER = re.compile(r"@\d{3};|\S")


def read(source: Source, options: Options) -> Corpus:
    types = (options.loci or "P").upper()
    loci = [(number, locus, facts) for number, locus, facts in _loci(source.text) if locus["type"] in types]
    if not loci:
        raise EmptyError(f"has no loci of type {types}; {option('loci')} takes letters of PLCR")
    transcribers = sorted({locus["transcriber"] or "" for _, locus, _ in loci})
    if options.transcriber not in transcribers and (options.transcriber is not None or len(transcribers) > 1):
        names = ", ".join(transcribers) or "none"
        raise InputError(f"its transcribers are {names}; choose one with {option('transcriber')}")
    lines, rows, starts_paragraph = [], [], []
    is_open, is_eva = False, not _OTHER_ALPHABET.match(source.text)
    for number, locus, facts in loci:
        if options.transcriber in (None, locus["transcriber"]):
            words = _words(locus["text"], number)
            words = words.translate(_PADDING) if is_eva else words
            if options.takes_characters:
                words = " ".join(_CHARACTER.findall(words))
            elif "?" in options.gaps + options.drops:
                # A word with an unreadable character is itself unknown.
                words = " ".join("?" if "?" in word else word for word in words.split())
            lines.append(words)
            rows.append({"page": locus["page"], "locus": locus["locus"], "locus_type": locus["type"], **facts})
            starts_paragraph.append(not (is_open and locus["type"] == "P") or "<%>" in locus["text"])
            is_open = locus["type"] == "P" and "<$>" not in locus["text"]
    corpus, lengths = parse_each(lines)
    columns = columns_of(rows)
    corpus = replace(corpus, provenance=Provenance.of_lengths(columns, lengths, columns["locus"]))
    if options.texts == "paragraph":
        corpus = merged(corpus, np.cumsum(starts_paragraph)[corpus.wholes])
    how = f"{'characters' if options.takes_characters else 'words'} of loci {types}"
    return described(corpus, how, text_per(options.texts, options))


def _loci(text: str) -> Iterator[tuple[int, re.Match[str], dict[str, str]]]:
    """Each locus with its line number and the page variables that hold for it."""
    variables: dict[str, str] = {}
    lines = enumerate(map(str.strip, with_plain_line_ends(text).split("\n")), 1)
    for number, line in lines:
        if line.startswith("#") or not line.strip("\x1a"):
            continue
        parts = [line]
        while parts[-1].endswith("/"):
            parts[-1] = parts[-1][:-1]
            parts.append(next(lines, (0, ""))[1].removeprefix("/").lstrip())
        if locus := _LOCUS.match("".join(parts)):
            variables.update(_TAG.findall(locus["text"]))
            yield number, locus, {name: value for name, value in variables.items() if value != "@"}
        elif _PAGE.match(line):
            variables = dict(_PAGE_VARIABLE.findall("".join(parts)))
        else:
            raise InputError(f"line {number:,} is not an IVTFF page, locus or comment, or is cut short")


def _words(text: str, number: int) -> str:
    """The words between spaces, with the first of any alternative readings."""
    words = _READINGS.sub(r"\1", _MARKUP.sub("", _DRAWING.sub(".", text)))
    if re.search(r"[<>\[\]]", words):
        raise InputError(f"line {number:,} has a bracket without its partner, or is cut short")
    return words.translate(_UNWRITTEN)
