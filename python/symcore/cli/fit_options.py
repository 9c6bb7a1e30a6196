"""The option that the commands which fit distributions share."""

from typing import Annotated

from typer import Option

MinExpected = Annotated[float, Option(help="For chi-square, classes are merged until each expects this much.")]
