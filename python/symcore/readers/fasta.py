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
from symcore.readers.source import Source, check_memory
from symcore.text.tokenise import parse, with_plain_line_ends

_LINE_START = r"\n[ \t\f\x1a\ufeff]*"
# BioMart writes one of these sentences in place of a sequence that it lacks.
_PLACEHOLDER = "Sequence unavailable|No UTR is annotated"
_HEADER_OR_COMMENT = re.compile(_LINE_START + f"(?:(>)|;|{_PLACEHOLDER}).*")
# A line of words, of which one has a letter that no base has. Blocks of ten residues have no capital at their start.
_SENTENCE = re.compile(r"\n(?=[A-Z][a-z]+ [A-Za-z])(?=.*[efilopq]).*|\n[a-z]{2,9} (?=.*[efilopq])[a-z]+.*")
_HEADER = re.compile(_LINE_START + ">(.*)")
_UPPER_CASE = bytes.maketrans(ascii_lowercase.encode(), ascii_uppercase.encode())
_SPACES_AND_POSITIONS = b" \t\n\f\x1a0123456789"
# On the two sides of an alignment's padding the residues are true neighbours.
_PADDING = b"-."
_NUCLEOTIDE_CODES = b"ACGTUNRYSWKMBDHVX"
_RECORD = b">"
# Peak bytes, as measured.
_PER_CHARACTER = 8
_STOP_OR_MISSING = b"*?"


def read(source: Source, options: Options) -> Corpus:
    if not re.match(r"\s*[>;]", source.text):
        advice = f"{option('input_format', 'text')} and {option('signs', 'characters')}"
        raise InputError(f"does not start with >, as FASTA does; for bare bases use {advice}")
    check_memory(_PER_CHARACTER * len(source.text))
    padding = bytes(mark for mark in _PADDING if chr(mark) not in options.named_signs)
    body, headers = _records(source.take_text(), padding)
    is_nucleic = _is_nucleic(body, options)
    gaps = bytes(gap for gap in _STOP_OR_MISSING + b"N" * is_nucleic if gap in body)
    known = _provenance(body, headers, gaps)
    lines = body.translate(bytes.maketrans(_RECORD + gaps, b"\n" * (1 + len(gaps)))).decode()
    del body
    corpus = replace(parse(lines, signs="characters"), provenance=known)
    broken = "broken at runs of N" if b"N" in gaps else ""
    return described(corpus, "bases" if is_nucleic else "residues", text_per("record", options), broken)


def _records(text: str, padding: bytes) -> tuple[bytes, str]:
    """The sequences in upper case, each after a >, and their headers, one a line."""
    text = "\n" + with_plain_line_ends(text)
    headers = "\n".join(["", *_HEADER.findall(text)])
    is_cut = not text.endswith("\n")
    text = _HEADER_OR_COMMENT.sub(r"\1", text)
    if " " in text and (sentence := _SENTENCE.search(text)):
        raise InputError(f"has the words {sentence[0][1:40]!r} where a FASTA sequence belongs; delete them")
    body = text.replace("\xa0", "").encode()
    del text
    body = body.translate(_UPPER_CASE, _SPACES_AND_POSITIONS + padding)
    if stray := body.translate(None, ascii_uppercase.encode() + _RECORD + _STOP_OR_MISSING + _PADDING):
        raise InputError(f"a sequence holds {stray.decode()[0]!r}, which is neither a base nor a residue")
    if body.count(_RECORD) > headers.count("\n"):
        raise InputError("has a > in the middle of a line; start each FASTA record on a new line")
    if is_cut and body.endswith(_RECORD) and len(body) > 1:
        raise InputError("seems to be cut short: it ends in the header of a record")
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


def _is_nucleic(body: bytes, options: Options) -> bool:
    """N is an unknown base in DNA and RNA, but asparagine in a protein. Refuses a mixture of the two."""
    letters = body.translate(None, _RECORD + _STOP_OR_MISSING + _PADDING)
    others = letters.translate(None, b"ACGTUN")
    if len(others) > 0.4 * len(letters):
        return False
    foreign = others.translate(None, _NUCLEOTIDE_CODES + "".join(options.named_signs).upper().encode())
    # Silk is mostly A and G, but no protein is rich in C and T as well.
    if foreign and all(sum(map(letters.count, base)) > 0.05 * len(letters) for base in (b"A", b"C", b"G", b"TU")):
        letter = chr(foreign[0])
        raise InputError(
            f"is mostly DNA or RNA, but holds {letter!r}, which is no base; take out any proteins and remarks, "
            f"or give {option('gap', letter)} or {option('keep', letter)}"
        )
    return not foreign or len(others) <= 0.1 * len(letters)
