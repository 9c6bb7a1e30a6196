from pathlib import Path
from typing import Annotated

from typer import Option

import symcore
from symcore.cli.options import Keywords, OptionsOf
from symcore.cli.output import Output
from symcore.cli.reading import or_example, read_table


def intervals(
    file: Annotated[
        Path | None, or_example("A table with columns like x_lo and x_hi, or cells like [1, 3].", "FILE")
    ] = None,
    *,
    classes: Annotated[
        str | None, Option(metavar="NAME", help="A column of known classes to score the clusters against.")
    ],
    variables: Annotated[str | None, Option(metavar="NAME,NAME,...", help="The intervals to use.  [default: all]")],
    options: Annotated[Keywords, OptionsOf("intervals")],
    reading: Annotated[Keywords, OptionsOf("read_table")],
    output: Output,
) -> None:
    """Cluster rows whose values are intervals."""
    from symcore.examples.intervals import CLASSES, example

    with output.working([file]):
        result = symcore.intervals(
            read_table(file, **reading) if file else example(),
            classes=classes if file else classes or CLASSES,
            variables=None if variables is None else [name.strip() for name in variables.split(",")],
            name=file.name if file else "generated example",
            **options,
        )
    output.deliver(result, example=None if file else "temperature ranges of 36 invented towns")
