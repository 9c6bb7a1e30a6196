from typing import Annotated

import symcore
from symcore.cli.options import Keywords, OptionsOf
from symcore.cli.output import Output
from symcore.cli.reading import Files, Reading, read_corpus


def pairs(files: Files, options: Annotated[Keywords, OptionsOf("pairs")], reading: Reading, output: Output) -> None:
    """Find the pairs that are commoner or rarer than in twins."""
    with output.working(files):
        result = symcore.pairs(read_corpus(files, **reading), **options)
    output.deliver(result)
