"""Changes to a corpus as it is read: joining files, dropping signs, breaking at gaps, reversing."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from symcore import _core
from symcore.corpus import Corpus
from symcore.errors import InputError
from symcore.readers.options import Options
from symcore.text.tokenise import parse_each


def described(corpus: Corpus, *facts: str) -> Corpus:
    return replace(corpus, origin=", ".join(filter(None, facts)))


def check_signs(signs: int) -> None:
    if signs > _core.MAX_SIGNS:
        raise InputError("has more than a billion signs, the most that a corpus holds")


def joined(corpora: Sequence[Corpus]) -> Corpus:
    """The texts of all the corpora, under one numbering."""
    if len(corpora) == 1:
        return corpora[0]
    numbers: dict[Hashable, int] = defaultdict(count().__next__)
    renumberings = [np.array([numbers[label] for label in corpus.labels], np.uint32) for corpus in corpora]
    signs = np.concatenate([new[corpus.signs] for new, corpus in zip(renumberings, corpora, strict=True)])
    return Corpus.from_numbers(signs, np.concatenate([corpus.lengths for corpus in corpora]), list(numbers))


def grouped(corpus: Corpus, options: Options, unit: str) -> Corpus:
    """A file's texts, each of which is a `unit`, or all of them as one."""
    if options.texts == "file":
        corpus, unit = corpus.rearranged(corpus.signs, [corpus.tokens]), "file"
    return described(corpus, corpus.origin, f"a text per {unit}")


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
    return Corpus.from_numbers(codes, np.diff(ends[corpus.offsets]), [*parts.labels, ""])


def without(corpus: Corpus, label: str, *, breaking: bool) -> Corpus:
    """The corpus less this sign. If `breaking`, a text ends where it stood; otherwise its neighbours meet."""
    if label not in corpus.labels:
        return corpus
    removed = corpus.signs == corpus.labels.index(label)
    places = np.flatnonzero(removed)
    cuts = np.sort(np.concatenate([corpus.offsets, places])) if breaking else corpus.offsets.astype(np.int64)
    return corpus.rearranged(corpus.signs[~removed], np.diff(cuts - np.searchsorted(places, cuts)))


def edited(corpus: Corpus, options: Options, *, is_upper_case: bool) -> Corpus:
    """The corpus after `reverse`, `drop` and `gap`, with what each did added to its origin."""
    facts = [corpus.origin]
    if options.reverse:
        lengths = corpus.lengths
        positions = np.repeat(2 * corpus.offsets[1:] - lengths.astype(np.uint32) - 1, lengths)
        positions -= np.arange(corpus.tokens, dtype=np.uint32)
        corpus = corpus.rearranged(corpus.signs[positions], lengths)
        facts.append("reversed")
    for signs, breaking, verb in (options.drop, False, "dropped"), (options.gap, True, "broken at"):
        for sign in signs:
            before = corpus.tokens
            label = sign.upper() if is_upper_case else _spelling(sign, corpus, options)
            corpus = without(corpus, label, breaking=breaking)
            facts.append(f"{verb} {before - corpus.tokens:,} of {sign!r}")
    return described(corpus, *facts)


def _spelling(sign: str, corpus: Corpus, options: Options) -> str:
    """Words and letters are in lower case, so the user's case does not matter there."""
    return sign if sign in corpus.labels or options.signs == "tokens" else sign.lower().replace("’", "'")


def check_findable(options: Options) -> None:
    """Refuse a gap that splitting into words would throw away unseen, joining the signs on both sides of it."""
    if options.signs == "tokens" or options.separator is not None:
        return
    for sign in filter(None, options.gap):
        found = parse_each([sign], signs=options.signs)[0]
        if found.tokens != 1 or len(str(found.labels[0])) != len(sign):
            raise InputError(f"the gap {sign!r} cannot be among the {options.signs}; use --signs tokens")
