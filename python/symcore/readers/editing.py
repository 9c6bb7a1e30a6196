"""Changes to a corpus as it is read: joining and reversing texts; splitting, mapping and dropping signs; gaps."""

from collections import Counter
from collections.abc import Container, Hashable, Mapping, Sequence, Set
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from symcore import _core
from symcore.corpus import Corpus
from symcore.errors import InputError
from symcore.metadata import Input
from symcore.provenance import Provenance
from symcore.readers.formats import FORMATS
from symcore.readers.misreadings import check_findable, check_prose
from symcore.readers.options import Options
from symcore.readers.source import check_memory
from symcore.text.tokenise import parse, parse_each

# Peak bytes, as measured: for each sign, text and type while a string is split, and for each sign while it is edited.
_PER_SIGN, _PER_TEXT, _PER_TYPE, _PER_EDITED_SIGN = 8, 60, 250, 24
_FEW_CHARACTERS = 1 << 17


def described(corpus: Corpus, *facts: str) -> Corpus:
    return replace(corpus, origin=", ".join(filter(None, facts)))


def check_signs(signs: int) -> None:
    if signs > _core.MAX_SIGNS:
        raise InputError("has more than a billion signs, the most that a corpus holds")


def check_room(sample: str, size: int, options: Options) -> None:
    """Refuse `size` characters of text like this sample if their signs would not fit in memory."""
    if size > _FEW_CHARACTERS:
        found = parse(sample, signs=options.signs, texts=options.prose_texts, separator=options.separator)
        # A vocabulary grows with the text only if hardly any sign recurs.
        types = found.types if found.types > 0.95 * found.tokens and not options.takes_characters else 0
        check_memory(size / len(sample) * (_PER_SIGN * found.tokens + _PER_TEXT * found.texts + _PER_TYPE * types))


def signs_named(options: Options) -> str:
    return f"signs between {' or '.join(map(repr, options.separators))}" if options.separators else options.signs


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
    if options.signs == "letters":
        text = " ".join(str(corpus.labels[sign]) for sign in corpus.signs[:: corpus.tokens // 1000 + 1])
        check_prose(text, len(text), options)
    parts, part_counts = parse_each(map(str, corpus.labels), signs=options.signs, separator=options.separator)
    starts = np.cumsum(part_counts) - part_counts
    if "" in corpus.labels:
        blank = corpus.labels.index("")
        starts[blank], part_counts[blank] = parts.tokens, 1
    widths = part_counts[corpus.signs]
    ends = np.concatenate([[0], np.cumsum(widths)])
    check_signs(ends[-1])
    check_memory(_PER_EDITED_SIGN * ends[-1])
    positions = np.repeat(starts[corpus.signs] - ends[:-1], widths) + np.arange(ends[-1])
    codes = np.append(parts.signs, parts.types)[positions]
    lengths = np.diff(ends[corpus.offsets])
    return replace(
        Corpus.from_numbers(codes, lengths, [*parts.labels, ""]),
        durations=None if corpus.durations is None or (widths > 1).any() else corpus.durations[widths == 1],
        provenance=corpus.known.take(np.flatnonzero(lengths)),
    )


def relabelled(corpus: Corpus, labels: Sequence[Hashable]) -> Corpus:
    """Each sign under its new label. Signs with equal labels become one."""
    numbers: dict[Hashable, int] = {}
    codes = np.array([numbers.setdefault(label, len(numbers)) for label in labels], np.uint32)[corpus.signs]
    merged = Corpus.from_numbers(codes, corpus.lengths, list(numbers))
    return replace(corpus, core=merged.core, labels=merged.labels)


def broken(corpus: Corpus, gaps: Set[Hashable]) -> Corpus:
    """Unbroken texts, broken at these signs."""
    if not (numbers := _numbers(gaps, corpus)):
        return corpus
    known, is_lost, lengths = corpus.known.broken(corpus.offsets, corpus.signs, numbers)
    return _with_signs(corpus, ~is_lost, lengths, known)


def without(corpus: Corpus, drops: Set[Hashable]) -> Corpus:
    """Unbroken texts, less these signs."""
    if not (numbers := _numbers(drops, corpus)):
        return corpus
    is_dropped = np.isin(corpus.signs, list(numbers), kind="sort")
    lengths = np.diff(corpus.offsets - np.searchsorted(np.flatnonzero(is_dropped), corpus.offsets))
    return _with_signs(corpus, ~is_dropped, lengths, corpus.known.take(np.flatnonzero(lengths)))


def lowered(word: str) -> str:
    """As the tokeniser spells a word, but in one piece whatever it holds."""
    return word.replace("İ", "i").lower().replace("’", "'")


class Changes:
    """How often the inputs had each sign that was `mapped` to another, and each that was `removed`."""

    def __init__(self) -> None:
        self.mapped: Counter[str] = Counter()
        self.removed: Counter[str] = Counter()


def edited(corpus: Corpus, options: Options, targets: Mapping[str, str], changes: Changes) -> Corpus:
    """One input after `texts="file"`, `reverse`, `map` (whose pairs are `targets`), `drop` and `gap`, in that order."""
    joins = options.joins_texts and corpus.known.metadata.height > 1
    if not (joins or options.reverse or targets or options.drops or options.gaps):
        return corpus
    check_memory(_PER_EDITED_SIGN * corpus.tokens)
    # The gaps that a format has of its own are put back, so that each edit sees whole texts, and broken again last.
    gaps = set(corpus.known.lost_labels)
    corpus = _mended(corpus) if gaps else corpus
    if joins:
        corpus = merged(corpus, np.zeros(corpus.texts, np.int8))
    if options.reverse:
        lengths = corpus.lengths
        places = np.repeat(2 * corpus.offsets[1:] - lengths.astype(np.uint32) - 1, lengths)
        places -= np.arange(corpus.tokens, dtype=np.uint32)
        corpus = _with_signs(corpus, places, lengths, corpus.known)
    if targets:
        corpus = _mapped(corpus, options, targets, changes.mapped)
    spellings = {sign: _spelling(sign, corpus, corpus.labels, options) for sign in options.drops + options.gaps}
    for sign, label in spellings.items():
        changes.removed[sign] += int(corpus.counts[corpus.labels.index(label)]) if label in corpus.labels else 0
    corpus = without(corpus, {spellings[sign] for sign in options.drops})
    return broken(corpus, gaps | {spellings[sign] for sign in options.gaps})


def _mended(corpus: Corpus) -> Corpus:
    """The whole texts, in which the other signs keep their durations and the lost ones have none."""
    whole = corpus.whole_texts()
    if corpus.durations is None:
        return whole
    is_lost = np.array([label in corpus.known.lost_labels for label in whole.labels], np.bool_)[whole.signs]
    durations = np.zeros(whole.tokens)
    durations[~is_lost] = corpus.durations
    return replace(whole, durations=durations)


def _mapped(corpus: Corpus, options: Options, targets: Mapping[str, str], mapped: Counter[str]) -> Corpus:
    counts = dict(zip(map(str, corpus.labels), corpus.counts.tolist(), strict=True))
    spelled: dict[str, str] = {}
    for written, target in targets.items():
        if (sign := _spelling(written, corpus, counts, options)) in counts:
            target = _spelling(target, corpus, counts, options)
            if spelled.setdefault(sign, target) != target:
                raise InputError(f"the map gives {sign!r} two targets, since letter case does not count here; keep one")
    mapped.update({sign: counts[sign] for sign, target in spelled.items() if sign != target})
    return relabelled(corpus, [spelled.get(sign, sign) for sign in counts])


def _numbers(labels: Set[Hashable], corpus: Corpus) -> dict[int, Hashable]:
    return {number: label for number, label in enumerate(corpus.labels) if label in labels} if labels else {}


def _with_signs(corpus: Corpus, places: NDArray[Any], lengths: NDArray[np.int64], known: Provenance) -> Corpus:
    durations = None if corpus.durations is None else corpus.durations[places]
    return replace(corpus.rearranged(corpus.signs[places], lengths), durations=durations, provenance=known)


def _spelling(sign: str, corpus: Corpus, labels: Container[Hashable], options: Options) -> str:
    """The label that the user means. FASTA is in upper case, and words and letters in lower, however it is typed."""
    if corpus.origin.startswith(FORMATS["fasta"].title):
        return sign.upper()
    return lowered(sign) if options.seen.is_lowered and sign not in labels else sign
