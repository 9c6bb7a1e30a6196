"""The options that say how to read a corpus or a table, and the note on what was read."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

import symcore
from symcore.cli.output import note
from symcore.report.blocks import counted

if TYPE_CHECKING:
    import polars as pl

    from symcore.corpus import Corpus
    from symcore.text.documents import Documents
    from symcore.text.tokenise import Texts

Encoding = Annotated[
    str | None, Option(metavar="NAME", help="For text that is not UTF-8, marked UTF-16 or Windows-1252.")
]
Signs = Annotated[
    Literal["tokens", "words", "letters"],
    Option(help="Split at white space, into lower-case words, or into their letters."),
]

_COMMONEST = 5
_LONGEST_SHOWN = 20


@dataclass(frozen=True)
class TableReading:
    """The options of `symcore.read_table`."""

    header: Annotated[bool, Option(show_default=False, help="Without a row of names, the columns are 1, 2, 3...")] = (
        True
    )
    delimiter: Annotated[str | None, Option(metavar="CHAR", help="What divides CSV cells, if unclear.")] = None
    quotes: Annotated[bool | None, Option(help='Whether " encloses CSV cells or is a sign, if unclear.')] = None
    sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")] = None
    encoding: Encoding = None

    @property
    def table_options(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(TableReading)}

    def table(self, path: Path) -> "pl.DataFrame":
        """Read a table, and say on standard error what was read."""
        from symcore.readers.documents import table_with_origin
        from symcore.readers.source import stem

        frame, origin = table_with_origin(path, **self.table_options)
        note_read(stem(path), origin, counted(frame.height, "row"), counted(frame.width, "column"))
        return frame


@dataclass(frozen=True)
class _SignReading:
    signs: Signs = "tokens"
    texts: Annotated[
        Literal["line", "paragraph", "file"], Option(help="What one text is; rows and records count as lines.")
    ] = "line"
    separator: Annotated[str | None, Option(metavar="TEXT", help="What stands between signs, as in A-B-C.")] = None
    gap: Annotated[
        list[str] | None, Option(metavar="SIGN", help="Marks a lost sign: break the text there. Repeatable.")
    ] = None
    drop: Annotated[list[str] | None, Option(metavar="SIGN", help="Leave this sign out. Repeatable.")] = None
    reverse: Annotated[bool, Option("--reverse", help="Read each text from its end.")] = False
    column: Annotated[
        str | None, Option(metavar="NAME", help="The column with a text per cell; in CoNLL-U form, lemma or upos.")
    ] = None
    text_column: Annotated[
        str | None, Option(metavar="NAME", help="With a sign per row of --column: the column that names its text.")
    ] = None
    sort_by: Annotated[str | None, Option(metavar="NAME", help="The column of positions or start times.")] = None
    end_column: Annotated[str | None, Option(metavar="NAME", help="The column of end times, for --max-pause.")] = None
    across: Annotated[
        str | None, Option(metavar="FIRST:[LAST]", help="The columns in which each row is a text, a sign per cell.")
    ] = None
    max_pause: Annotated[float | None, Option(metavar="SECONDS", help="Start a new text after a longer pause.")] = None
    tier: Annotated[str | None, Option(metavar="NAME", help="The tier of a TextGrid.")] = None
    loci: Annotated[str | None, Option(metavar="LETTERS", help="IVTFF locus types, of PLCR.  [default: P]")] = None
    transcriber: Annotated[str | None, Option(metavar="LETTER", help="Whose lines of an IVTFF file to read.")] = None
    input_format: Annotated[
        str | None,
        Option(
            metavar="FORMAT",
            help="If name and content do not show it: text, csv, tsv, excel, parquet, json, fasta, conllu, ivtff, "
            "raven, audacity or textgrid.",
        ),
    ] = None


@dataclass(frozen=True)
class Reading(TableReading, _SignReading):
    """The options of `symcore.read`. Help lists those of the last base class first."""

    def corpus(self, paths: Path | Iterable[Path]) -> "Corpus":
        """Read all the paths as one corpus, and say on standard error what was read."""
        corpus = symcore.read(paths, **asdict(self))
        sizes = counted(corpus.texts, "text"), counted(corpus.tokens, "sign"), counted(corpus.types, "type")
        commonest = ", ".join(f"{_shortened(str(sign))} ({count:,})" for sign, count in corpus.commonest(_COMMONEST))
        note_read(corpus.name, corpus.origin, *sizes, then=f" Commonest: {commonest}")
        return corpus


def documents(paths: Path | Iterable[Path], *, texts: "Texts" = "file", encoding: str | None) -> "Documents":
    """Read documents of plain text, and say on standard error what was read."""
    read = symcore.read_documents(paths, texts=texts, encoding=encoding)
    note_read(
        read.name, read.origin, counted(len(read), "document"), counted(sum(map(len, read.values())), "character")
    )
    return read


def note_read(name: str, origin: str, *sizes: str, then: str = "") -> None:
    note(f"Read {name} ({origin}): {', '.join(sizes)}.{then}")


def _shortened(sign: str) -> str:
    return sign if len(sign) <= _LONGEST_SHOWN else sign[:_LONGEST_SHOWN] + "…"
