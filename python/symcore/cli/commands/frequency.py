from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

import symcore
from symcore.cli.options import MinExpected, Permutations, Seed, Threads
from symcore.cli.output import Output, note
from symcore.cli.reading import Reading
from symcore.errors import InputError

_PROSE = Reading(signs="words", texts="file")


def frequency(
    files: Annotated[
        list[Path] | None, Argument(help="Files or folders, read as one text. With none, a built-in example.")
    ] = None,
    *,
    counts: Annotated[
        bool, Option("--counts", help="The files list a count for each type, with or without its word.")
    ] = False,
    figures: Annotated[
        tuple[int, int, int] | None,
        Option(metavar="M N K_MAX", help="In place of a file: the tokens, the types and the largest count."),
    ] = None,
    parts: Annotated[
        list[int] | None,
        Option(metavar="N", help="Cut the text into this many parts. Repeatable.  [default: 2, 5, 10, ... 1000]"),
    ] = None,
    table: Annotated[
        Literal["spectrum", "ranks", "growth", "parts", "slopes"], Option(help="Which table to write as CSV.")
    ] = "spectrum",
    min_expected: MinExpected = 1.0,
    permutations: Permutations = 20,
    seed: Seed = 0,
    threads: Threads = None,
    reading: Reading = _PROSE,
    output: Output,
) -> None:
    """Word frequencies, beside what chance predicts for the text and its parts."""
    with output.working(files):
        data: Any = None
        if counts:
            data = _counts(files, reading)
        elif files:
            data = _text(files, reading)
        result = symcore.frequency(
            data,
            figures=figures,
            parts=parts or None,
            permutations=permutations,
            min_expected=min_expected,
            rng=seed,
            threads=threads,
        )
    output.deliver(replace(result, main_table=table))


def _text(files: list[Path], reading: Reading) -> "symcore.Corpus":
    try:
        return reading.corpus(files)
    except InputError as error:
        # Numbers that are refused as words are as likely to be counts as to be signs.
        if "--signs tokens" in str(error):
            raise InputError(f"{error} or, for a list of counts, --counts") from error
        raise


def _counts(files: list[Path] | None, reading: Reading) -> dict[str, int] | list[int]:
    from symcore.readers.lookups import read_counts

    if not files:
        raise InputError("--counts needs a file of counts")
    if reading != replace(_PROSE, column=reading.column, encoding=reading.encoding):
        raise InputError("of the options for reading, only --column and --encoding go with --counts")
    counts = read_counts(files, column=reading.column, encoding=reading.encoding)
    note(f"Read {', '.join(file.name for file in files)}: {len(counts):,} counts")
    return counts
