from typing import Annotated

import symcore
from symcore.cli.options import Keywords, OptionsOf
from symcore.cli.output import Output
from symcore.cli.reading import Files, Reading, read_corpus


def restore(files: Files, options: Annotated[Keywords, OptionsOf("restore")], reading: Reading, output: Output) -> None:
    """Suggest the signs that gaps have lost."""
    with output.working(files):
        result = symcore.restore(read_corpus(files, **reading), **options)
    output.deliver(result)
