from typing import Annotated

import symcore
from symcore.cli.options import Keywords, OptionsOf
from symcore.cli.output import Output
from symcore.cli.reading import Files, Reading, read_corpus


def decay(files: Files, options: Annotated[Keywords, OptionsOf("decay")], reading: Reading, output: Output) -> None:
    """Measure mutual information by distance."""
    with output.working(files):
        result = symcore.decay(read_corpus(files, **reading), **options)
    output.deliver(result)
