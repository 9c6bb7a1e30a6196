"""The options of the commands that set a corpus beside its twins."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from symcore.errors import InputError
from symcore.sequence import choices


def _page_name(path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in {".html", ".htm"}:
        raise InputError(f"{path}: a report is a web page, so its name must end in .html")
    return path


Null = Annotated[
    choices.Null,
    Option(
        help="What twins keep: the corpus's sign counts, each text's own signs (within), "
        "the signs at each position, or each text's pairs."
    ),
]
Boundaries = Annotated[choices.Boundaries, Option(help="Whether each text gets a start and an end marker.")]
Budget = Annotated[str, Option(metavar="N|full", help="Keep only the first N signs.")]
Report = Annotated[
    Path | None, Option(metavar="FILE.html", callback=_page_name, help="Write the whole argument as one web page.")
]
Unique = Annotated[bool, Option("--unique", help="Count each distinct text once.")]


def parsed_budget(text: str) -> int | Literal["full"]:
    try:
        return "full" if text.lower() == "full" else int(text)
    except ValueError:
        raise InputError(f"--budget takes a whole number of signs or 'full', not {text!r}") from None
