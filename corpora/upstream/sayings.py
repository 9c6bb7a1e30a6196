"""Collections of sayings from Debian's fortune files, a saying a text."""

import re
from collections.abc import Iterator
from pathlib import Path


def goethe(package: Path) -> Iterator[str]:
    for saying, signature in _signed(package / "usr/share/games/fortunes/de/zitate"):
        if "Goethe, Maximen und Reflexionen" in signature:
            yield saying


def analects(package: Path) -> Iterator[str]:
    """The Han characters of the Analects, without Zhu Xi's two prefaces."""
    for saying, signature in _signed(package / "usr/share/games/fortunes/chinese"):
        if "《论语》" in signature and not re.search("序说|孟子法", signature):
            yield re.sub("[^\u4e00-\u9fff]", "", saying)


def _signed(file: Path) -> Iterator[tuple[str, str]]:
    for entry in file.read_text("utf-8").split("\n%\n"):
        saying, _, signature = entry.rstrip().rpartition("\n")
        yield saying, signature
