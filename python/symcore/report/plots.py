"""The look of every plot, and saving one."""

import io
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib.figure import Figure

from symcore.concurrency import plotting
from symcore.files import write_whole
from symcore.report.blocks import printable
from symcore.report.glyphs import cover_missing_glyphs
from symcore.report.palette import COLOURS, plot_format
from symcore.report.view import view_of
from symcore.result import Result

_STYLE: Any = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "figure.constrained_layout.use": True,
    "font.size": 9,
    "legend.frameon": False,
    "savefig.dpi": 150,
    "svg.fonttype": "none",
    "svg.hashsalt": "symcore",
    "text.usetex": False,
}
_UNDATED = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


class Plot(Figure):
    """A figure that a notebook shows, even if pyplot has not been loaded there."""

    def _repr_png_(self) -> bytes:
        return render(self, "png")


@contextmanager
def styled() -> Iterator[None]:
    with plotting(), mpl.rc_context(_STYLE):
        yield


def label(text: object, longest: int = 40) -> str:
    """A user's sign or name, fit to draw: never read as mathematics, and shortened in the middle."""
    shown = printable(str(text))
    if len(shown) > longest:
        shown = f"{shown[: longest // 2]}…{shown[-(longest - 1) // 2 :]}"
    # A legend would skip a label that starts with an underscore.
    return (" " if shown.startswith("_") else "") + shown.replace("$", r"\$")


def plot(result: Result, path: str | os.PathLike[str] | None) -> Figure:
    with styled():
        figure = Plot()
        view_of(result).draw(result, figure)
    if path is not None:
        write_whole(path, render(figure, plot_format(Path(path))))
    return figure


def render(figure: Figure, kind: str) -> bytes:
    buffer = io.BytesIO()
    with styled(), warnings.catch_warnings():
        # An SVG viewer brings its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        if kind != "svg":
            cover_missing_glyphs(figure)
        figure.savefig(buffer, format=kind, metadata=_UNDATED[kind])
    return buffer.getvalue()
