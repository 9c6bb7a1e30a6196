from typing import Annotated, Literal

from typer import Option

import symcore
from symcore.cli.options import Keywords, OptionsOf
from symcore.cli.output import Output
from symcore.cli.reading import Files, Reading, read_corpus


def signs(
    files: Files,
    options: Annotated[Keywords, OptionsOf("signs")],
    reading: Reading,
    output: Output,
    table: Annotated[
        Literal["positions", "alike"] | None,
        Option(help="Which table to write as CSV.  [default: the signs; with --show, the concordance]"),
    ] = None,
) -> None:
    """Find where each sign stands, and which signs have similar neighbours."""
    with output.working(files):
        result = symcore.signs(read_corpus(files, **reading), **options)
    output.deliver(result, table=table)
