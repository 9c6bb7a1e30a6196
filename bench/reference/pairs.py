"""The pair test in NumPy. It keeps every twin's pairs, which spares it drawing them again."""

from collections.abc import Iterable
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from bench.reference.estimators import starts, tally
from bench.reference.order import Ints
from symcore import Corpus


def pairs(corpus: Corpus, twins: Iterable[Ints], lag: int = 1) -> dict[str, NDArray[np.generic]]:
    places, types = starts(corpus, lag), corpus.types
    tallies = []
    for signs in chain([corpus.signs], twins):
        signs = signs.astype(np.int64, copy=False)
        tallies.append(tally((signs[:-lag] * types + signs[lag:])[places], types**2))
    tested = np.unique(np.concatenate([keys[counts >= 3] for keys, counts in tallies]))
    columns = np.full(types**2, len(tested), np.int32)
    columns[tested] = np.arange(len(tested))
    table = np.zeros((len(tallies), len(tested) + 1))
    for row, (keys, counts) in zip(table, tallies, strict=True):
        row[columns[keys]] = counts
    table = table[:, :-1]
    count, mean = table[0].copy(), table.mean(0)
    figures = {"count": count, "null_mean": table[1:].mean(0), "null_sd": table[1:].std(0, ddof=1)}
    table -= mean
    variance = np.einsum("ij,ij->j", table, table) / len(table)
    table /= np.sqrt(variance + 1)
    maxima = np.maximum(table.max(1), -table.min(1))
    p_value = 1 - np.searchsorted(np.sort(maxima), abs(table[0]) - 1e-9) / len(table)
    return {"first": tested // types, "second": tested % types, **figures, "score": table[0], "p_value": p_value}
