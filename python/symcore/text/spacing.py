"""Scripts that put no spaces between words. Read as words, their texts fall into whole clauses."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

_CLAUSE = r"[\p{Han}\p{Hiragana}\p{Katakana}]{6}|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{20}"
_FIRST_SUCH_SCRIPT = "\u0e00"
_MOST_CLAUSES = 0.2


def are_clauses(words: Sequence[Hashable]) -> NDArray[np.bool_]:
    """Whether each is in such a script, and too long for one word of it."""
    spelled = list(map(str, words))
    if max("".join(word for word in spelled if not word.isascii()), default="") < _FIRST_SUCH_SCRIPT:
        return np.zeros(len(spelled), np.bool_)
    import polars as pl

    return pl.Series(spelled, dtype=pl.String).str.contains(_CLAUSE).to_numpy()


def lacks_spaces(text: NDArray[np.uint32], clauses: NDArray[np.bool_]) -> bool:
    """Whether many of a text's words, which are indices into `clauses`, are no words."""
    return bool(np.count_nonzero(clauses[text]) > _MOST_CLAUSES * len(text))
