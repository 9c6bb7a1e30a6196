from typing import Annotated

import symcore
from symcore.cli.options import Keywords, OptionsOf
from symcore.cli.output import Output
from symcore.cli.reading import Files, Reading, read_corpus


def memory(files: Files, options: Annotated[Keywords, OptionsOf("memory")], reading: Reading, output: Output) -> None:
    """Find how many signs of context matter."""
    with output.working(files):
        result = symcore.memory(read_corpus(files, **reading), **options)
    output.deliver(result)
