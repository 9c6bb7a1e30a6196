"""What a view of a result provides, and how to find it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, cast

from symcore.concurrency import importing
from symcore.errors import InputError
from symcore.report.blocks import Block, Note
from symcore.result import Result

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.figure import Figure


class View(Protocol):
    """What a module of `symcore.report.views` defines. It imports Matplotlib only inside `draw`."""

    def blocks(self, result: Any) -> list[Block]:
        """What a person reads, in 80 columns."""

    def table(self, result: Any) -> "pl.DataFrame":
        """The main table, for CSV."""

    def draw(self, result: Any, figure: "Figure") -> None:
        """Size the empty figure and draw the main plot on it."""


def view_of(result: Result) -> View:
    with importing():
        return cast(View, import_module(f"symcore.report.views.{result.method}"))


def table_of(result: Result, name: str | None = None) -> "pl.DataFrame":
    """The result's main table, or its attribute `name`."""
    frame: pl.DataFrame | None = getattr(result, name) if name else view_of(result).table(result)
    if frame is None:
        raise InputError(f"this input gives no table of {name}; it needs a longer text")
    return frame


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
