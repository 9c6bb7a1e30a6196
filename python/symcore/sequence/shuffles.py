"""The twins themselves."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from symcore import checks
from symcore.corpus import Corpus
from symcore.resampling.job import Job
from symcore.resampling.nulls import NullName
from symcore.resampling.settings import Settings


def shuffles(
    corpus: Corpus,
    *,
    permutations: int = 10_000,
    null: NullName | None = None,
    block: int | None = None,
    strata: str | Iterable[str] | None = None,
    collapse_runs: bool = False,
    rng: checks.Rng = 0,
    threads: int | None = None,
) -> Iterator[Corpus]:
    """Shuffled twins of `corpus`, drawn as they are needed. The options are those of `measure`.

    A twin is the corpus that reading its texts would give. It has the same labels, text lengths, metadata and name, but
    like every corpus it numbers its signs by first appearance: compare signs across twins by label, or use
    `shuffled_signs`, which keeps the numbers of `corpus`.

    Examples:
        >>> [list(twin) for twin in shuffles(Corpus.from_texts(["abac"]), permutations=1, null="pairs")]
        [[['a', 'b', 'a', 'c']]]
    """
    settings = Settings.of(locals())
    return Job.of(settings.whole(corpus), settings).corpora(0, settings.permutations, settings.threads)


def shuffled_signs(
    corpus: Corpus,
    *,
    permutations: int = 10_000,
    null: NullName | None = None,
    block: int | None = None,
    strata: str | Iterable[str] | None = None,
    rng: checks.Rng = 0,
    threads: int | None = None,
) -> Iterator[NDArray[np.uint32]]:
    """The twins of `shuffles` as arrays like `corpus.signs`, to which `corpus.labels` and `corpus.offsets` apply.

    Each array may be kept or changed: none is used again.
    """
    settings = Settings.of(locals())
    return Job.of(settings.whole(corpus), settings).signs(0, settings.permutations, settings.threads)
