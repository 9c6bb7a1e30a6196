"""Changes to a corpus as it is read: joining texts, splitting and dropping signs, breaking at gaps, reversing."""

from collections import Counter
from collections.abc import Hashable, Set
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symcore import _core
from symcore.corpus import Corpus
from symcore.errors import InputError, option
from symcore.metadata import Input
from symcore.provenance import Provenance
from symcore.readers.formats import FORMATS
from symcore.readers.lacunae import mended
from symcore.readers.options import Options
from symcore.text.tokenise import parse_each


def described(corpus: Corpus, *facts: str) -> Corpus:
    return replace(corpus, origin=", ".join(filter(None, facts)))


def check_signs(signs: int) -> None:
    if signs > _core.MAX_SIGNS:
        raise InputError("has more than a billion signs, the most that a corpus holds")


def text_per(unit: str, options: Options) -> str:
    return f"a text per {'file' if options.joins_texts else unit}"


def merged(corpus: Corpus, groups: NDArray[np.integer]) -> Corpus:
    """Join the neighbouring texts of one input that are in one group. They keep the metadata that they share."""
    import polars as pl

    from symcore.columns import text_values

    [part] = corpus.known.metadata.inputs
    is_first = np.r_[True, groups[1:] != groups[:-1]][: len(groups)]
    firsts, own = np.flatnonzero(is_first), part.frame()
    columns = text_values(own[corpus.wholes], np.cumsum(is_first) - 1, firsts) if own.width else {}
    is_whole_file = len(firsts) == 1 and corpus.texts > 1
    ids = None if part.ids is None or is_whole_file else pl.Series(part.ids).gather(corpus.wholes[firsts])
    joined = corpus.rearranged(corpus.signs, np.diff(corpus.offsets[np.r_[firsts, corpus.texts]]))
    known = Provenance.of(Input(columns, len(firsts), ids, part.file))
    return replace(joined, durations=corpus.durations, provenance=known)


def respelled(corpus: Corpus, options: Options) -> Corpus:
    """Each sign split as running text is. A blank sign stays, since it may stand for a lost one."""
    check_findable(options)
    parts, part_counts = parse_each(map(str, corpus.labels), signs=options.signs, separator=options.separator)
    starts = np.cumsum(part_counts) - part_counts
    if "" in corpus.labels:
        blank = corpus.labels.index("")
        starts[blank], part_counts[blank] = parts.tokens, 1
    widths = part_counts[corpus.signs]
    ends = np.concatenate([[0], np.cumsum(widths)])
    check_signs(ends[-1])
    positions = np.repeat(starts[corpus.signs] - ends[:-1], widths) + np.arange(ends[-1])
    codes = np.append(parts.signs, parts.types)[positions]
    lengths = np.diff(ends[corpus.offsets])
    return replace(
        Corpus.from_numbers(codes, lengths, [*parts.labels, ""]),
        durations=None if corpus.durations is None or (widths > 1).any() else corpus.durations[widths == 1],
        provenance=corpus.known.take(np.flatnonzero(lengths)),
    )


def edited(corpus: Corpus, options: Options, removed: Counter[str]) -> Corpus:
    """One input after `texts="file"`, `reverse`, `drop` and `gap`. Adds to `removed` how often it had each sign."""
    joins = options.joins_texts and corpus.known.metadata.height > 1
    if not (joins or options.reverse or options.drops or options.gaps):
        return corpus
    # The gaps that a format has of its own are put back, so that each edit sees whole texts, and broken again last.
    gaps = set(corpus.known.lost_labels)
    corpus = mended(corpus) if gaps else corpus
    if joins:
        corpus = merged(corpus, np.zeros(corpus.texts, np.int8))
    if options.reverse:
        lengths = corpus.lengths
        places = np.repeat(2 * corpus.offsets[1:] - lengths.astype(np.uint32) - 1, lengths)
        places -= np.arange(corpus.tokens, dtype=np.uint32)
        corpus = _with_signs(corpus, places, lengths, corpus.known)
    spellings = {sign: _spelling(sign, corpus, options) for sign in options.drops + options.gaps}
    for sign, label in spellings.items():
        removed[sign] += int(corpus.counts[corpus.labels.index(label)]) if label in corpus.labels else 0
    if drops := _numbers({spellings[sign] for sign in options.drops}, corpus):
        is_dropped = np.isin(corpus.signs, list(drops), kind="sort")
        lengths = np.diff(corpus.offsets - np.searchsorted(np.flatnonzero(is_dropped), corpus.offsets))
        corpus = _with_signs(corpus, ~is_dropped, lengths, corpus.known.take(np.flatnonzero(lengths)))
    if numbers := _numbers(gaps | {spellings[sign] for sign in options.gaps}, corpus):
        known, is_lost, lengths = corpus.known.broken(corpus.offsets, corpus.signs, numbers)
        corpus = _with_signs(corpus, ~is_lost, lengths, known)
    return corpus


def _numbers(labels: Set[Hashable], corpus: Corpus) -> dict[int, Hashable]:
    return {number: label for number, label in enumerate(corpus.labels) if label in labels} if labels else {}


def _with_signs(corpus: Corpus, places: NDArray[Any], lengths: NDArray[np.int64], known: Provenance) -> Corpus:
    durations = None if corpus.durations is None else corpus.durations[places]
    return replace(corpus.rearranged(corpus.signs[places], lengths), durations=durations, provenance=known)


def _spelling(sign: str, corpus: Corpus, options: Options) -> str:
    """The label that the user means. FASTA is in upper case, and words and letters in lower, however it is typed."""
    if corpus.origin.startswith(FORMATS["fasta"].title):
        return sign.upper()
    return sign if sign in corpus.labels or options.signs == "tokens" else sign.lower().replace("’", "'")


def check_findable(options: Options) -> None:
    """Refuse a gap that splitting into words would throw away unseen, joining the signs on both sides of it."""
    if options.signs == "tokens" or options.separator is not None:
        return
    for sign in filter(None, options.gaps):
        found = parse_each([sign], signs=options.signs)[0]
        if found.tokens != 1 or len(str(found.labels[0])) != len(sign):
            raise InputError(f"the gap {sign!r} cannot be among the {options.signs}; use {option('signs', 'tokens')}")
