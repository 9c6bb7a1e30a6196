"""The options that say how to read a corpus, and the note on what was read."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

import symcore
from symcore.cli.output import note

if TYPE_CHECKING:
    from symcore.corpus import Corpus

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
class Reading:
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
    header: Annotated[bool, Option(show_default=False, help="Without a row of names, the columns are 1, 2, 3...")] = (
        True
    )
    delimiter: Annotated[str | None, Option(metavar="CHAR", help="What divides CSV cells, if unclear.")] = None
    quotes: Annotated[bool | None, Option(help='Whether " encloses CSV cells or is a sign, if unclear.')] = None
    sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")] = None
    tier: Annotated[str | None, Option(metavar="NAME", help="The tier of a TextGrid.")] = None
    loci: Annotated[str | None, Option(metavar="LETTERS", help="IVTFF locus types, of PLCR.  [default: P]")] = None
    transcriber: Annotated[str | None, Option(metavar="LETTER", help="Whose lines of an IVTFF file to read.")] = None
    encoding: Encoding = None
    input_format: Annotated[
        str | None,
        Option(
            metavar="FORMAT",
            help="If name and content do not show it: text, csv, tsv, excel, parquet, json, fasta, conllu, ivtff, "
            "raven, audacity or textgrid.",
        ),
    ] = None

    def corpus(self, paths: Path | Iterable[Path]) -> "Corpus":
        """Read all the paths as one corpus, and say on standard error what was read."""
        corpus = symcore.read(paths, **asdict(self))
        sizes = [(corpus.texts, "text"), (corpus.tokens, "sign"), (corpus.types, "type")]
        counts = ", ".join(f"{number:,} {noun}{'s' * (number != 1)}" for number, noun in sizes)
        commonest = ", ".join(f"{_shortened(str(sign))} ({count:,})" for sign, count in corpus.commonest(_COMMONEST))
        note(f"Read {corpus.name} ({corpus.origin}): {counts}. Commonest: {commonest}")
        return corpus


def _shortened(sign: str) -> str:
    return sign if len(sign) <= _LONGEST_SHOWN else sign[:_LONGEST_SHOWN] + "…"
