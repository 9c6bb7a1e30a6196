"""Corpora from formats that say themselves where signs are lost."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from symcore.corpus import Corpus
from symcore.metadata import Columns
from symcore.provenance import Provenance


def with_lacunae(texts: Sequence[Sequence[str]], lost: str, columns: Columns, ids: Sequence[str | None]) -> Corpus:
    """These texts, with their metadata and ids, broken at the sign `lost`."""
    known = Provenance.of_lengths(columns, np.array(list(map(len, texts)), np.int64), ids)
    return broken_at(replace(Corpus.from_texts(texts), provenance=known), lost)


def broken_at(corpus: Corpus, lost: str) -> Corpus:
    """Break unbroken texts at this sign."""
    if lost not in corpus.labels:
        return corpus
    known, is_lost, lengths = corpus.known.broken(corpus.offsets, corpus.signs, {corpus.labels.index(lost): lost})
    durations = None if corpus.durations is None else corpus.durations[~is_lost]
    return replace(corpus.rearranged(corpus.signs[~is_lost], lengths), durations=durations, provenance=known)


def mended(corpus: Corpus) -> Corpus:
    """The whole texts, in which the other signs keep their durations and the lost ones have none."""
    whole = corpus.whole_texts()
    if corpus.durations is None:
        return whole
    is_lost = np.array([label in corpus.known.lost_labels for label in whole.labels], np.bool_)[whole.signs]
    durations = np.zeros(whole.tokens)
    durations[~is_lost] = corpus.durations
    return replace(whole, durations=durations)
