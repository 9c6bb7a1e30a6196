from typing import Annotated

import symcore
from symcore.cli.options import Keywords, OptionsOf
from symcore.cli.output import Output


def dice(options: Annotated[Keywords, OptionsOf("dice")], output: Output) -> None:
    """Run the Lee-Jonathan-Ziman rule for writing on dice rolls."""
    with output.working():
        result = symcore.dice(**options)
    output.deliver(result)
