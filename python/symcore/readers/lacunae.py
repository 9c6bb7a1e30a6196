"""Corpora from formats that say themselves where signs are lost."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from symcore.corpus import Corpus
from symcore.metadata import Columns
from symcore.provenance import Provenance
from symcore.readers.editing import broken


def with_lacunae(texts: Sequence[Sequence[str]], lost: str, columns: Columns, ids: Sequence[str | None]) -> Corpus:
    """These texts, with their metadata and ids, broken at the sign `lost`."""
    known = Provenance.of_lengths(columns, np.array(list(map(len, texts)), np.int64), ids)
    return broken(replace(Corpus.from_texts(texts), provenance=known), {lost})
