from typing import Annotated

import symcore
from symcore.cli.options import Keywords, OptionsOf
from symcore.cli.output import Output
from symcore.cli.reading import Files, Reading, read_corpus


def phrases(files: Files, options: Annotated[Keywords, OptionsOf("phrases")], reading: Reading, output: Output) -> None:
    """Find phrases that recur more than their pairs explain, or list n-grams."""
    with output.working(files):
        result = symcore.phrases(read_corpus(files, **reading), **options)
    output.deliver(result)
