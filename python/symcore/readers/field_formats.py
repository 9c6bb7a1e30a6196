"""How to know an ATF, EpiDoc, ELAN or BORIS file from its name and its first bytes."""

import io
import re
import zipfile

from symcore.readers.source import Source, refusing_damage

_HEAD = 1 << 16
_BY_SUFFIX = {".atf": "atf", ".eaf": "elan"}
_ATF = re.compile(rb"(?m)^[ \t]*(&[PQX]\d{6}\b|#atf: *(lang|use) )|\A(Primary publication:|@(tablet|obverse)\s*$)")
_XML_ROOT = re.compile(
    rb"(?s)(?:\s++|<!--.*?-->|<[?!](?!--)[^<>]*+>?|\]>)*+<(?:\w+:)?(ANNOTATION_DOCUMENT|TEI|teiCorpus)\b"
)
# A table from BORIS has a cell for each of these.
_BORIS_CELLS = (rb"subject", rb"behavior", rb"time|start \(s\)", rb"observation id|behavior type|media file path")
_WORKBOOK_TEXT = ("xl/sharedStrings.xml", "xl/worksheets/sheet1.xml")


def field_format(source: Source) -> str | None:
    """The name of the file's format, if it is one of these."""
    if source.suffix in _BY_SUFFIX:
        return _BY_SUFFIX[source.suffix]
    if source.data.startswith(b"PK\x03\x04"):
        is_workbook = source.suffix in ("", ".xlsx", ".xlsm")
        return "boris" if is_workbook and _has_boris_cells(_workbook_head(source.data), rb">", rb"<") else None
    # What tells these formats is ASCII, which UTF-16 pads with zeros.
    head = source.data[:_HEAD].replace(b"\0", b"").replace(b"\r", b"\n").lstrip(b"\xef\xbb\xbf\xff\xfe \n")
    if root := _XML_ROOT.match(head):
        return "elan" if root[1] == b"ANNOTATION_DOCUMENT" else "epidoc"
    if source.suffix in (".xml", ".tei"):
        return "epidoc"
    if _has_boris_cells(head, rb'(?:^|[\t,;|])"?', rb'"?(?:[\t,;|]|$)') and source.suffix not in (".json", ".jsonl"):
        return "boris"
    return "atf" if source.suffix not in (".csv", ".tsv", ".tab") and _ATF.search(head) else None


def _has_boris_cells(head: bytes, before: bytes, after: bytes) -> bool:
    head = head.lower()
    if b"behavior" not in head:
        return False
    return all(re.search(rb"(?m)%b *+(?:%b) *+%b" % (before, cell, after), head) for cell in _BORIS_CELLS)


def _workbook_head(data: bytes) -> bytes:
    with refusing_damage("workbook"), zipfile.ZipFile(io.BytesIO(data)) as archive:
        return b"".join(archive.open(name).read(_HEAD) for name in _WORKBOOK_TEXT if name in archive.namelist())
