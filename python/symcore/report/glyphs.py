"""Signs that Matplotlib's own font lacks."""

import unicodedata
from contextlib import suppress

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

# Code points are long, so a label shows only its first few.
_MOST_SPELLED = 2


def cover_missing_glyphs(figure: Figure) -> None:
    """Draw each such sign in an installed font that has it, or else as its code point, not as an empty box."""
    axis_labels = {axis: axis.get_ticklabels() for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)}
    texts = figure.findobj(Text)
    default = font_manager.findfont(font_manager.FontProperties())
    missing = _lacking(default, {char for text in texts for char in text.get_text()} - {"\n"})
    if not missing:
        return
    # Private-use characters differ from font to font, so no installed font can be trusted to show the user's sign.
    private = {char for char in missing if unicodedata.category(char) == "Co"}
    families, missing = _families_for(missing - private)
    missing |= private

    # Matplotlib regenerates tick labels at each draw, so set them on the axis.
    for axis, labels in axis_labels.items():
        if any(missing.intersection(tick.get_text()) for tick in labels):
            axis.set_ticks(axis.get_ticklocs(), [_spelled(tick.get_text(), missing) for tick in labels])
    for text in texts:
        text.set_text(_spelled(text.get_text(), missing))
        text.set_fontfamily([*text.get_fontfamily(), *families])


def _lacking(font_file: str, chars: set[str]) -> set[str]:
    font = font_manager.get_font(font_file)
    return {char for char in chars if not font.get_char_index(ord(char))}


def _families_for(chars: set[str]) -> tuple[list[str], set[str]]:
    """Installed families that have some of `chars`, and the characters that none has."""
    families = []
    for entry in sorted(font_manager.fontManager.ttflist, key=lambda entry: ("Sans" not in entry.name, entry.name)):
        if chars and entry.style == "normal" and entry.weight == 400 and not entry.name.startswith("Last Resort"):
            # Matplotlib's cached list may name fonts that have since been removed.
            with suppress(OSError, RuntimeError):
                if (left := _lacking(entry.fname, chars)) != chars:
                    families.append(entry.name)
                    chars = left
    return families, chars


def _spelled(text: str, missing: set[str]) -> str:
    parts, run = [], 0
    for char in text:
        run = run + 1 if char in missing else 0
        if run <= _MOST_SPELLED + 1:
            parts.append(char if not run else f"⟨{ord(char):X}⟩" if run <= _MOST_SPELLED else "…")
    return "".join(parts)
