from typing import Annotated

from typer import Option

import symcore
from symcore.cli.options import Keywords, OptionsOf
from symcore.cli.output import Output
from symcore.cli.reading import Files, Reading, read_corpus
from symcore.statistics.registry import STATISTICS

_HELP = f"{', '.join(STATISTICS)}; with any options as in entropy:context=2. Repeatable.  [default: entropy]"


def measure(
    files: Files,
    *,
    statistic: Annotated[list[str] | None, Option(metavar="NAME", help=_HELP)] = None,
    options: Annotated[Keywords, OptionsOf("measure")],
    reading: Reading,
    output: Output,
) -> None:
    """Test any statistics against twins, under any null."""
    with output.working(files):
        result = symcore.measure(read_corpus(files, **reading), *statistic or (), **options)
    output.deliver(result)
