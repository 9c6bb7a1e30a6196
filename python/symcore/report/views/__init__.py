"""How each method's result is presented: one module a method, named by `Result.method`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, cast

from symcore.report.blocks import Block, Note
from symcore.result import Result

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure


class View(Protocol):
    """What a module of this package defines. It imports Matplotlib only inside `draw`."""

    def blocks(self, result: Any) -> list[Block]:
        """What a person reads, in 80 columns."""

    def table(self, result: Any) -> "pl.DataFrame":
        """The main table, for CSV."""

    def draw(self, result: Any, figure: "Figure") -> None:
        """Size the empty figure and draw the main plot on it."""


def view_of(result: Result) -> View:
    return cast(View, import_module(f"{__name__}.{result.method}"))


def document(result: Result) -> list[Block]:
    """The view's blocks, then the notes and the conventions that close every result."""
    settings = {**result.conventions, "seed": result.seed}
    stated = [f"{name} {_setting(value)}" for name, value in settings.items() if value is not None]
    notes = [*result.notes, "; ".join([f"symcore {result.version}", *stated])]
    return [*view_of(result).blocks(result), *map(Note, notes)]


def _setting(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
