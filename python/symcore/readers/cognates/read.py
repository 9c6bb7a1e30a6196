"""Files of cognates: a 0/1 table, a word list in LingPy's columns, a CLDF data set or a NEXUS matrix."""

import re
import unicodedata
from dataclasses import replace

from symcore.cognates import Cognates
from symcore.errors import InputError
from symcore.readers.cognates import cldf, nexus
from symcore.readers.formats import FORMATS, format_of
from symcore.readers.options import Options, TableOptions, with_keywords
from symcore.readers.source import PathLike, Source, naming, paths_of
from symcore.text.tokenise import with_plain_line_ends

_NEXUS = re.compile(r"\s*#NEXUS", re.IGNORECASE)
_NEXUS_SUFFIXES = ".nex", ".nexus", ".nxs"
_LINGPY_HEADER = re.compile(r"(?im)^ID\t(?=.*\b(?:DOCULECT|LANGUAGE|TAXON|TAXA)\b)(?=.*\bCOGIDS?\b)")
_LINGPY_REMARKS = re.compile(r"(?m)^[#@].*")
# Scorers, alignments and the like, which may come before or after the words.
_LINGPY_BLOCKS = re.compile(r"(?ms)^<(scorer|msa|dst|csv|json|tre|taxa)\b.*?(?:^</\1>|\Z)")


@with_keywords(TableOptions)
def read_cognates(path: PathLike, options: Options) -> Cognates:
    """Which language has which root. A CLDF data set is given by its metadata file or its folder.

    The options are those of `symcore.read_table`.
    """
    [file] = paths_of([path])
    with naming(file):
        file = cldf.metadata_in(file) if file.is_dir() else file
        source = Source(file, options.encoding)
        format = format_of(source, options, wants_table=True)
        options.refuse_all_but(format.options, format.title)
        if format.is_text:
            text = unicodedata.normalize("NFC", with_plain_line_ends(source.text))
            if _NEXUS.match(text) or source.suffix in _NEXUS_SUFFIXES:
                return nexus.read(text)
            if text.lstrip().startswith("{") and "cldf.clld.org" in text:
                return cldf.read(text, file.parent)
            if names := _LINGPY_HEADER.search(text):
                source.text, likely_quotes = _word_list(text, names.start())
                quotes = likely_quotes if options.quotes is None else options.quotes
                format, options = FORMATS["tsv"], Options(delimiter="\t", quotes=quotes)
        if not format.is_table:
            raise InputError(f"is {format.title}; give a 0/1 table, a word list, a CLDF data set or a NEXUS file")
        table = Cognates.from_table(format.module.table(source, options))
        return replace(table, origin=f"{format.origin(source)}, {table.origin}")


def _word_list(text: str, start: int) -> tuple[str, bool | None]:
    """LingPy's table with blank lines for its remarks, and `False` if its quotes cannot be a spreadsheet's."""
    table = _LINGPY_REMARKS.sub("", _LINGPY_BLOCKS.sub(lambda block: "\n" * block[0].count("\n"), text[start:]))
    # LingPy quotes nothing, and its forms may start with the stress mark ".
    is_regular = len({line.count("\t") for line in table.split("\n") if line}) == 1
    return "\n" * text.count("\n", 0, start) + table, False if is_regular else None
