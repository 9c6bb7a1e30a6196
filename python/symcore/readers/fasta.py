"""FASTA: a text per record and a sign per base or residue."""

import re
from dataclasses import replace
from functools import partial
from string import ascii_lowercase, ascii_uppercase

import numpy as np

from symcore.corpus import Corpus
from symcore.errors import InputError, option
from symcore.metadata import Columns, Input
from symcore.provenance import Provenance
from symcore.readers.editing import described, text_per
from symcore.readers.options import Options
from symcore.readers.source import Source
from symcore.text.tokenise import parse, with_plain_line_ends

_LINE_START = r"\n[ \t\f\x1a\ufeff]*"
_HEADER_OR_COMMENT = re.compile(_LINE_START + "(?:(>)|;).*")
_HEADER = re.compile(_LINE_START + ">(.*)")
_UPPER_CASE = bytes.maketrans(ascii_lowercase.encode(), ascii_uppercase.encode())
# Spaces, position numbers, and the padding of an alignment, on whose two sides the residues are true neighbours.
_LAYOUT = b" \t\n\f\x1a0123456789-."
_NUCLEOTIDE_CODES = b"ACGTUNRYSWKMBDHVX"
_RECORD = b">"
_STOP_OR_MISSING = b"*?"


def read(source: Source, options: Options) -> Corpus:
    if not re.match(r"\s*[>;]", source.text):
        advice = f"{option('input_format', 'text')} and {option('signs', 'letters')}"
        raise InputError(f"does not start with >, as FASTA does; for bare bases use {advice}")
    body, headers = _records(source.take_text())
    is_nucleic = _is_nucleic(body)
    gaps = bytes(gap for gap in _STOP_OR_MISSING + b"N" * is_nucleic if gap in body)
    known = _provenance(body, headers, gaps)
    lines = body.translate(bytes.maketrans(_RECORD + gaps, b"\n" * (1 + len(gaps)))).decode()
    del body
    corpus = parse(lines, signs="letters")
    corpus = replace(corpus, labels=tuple(str(letter).upper() for letter in corpus.labels), provenance=known)
    broken = "broken at runs of N" if b"N" in gaps else ""
    return described(corpus, "bases" if is_nucleic else "residues", text_per("record", options), broken)


def _records(text: str) -> tuple[bytes, str]:
    """The sequences in upper case, each after a >, and their headers, one a line."""
    text = "\n" + with_plain_line_ends(text)
    headers = "\n".join(["", *_HEADER.findall(text)])
    text = _HEADER_OR_COMMENT.sub(r"\1", text)
    body = text.replace("\xa0", "").encode()
    del text
    body = body.translate(_UPPER_CASE, _LAYOUT)
    if stray := body.translate(None, ascii_uppercase.encode() + _RECORD + _STOP_OR_MISSING):
        raise InputError(f"a sequence holds {stray.decode()[0]!r}, which is neither a base nor a residue")
    if body.count(_RECORD) > headers.count("\n"):
        raise InputError("has a > in the middle of a line; start each record on a new line")
    if body.endswith(_RECORD) and len(body) > 1:
        raise InputError("seems to be cut short: its last record has no sequence")
    # In the oldest files, the first sequence has only a comment above it.
    return (body, headers[1:]) if body.startswith(_RECORD) else (_RECORD + body, headers)


def _provenance(body: bytes, headers: str, gaps: bytes) -> Provenance:
    marks = np.flatnonzero(np.frombuffer(body, np.uint8) == ord(_RECORD))
    offsets = np.r_[marks, len(body)] - np.arange(len(marks) + 1)
    known = Provenance.of(Input(partial(_names, headers), len(marks)), np.flatnonzero(np.diff(offsets)))
    if not gaps:
        return known
    letters = np.frombuffer(body.replace(_RECORD, b""), np.uint8)
    return known.broken(offsets, letters, {gap: chr(gap) for gap in gaps})[0]


def _names(headers: str) -> Columns:
    import polars as pl

    words = pl.Series(headers.split("\n")).str.extract_groups(r"(?<id>\S+)(?<description>.*)")
    return words.struct.unnest().to_dict()


def _is_nucleic(body: bytes) -> bool:
    """N is an unknown base in DNA and RNA, but asparagine in a protein."""
    letters = body.translate(None, _RECORD + _STOP_OR_MISSING)
    others = letters.translate(None, b"ACGTUN")
    return len(others) <= len(letters) * (0.1 if others.translate(None, _NUCLEOTIDE_CODES) else 0.4)
