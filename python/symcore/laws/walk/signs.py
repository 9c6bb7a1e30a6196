"""What a walk takes as the signs of a string."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from symcore.corpus import Corpus
from symcore.errors import InputError, option
from symcore.text import tokenise

Signs: TypeAlias = Literal["auto", "characters", "tokens", "words", "letters"]

FOLDED = "folded characters"

# The largest share of characters that folding to a-z may drop: enough for digits and letters such as ð, ł and ı.
_MOST_LOST_IN_PROSE = 0.1
_CHARACTERS_PER_STOP = 2000
_WRAPPED = re.compile(r"\s*(?:[^\s,;]{40,}\s*?\n){2}")
_STOP = re.compile(r"[.,!?][\s\"'”’»«]|[。，、،۔।።]")
# A comma or semicolon between numbers that cannot be a decimal mark.
_LIST_OF_NUMBERS = re.compile(r"\d(;|,[ -]|,\d{1,20}[,.]\d|\.\d{1,20},)")


@dataclass(frozen=True)
class SignSequence:
    """The signs to walk over, what they are called, and what a reader must know about them."""

    corpus: Corpus
    unit: str = "signs"
    notes: list[str] = field(default_factory=list)


def signs_of_text(text: str, signs: Signs, *, must_fold: bool, name: str) -> SignSequence:
    """Split a string into signs. Characters are reduced to a-z (folded) if that keeps nearly all of them."""
    if signs not in {"auto", "characters"}:
        return SignSequence(tokenise.parse(text, signs=signs, name=name), signs)
    text = _unwrapped(text)
    lost, digits = _dropped_and_digit_shares(text)
    if must_fold:
        if lost > 0.5:
            raise InputError(
                f"{name}: folding to a-z would drop {lost:.0%} of its letters, digits and symbols; "
                f"leave out {option('coding')}"
            )
    elif signs == "auto" and digits > 0.9 and _LIST_OF_NUMBERS.search(text):
        raise InputError(
            f"{name}: holds lists of numbers; give their {option('separator')}, or pick a table's {option('column')}"
        )
    elif signs == "auto" and ((digits > _MOST_LOST_IN_PROSE and _mostly_numbered(text)) or _lists_signs(text)):
        return SignSequence(tokenise.parse(text, name=name), "tokens")
    elif lost > _MOST_LOST_IN_PROSE:
        return SignSequence(
            _characters(" ".join(unicodedata.normalize("NFC", text.lower()).split()), name), "characters"
        )
    notes = [f"Folding to a-z dropped {lost:.1%} of the letters, digits and symbols."] if lost >= 0.01 else []
    return SignSequence(_characters(tokenise.fold(text), name), FOLDED, notes)


def _unwrapped(text: str) -> str:
    """Join the lines of a sequence that is wrapped at a fixed width. Its line ends would add a false period."""
    if not _WRAPPED.match(text):
        return text
    lines = text.split()
    return "".join(lines) if len(lines[-1]) <= len(lines[0]) and len(set(map(len, lines[:-1]))) == 1 else text


def _lists_signs(text: str) -> bool:
    """Whether the tokens are names of signs: they recur, on several lines, with almost no punctuation."""
    few = len(text) // _CHARACTERS_PER_STOP
    if next(islice(_STOP.finditer(text), few, None), None) or "\n" not in text.strip():
        return False
    tokens = text.split()
    return len(tokens) >= 3 * len(set(tokens))


def _dropped_and_digit_shares(text: str) -> tuple[float, float]:
    """Of the characters that are no space, mark or punctuation: the share that folding drops, and that of digits."""
    counts = np.bincount(_code_points(text))
    total = lost = digits = 0
    for point in np.flatnonzero(counts).tolist():
        category, count = unicodedata.category(chr(point)), int(counts[point])
        if category[0] in "LNS" or category in {"Co", "Cn"}:
            total += count
            lost += count * (not tokenise.fold(chr(point)))
            digits += count * (category == "Nd")
    return (lost / total, digits / total) if total else (1.0, 0.0)


def _mostly_numbered(text: str) -> bool:
    """Whether most tokens are short and hold a digit, as catalogue numbers do."""
    tokens = Counter(text.split())
    numbered = sum(count for token, count in tokens.items() if len(token) <= 30 and re.search(r"\d", token))
    return 2 * numbered > tokens.total() > 1


def _code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "replace"), "<u4")


def _characters(text: str, name: str) -> Corpus:
    corpus = Corpus.from_numbers(_code_points(text), [len(text)], name=name)
    return replace(corpus, labels=[chr(point) for point in np.array(corpus.labels).tolist()])
