from typing import Annotated

import symcore
from symcore.cli.options import Keywords, OptionsOf
from symcore.cli.output import Output
from symcore.cli.reading import Reading, Systems, read_corpus


def curve(
    files: Systems = None, *, options: Annotated[Keywords, OptionsOf("curve")], reading: Reading, output: Output
) -> None:
    """Draw Rao's entropy curve beside twins and known systems."""
    with output.working(files):
        result = symcore.curve(*(read_corpus(file, **reading) for file in files or ()), **options)
    output.deliver(result)
