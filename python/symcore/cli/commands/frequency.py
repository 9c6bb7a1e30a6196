from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

import symcore
from symcore.cli.options import MinExpected, Permutations, Seed, Threads
from symcore.cli.output import Output
from symcore.cli.reading import Reading, note_read
from symcore.errors import InputError
from symcore.report.blocks import counted

_PROSE = Reading(signs="words", texts="file")


def frequency(
    files: Annotated[
        list[Path] | None,
        Argument(metavar="[FILE]...", help="Files or folders, read as one text.  [default: a generated example]"),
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
    """Compare word frequencies with what chance predicts."""
    from symcore.examples.frequency import example

    is_example = not (files or counts or figures)
    with output.working(files):
        data: Any = example() if is_example else None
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
    output.deliver(result, table=table, example="made-up words that come in bursts" if is_example else None)


def _text(files: list[Path], reading: Reading) -> "symcore.Corpus":
    from symcore.readers.lookups import refuse_counts

    if replace(reading, encoding=None) == _PROSE:
        refuse_counts(files[0], encoding=reading.encoding)
    return reading.corpus(files)


def _counts(files: list[Path] | None, reading: Reading) -> dict[str, int] | list[int]:
    from symcore.readers.lookups import read_counts
    from symcore.readers.source import name_of

    if not files:
        raise InputError("--counts needs a file of counts")
    if reading != replace(_PROSE, column=reading.column, **reading.table_options):
        raise InputError("with --counts, the options for reading are --column, --encoding and those of a table's cells")
    counts, origin = read_counts(files, column=reading.column, **reading.table_options)
    note_read(name_of(files), origin, counted(len(counts), "count"))
    return counts
