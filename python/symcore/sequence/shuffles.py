"""Twins of a corpus, for testing a statistic of your own."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from symcore import _core, checks
from symcore.corpus import Corpus
from symcore.errors import InputError
from symcore.sequence.choices import Null

_SIGNS_PER_BATCH = 1 << 20
_MOST_SIGNS_PER_BATCH = 1 << 26
_MOST_TWINS_PER_BATCH = 4096


def shuffles(
    corpus: Corpus,
    *,
    permutations: int = 10_000,
    null: Null = "corpus",
    rng: checks.Rng = 0,
    threads: int | None = None,
) -> Iterator[Corpus]:
    """Shuffled twins of `corpus`, drawn as they are needed.

    A twin is the corpus that reading its texts would give. It has the same labels, text lengths and name, but like
    every corpus it numbers its signs by first appearance: compare signs across twins by label, or use
    `shuffled_signs`, which keeps the numbers of `corpus`.

    Args:
        corpus: The texts to shuffle.
        permutations: How many twins to draw.
        null: What a twin keeps: the corpus's sign counts, each text's own signs ("within"), the signs at each
            "position" among texts of one length, or each text's "pairs" and first sign.
        rng: The seed. A twin depends only on the corpus, the null, the seed and its place in the series.
        threads: How many threads to use; by default one for each core.
    """
    batches, threads = _batches(corpus, permutations, null, rng, threads)
    labels = tuple(corpus.labels)
    return (
        Corpus(core, own_labels, corpus.name, corpus.origin)
        for draws in batches
        for core, own_labels in _core.sequence.twin_corpora(corpus.core, labels, null, draws, threads)
    )


def shuffled_signs(
    corpus: Corpus,
    *,
    permutations: int = 10_000,
    null: Null = "corpus",
    rng: checks.Rng = 0,
    threads: int | None = None,
) -> Iterator[NDArray[np.uint32]]:
    """The twins of `shuffles` as arrays like `corpus.signs`, to which `corpus.labels` and `corpus.offsets` apply.

    Each array may be kept or changed: none is used again.
    """
    batches, threads = _batches(corpus, permutations, null, rng, threads)
    return (signs for draws in batches for signs in _core.sequence.twin_signs(corpus.core, null, draws, threads))


def _batches(
    corpus: Corpus, permutations: int, null: Null, rng: checks.Rng, threads: int | None
) -> tuple[Iterator[tuple[int, int, int]], int]:
    """The draws of each batch, and the number of threads."""
    if not isinstance(corpus, Corpus) or corpus.tokens == 0:
        raise InputError("shuffles takes a Corpus with at least one sign: use symcore.read or Corpus.from_texts")
    checks.choice("null", null, Null)
    permutations, seed, threads = checks.permutations(permutations), checks.seed(rng), checks.threads(threads)
    # Each thread gets a twin of a long corpus, as far as memory allows.
    batch = max(_SIGNS_PER_BATCH // corpus.tokens, min(threads, _MOST_SIGNS_PER_BATCH // corpus.tokens), 1)
    batch = min(batch, _MOST_TWINS_PER_BATCH)
    return ((seed, start, min(start + batch, permutations)) for start in range(0, permutations, batch)), threads
