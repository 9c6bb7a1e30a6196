"""A document's signature: the 18 features that describe its structure."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from symcore.text.outline import Block

_SERIES = (
    "words_per_sentence",
    "words_per_paragraph",
    "sentences_per_paragraph",
    "paragraphs_per_section",
    "words_per_heading",
)
FEATURES = (
    "sections",
    "paragraphs",
    "sentences",
    *(f"{series}_{summary}" for series in _SERIES for summary in ("mean", "sd", "entropy")),
)
# A feature that varies less than this is constant but for rounding.
_CONSTANT = 1e-12


def signatures(documents: Sequence[Sequence[Block]]) -> NDArray[np.float64]:
    """A row of `FEATURES` for each document."""
    count = len(documents)
    blocks = [block for document in documents for block in document]
    owner = np.repeat(np.arange(count), list(map(len, documents)))
    is_paragraph = np.array([kind == "paragraph" for kind, _ in blocks], bool)
    sentence_counts = np.array([len(sentences) for _, sentences in blocks], np.int64)
    sentence_words = np.array([words for _, sentences in blocks for words in sentences], np.int64)
    block_of = np.repeat(np.arange(len(blocks)), sentence_counts)
    block_words = np.bincount(block_of, sentence_words, len(blocks)).astype(np.int64)
    opens_section = ~is_paragraph | (np.diff(owner, prepend=-1) != 0)
    section_paragraphs = np.bincount(opens_section.cumsum() - 1, is_paragraph).astype(np.int64)
    in_paragraph = is_paragraph[block_of]
    sections, paragraphs, sentences = owner[opens_section], owner[is_paragraph], owner[block_of][in_paragraph]
    return np.column_stack(
        [
            *(np.bincount(owners, minlength=count) for owners in (sections, paragraphs, sentences)),
            *_summaries(sentence_words[in_paragraph], sentences, count),
            *_summaries(block_words[is_paragraph], paragraphs, count),
            *_summaries(sentence_counts[is_paragraph], paragraphs, count),
            *_summaries(section_paragraphs, sections, count),
            *_summaries(block_words[~is_paragraph], owner[~is_paragraph], count),
        ]
    ).astype(np.float64)


def scaled(signatures: NDArray[np.float64]) -> NDArray[np.float64]:
    """ln(1 + x) of each feature as a z-score over the documents, and 0 for a constant one."""
    logs = np.log1p(signatures)
    varies = np.ptp(logs, axis=0) > _CONSTANT
    return np.asarray((logs - logs.mean(axis=0)) / np.where(varies, logs.std(axis=0), np.inf))


def _summaries(values: NDArray[np.int64], owners: NDArray[np.int64], count: int) -> list[NDArray[np.number]]:
    """Each document's mean, population standard deviation and entropy in bits; zeros if it has no value."""
    sizes = np.bincount(owners, minlength=count).clip(1)
    means = np.bincount(owners, values, count) / sizes
    variances = np.bincount(owners, (values - means[owners]) ** 2, count) / sizes
    distinct, repeats = np.unique(values * count + owners, return_counts=True)
    shares = repeats / sizes[distinct % count]
    return [means, np.sqrt(variances), np.bincount(distinct % count, shares * np.log2(1 / shares), count)]
