from pathlib import Path
from typing import Annotated

from typer import Option

import symcore
from symcore.cli.options import Keywords, OptionsOf
from symcore.cli.output import Output, note, refuse_groups
from symcore.cli.reading import Files, Reading, read_corpus


def split(
    files: Files,
    options: Annotated[Keywords, OptionsOf("split")],
    reading: Reading,
    output: Output,
    chunks: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write the texts to this file, a line each, with spaces between chunks."),
    ] = None,
) -> None:
    """Cut texts into chunks, and test their fit to Zipf's law against twins."""
    from symcore.report.twin_files import Spelling

    if chunks:
        refuse_groups(options, "--chunks writes one corpus")
    with output.working(files, chunks):
        result = symcore.split(read_corpus(files, **reading), **options)
    output.deliver(result)
    if chunks:
        spelling = Spelling(result.corpus, "text")
        Output(output=chunks).write(spelling.lines(result.corpus.whole_texts()))
        for sentence in spelling.notes:
            note(sentence.replace("twins", "chunks"))
