"""Plot colours and file types, which can be named without loading Matplotlib."""

from pathlib import Path

from symcore.errors import InputError

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, BLACK = COLOURS = (
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#E69F00",
    "#CC79A7",
    "#56B4E9",
    "#000000",
)
MARKERS = ("o", "s", "^", "D", "v", "P", "X")

OBSERVED = BLUE
SHUFFLED = "#8C8C8C"
MODEL = VERMILION


def plot_format(path: Path) -> str:
    kind = path.suffix.lower().removeprefix(".")
    if kind not in {"png", "svg", "pdf"}:
        raise InputError(f"{path}: a plot's name must end in .png, .svg or .pdf")
    return kind
