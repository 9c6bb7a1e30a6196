"""Splitting and numbering signs in Python, with every loop over signs inside C."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")

# These leave out Unicode normalisation and combining marks, which only flatters them.
SPLITTERS: dict[str, Callable[[str], Sequence[str]]] = {
    "tokens": str.split,
    "words": lambda line: _WORD.findall(line.lower()),
    "letters": lambda line: "".join(_WORD.findall(line.lower())),
}


def numbered(texts: Iterable[Sequence[str]]) -> tuple[NDArray[np.uint32], list[int], list[str]]:
    """Sign numbers by first appearance, text lengths and labels."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    lengths: list[int] = []

    def measured(text: Sequence[str]) -> Sequence[str]:
        lengths.append(len(text))
        return text

    signs = chain.from_iterable(map(measured, texts))
    return np.fromiter(map(numbers.__getitem__, signs), np.uint32), lengths, list(numbers)
