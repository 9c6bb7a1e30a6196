"""FASTA: a text per record and a sign per base or residue."""

import re
from dataclasses import replace
from string import ascii_lowercase, ascii_uppercase

from symcore.corpus import Corpus
from symcore.errors import InputError
from symcore.readers.editing import described
from symcore.readers.options import Options
from symcore.readers.source import Source
from symcore.text.tokenise import parse, with_plain_line_ends

_HEADER = re.compile(r"\n[ \t\ufeff]*(?:(>)|;).*")
_UPPER_CASE = bytes.maketrans(ascii_lowercase.encode(), ascii_uppercase.encode())
# Spaces, position numbers, and the padding of an alignment, on whose two sides the residues are true neighbours.
_LAYOUT = b" \t\n\f\x1a0123456789-."
_NUCLEOTIDE_CODES = b"ACGTUNRYSWKMBDHVX"
_RECORD = b">"
_STOP_OR_MISSING = b"*?"


def read(source: Source, options: Options) -> Corpus:
    if not re.match(r"\s*[>;]", source.text):
        raise InputError("does not start with >, as FASTA does; for bare bases use --input-format text --signs letters")
    body = _HEADER.sub(r"\1", "\n" + with_plain_line_ends(source.take_text())).replace("\xa0", "").encode()
    body = body.translate(_UPPER_CASE, _LAYOUT)
    if stray := body.translate(None, ascii_uppercase.encode() + _RECORD + _STOP_OR_MISSING):
        raise InputError(f"a sequence holds {stray.decode()[0]!r}, which is neither a base nor a residue")
    if body.endswith(_RECORD) and len(body) > 1:
        raise InputError("seems to be cut short: its last record has no sequence")
    if options.texts == "file":
        body = body.replace(_RECORD, b"")
    is_nucleic = _is_nucleic(body)
    breaks = _RECORD + _STOP_OR_MISSING + b"N" * is_nucleic
    gaps = "broken at runs of N" if is_nucleic and b"N" in body else ""
    lines = body.translate(bytes.maketrans(breaks, b"\n" * len(breaks))).decode()
    del body
    corpus = parse(lines, signs="letters")
    corpus = replace(corpus, labels=tuple(str(letter).upper() for letter in corpus.labels))
    unit = "file" if options.texts == "file" else "record"
    return described(corpus, "bases" if is_nucleic else "residues", f"a text per {unit}", gaps)


def _is_nucleic(body: bytes) -> bool:
    """N is an unknown base in DNA and RNA, but asparagine in a protein."""
    letters = body.translate(None, _RECORD + _STOP_OR_MISSING)
    others = letters.translate(None, b"ACGTUN")
    return len(others) <= len(letters) * (0.1 if others.translate(None, _NUCLEOTIDE_CODES) else 0.4)
