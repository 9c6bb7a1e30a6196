"""The formats, and which of them a file is in."""

import re
from dataclasses import dataclass
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from types import ModuleType

from symcore.errors import InputError
from symcore.readers.field_formats import field_format
from symcore.readers.options import Options
from symcore.readers.source import MAX_BYTES, EmptyError, Source, suffix


@dataclass(frozen=True)
class Format:
    """A format's module has `read(source, options) -> Corpus` or, if it holds a table, `table(...) -> DataFrame`."""

    title: str
    module_name: str
    suffixes: str
    options: set[str]
    is_table: bool = False
    is_text: bool = True

    @property
    def module(self) -> ModuleType:
        return import_module(f"symcore.readers.{self.module_name}")

    def origin(self, source: Source) -> str:
        """How a file was read, once it has been."""
        return ", ".join([self.title, *[source.encoding_name] * self.is_text, *source.remarks])


TABLE_OPTIONS = {
    "column",
    "text_column",
    "sort_by",
    "end_column",
    "duration_column",
    "across",
    "max_pause",
    "separator",
}
_DELIMITED_OPTIONS = TABLE_OPTIONS | {"header", "delimiter", "quotes"}

FORMATS = {
    "text": Format("plain text", "plain", "", {"separator"}),
    "csv": Format("CSV", "delimited", ".csv", _DELIMITED_OPTIONS, is_table=True),
    "tsv": Format("TSV", "delimited", ".tsv .tab", _DELIMITED_OPTIONS, is_table=True),
    "excel": Format("Excel", "excel", ".xlsx .xlsm", TABLE_OPTIONS | {"header", "sheet"}, is_table=True, is_text=False),
    "parquet": Format("Parquet", "parquet", ".parquet .pq", TABLE_OPTIONS, is_table=True, is_text=False),
    "json": Format("JSON", "records", ".json .jsonl .ndjson", TABLE_OPTIONS, is_table=True),
    "fasta": Format("FASTA", "fasta", ".fasta .fa .fas .fna .faa .ffn .frn .fsa", set()),
    "conllu": Format("CoNLL-U", "conllu", ".conllu .conll .conllx", {"column"}),
    "ivtff": Format("IVTFF", "ivtff", ".ivtff .ivt", {"loci", "transcriber"}),
    "raven": Format("Raven selections", "raven", "", {"column", "text_column", "max_pause", "quotes"}),
    "audacity": Format("Audacity labels", "audacity", "", {"max_pause"}),
    "textgrid": Format("Praat TextGrid", "textgrid", ".textgrid", {"tier", "max_pause"}),
    "atf": Format("ATF", "atf", ".atf", {"surfaces"}),
    "epidoc": Format("EpiDoc", "epidoc", "", {"edition"}, is_text=False),
    "elan": Format("ELAN", "elan", ".eaf", {"tier", "max_pause", "separator"}, is_text=False),
    "boris": Format("BORIS events", "boris", "", {"column", "text_column", "max_pause", "sheet"}, is_text=False),
}

_HEAD = 4096
_MAGIC = {b"PAR1\x15": "parquet", b"PK\x03\x04": "excel", b"\xd0\xcf\x11\xe0": "excel"}
_RAVEN_HEADER = re.compile(r"(?im)^(?=.*begin\stime\s?[(（]s[)）])(?=.*end\stime\s?[(（]s[)）])")
_TIME = r" *-?\d+(?:[.,]\d+)? *"
_TWO_DECIMALS_AHEAD = r"(?=(?s:.*)[.,]\d+\t *-?\d+[.,]\d)"
_OPENINGS = {
    "ivtff": r"#=IVTFF",
    "textgrid": r'File type = "ooTextFile|"ooTextFile"|"Praat chronological TextGrid',
    "audacity": rf"{_TWO_DECIMALS_AHEAD}(?:(?:{_TIME}\t{_TIME}(?:\t[^\t\n]*)?|\\\t.*)\n\s*)++[-\d.,\t]*\s*\Z",
    "conllu": r"(?:#.*\n\s*)*+1(?:-\d+)?(?:\t[^\t\n]+){5}\t(?:\d+|_)\t[A-Za-z_][^\t\n]*(?:\t[^\t\n]+){2}\s*\n"
    r"|(?:#.*\n\s*)*# *(?:sent_id|newdoc id|global\.columns) *=.*\n\s*(?:#.*\n\s*)*+1[-\s]",
    "fasta": r"(?:[;#].*\n\s*)*+(?:(?:>.*\n\s*(?:;.*\n\s*)*+(?:Sequence unavailable\s*)?)++(?:\d+ +)?[A-Za-z*-]{20}"
    r"|(?=.*\s+[A-Za-z*;-]{4}|.*\s+;)(?:>.*\n\s*(?:(?:[A-Za-z*?.-]+|;.*|Sequence unavailable)[ \t]*\n\s*)*+)++\Z"
    r"|>.*\n\s*(?:\d+ +)?(?i:[ACGTUN]{8}))",
    "json": r'(?:\[\s*)*\{\s*"[^"\s][^"\n]*"\s*:|(?:\[\s*)+(?:"[^"\n]*"|-?\d+)\s*,\s*["\d]|(?:\[\s*)+"[^"\s]+"\s*\]',
}
# Formats that are not read, and whose names and remarks would pass for signs.
_UNREAD_OPENINGS = {
    "FASTQ": r"@.*\n+[ACGTUN]{8,}\n+\+",
    "GenBank": r"LOCUS {3,}\S+ +\d+ (bp|aa)",
    "EMBL": r"ID {3}\S+.*\n+(XX|AC {3})",
    "Clustal": r"CLUSTAL.*alignment",
    "Stockholm": r"# STOCKHOLM \d",
}
_SECONDS = r'"?(-?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?)"?'
_LABEL_LINE = re.compile(rf"{_SECONDS}[\s,;]+{_SECONDS}(?:[\s,;]+(.*))?")
_FRACTIONS = re.compile(r'"?-?\d+[.,]\d\S*\s+"?-?\d+[.,]\d|.*\d\.\d+[,;]\d+\.\d')
_NOT_READ = {
    ".html .htm .xml .eaf .tei": "is marked-up text, whose tags would be counted as signs; save its text as a .txt",
    ".fastq .fq .gb .gbk": "holds more than sequences; convert it to FASTA",
    ".doc .docx .odt .pages .epub": "is a formatted document; save it as plain text",
    ".zip .tar .tgz .7z": "is an archive; unpack it and give the folder",
}


def size_limit(path: Path, options: Options) -> int:
    """The largest file whose signs surely fit in a corpus: a token takes two bytes or more, and a letter one."""
    is_fasta = options.input_format == "fasta" or suffix(path) in FORMATS["fasta"].suffixes.split()
    return MAX_BYTES // 2 if is_fasta or options.takes_characters else MAX_BYTES


def format_of(source: Source, options: Options, *, wants_table: bool = False) -> Format:
    """The format that the user names, else what the content and the name of the file show."""
    if not source.data:
        raise EmptyError("is empty")
    if options.input_format is not None:
        return FORMATS[options.input_format]
    # Options that only a plain table takes show that the user means to read a BORIS export as one.
    if (
        not wants_table
        and (own := field_format(source))
        and not (own == "boris" and options.beyond(FORMATS[own].options))
    ):
        return FORMATS[own]
    for suffixes, cause in _NOT_READ.items():
        if source.suffix in suffixes.split():
            raise InputError(cause)
    for magic, name in _MAGIC.items():
        if source.data.startswith(magic):
            return FORMATS[name]
    named = next((format for format in FORMATS.values() if source.suffix in format.suffixes.split()), None)
    if named is not None and named.module_name != "delimited":
        return named
    head = source.text[:_HEAD].replace("\r", "\n").lstrip()
    # The last line of the head may be cut short.
    head = head[: head.rfind("\n")] if len(source.text) > _HEAD and "\n" in head else head
    if not wants_table and _RAVEN_HEADER.search(head) and not options.beyond(FORMATS["raven"].options):
        return FORMATS["raven"]
    for name, opening in _OPENINGS.items():
        if named is None and re.match(opening, head + "\n") and (FORMATS[name].is_table or not wants_table):
            return FORMATS[name]
    wants_table |= bool(options.columns) or not options.header or options.delimiter is not None
    if named or wants_table:
        return named or FORMATS["csv"]
    for title, opening in _UNREAD_OPENINGS.items():
        if re.match(opening, head):
            raise InputError(f"is {title}, which holds more than sequences; convert it to FASTA")
    return FORMATS["audacity" if _are_labels(head) and not options.separators else "text"]


def _are_labels(head: str) -> bool:
    """Whether most lines are a start, an end and a label, although not as Audacity writes them."""
    rows = [_LABEL_LINE.fullmatch(line) for line in map(str.strip, head.split("\n")) if line and line[0] != "\\"]
    found = [row for row in rows if row]
    if len(found) < max(2, len(rows) / 2):
        return False
    times = [(float(row[1].replace(",", ".")), float(row[2].replace(",", "."))) for row in found]
    has_words = 2 * sum(bool(re.search(r"[^\W\d]", row[3] or "")) for row in found) > len(found)
    has_decimals = 2 * sum(bool(_FRACTIONS.match(row[0])) and "." not in (row[3] or ".") for row in found) > len(found)
    is_in_order = times == sorted(set(times))
    # Verses may start with two whole numbers too, but they do not follow on as spans of time do.
    are_spans = is_in_order and all(end <= start for (_, end), (start, _) in pairwise(times))
    are_times = (is_in_order or has_words) if has_decimals else are_spans
    return all(start <= end for start, end in times) and are_times and (has_words or has_decimals)
