import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

import symcore
from symcore.cli.options import Keywords, OptionsOf
from symcore.cli.output import Output, note
from symcore.cli.reading import Files, Reading, read_corpus
from symcore.report.blocks import printable


def shuffles(
    files: Files,
    options: Annotated[Keywords, OptionsOf("shuffles", permutations=1)],
    reading: Reading,
    format: Annotated[
        Literal["text", "csv", "fasta"] | None,
        Option(help="How to write them.  [default: what the name of --output ends in; FASTA for FASTA; else text]"),
    ] = None,
    output: Annotated[Path | None, Option(help="Write the twins to this file, not to standard output.")] = None,
) -> None:
    """Write shuffled twins of a corpus, for other programs."""
    from symcore.readers.formats import FORMATS
    from symcore.report.twin_files import Spelling, written
    from symcore.resampling.job import Job
    from symcore.resampling.settings import Settings

    target = Output(output=output)
    with target.working(files):
        corpus = read_corpus(files, **reading)
        suffix = output.suffix.lower() if output else ""
        is_fasta = suffix in FORMATS["fasta"].suffixes.split() if suffix else FORMATS["fasta"].title in corpus.origin
        form = format or ("fasta" if is_fasta else "csv" if suffix == ".csv" else "text")
        twins, spelling = symcore.shuffles(corpus, **options), Spelling(corpus, form)
        settings = Settings.of({"rng": 0, **options})
        moved = Job.of(measured := settings.whole(corpus), settings).moved()
        note(f"A twin differs from the corpus at {moved:.0%} of its places.")
        for sentence in *settings.notes(measured, moved), *spelling.notes:
            note(sentence)
        parts = written(twins, form, spelling, several=options["permutations"] > 1)
        if not output and sys.stdout.isatty():
            parts = ("\n".join(map(printable, part.split("\n"))) for part in parts)
        target.write(parts)
