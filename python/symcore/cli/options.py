"""Single options that mean the same in every command."""

from typing import Annotated

from typer import Option

Seed = Annotated[int, Option(help="The same seed gives the same numbers.")]
Threads = Annotated[int | None, Option(help="Threads to use; the numbers do not depend on it.  [default: all cores]")]
MinExpected = Annotated[float, Option(help="For chi-square, classes are merged until each expects this much.")]
Permutations = Annotated[int, Option(help="How many shuffled twins to draw.")]
