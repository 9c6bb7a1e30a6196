"""How a text, a corpus or a series becomes the steps of a walk."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from itertools import islice
from typing import Literal, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from symcore import columns, tokenise
from symcore.corpus import Corpus
from symcore.errors import InputError

Coding: TypeAlias = Literal["auto", "five-bit", "rank", "random", "numbers"]

FIVE_BIT_ALPHABET = string.ascii_lowercase + " .,"
# Room for the digits in prose, and for letters such as ð, ł and ı, which folding drops.
MOST_LOST_IN_PROSE = 0.1
LARGEST_NUMBER = 1e100

_FOLDED = "folded characters"
_NUMBER = r"^[-+−]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]+)?$"
_STOP = re.compile(r"[.,!?][\s\"'”’»«]|[。，、،۔।።]")
# A comma or semicolon between numbers that cannot be a decimal mark.
_LIST_OF_NUMBERS = re.compile(r"\d(;|,[ -]|,\d{1,20}[,.]\d|\.\d{1,20},)")


@dataclass(frozen=True, kw_only=True)
class Steps:
    """A walk's items in order: codes of `bits` bits, or numbers, which take one step each."""

    name: str
    items: NDArray[np.float64 | np.uint8 | np.uint32]
    bits: int = 1
    unit: str
    coding: str
    codes: pl.DataFrame | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Signs:
    corpus: Corpus
    unit: str = "signs"
    notes: list[str] = field(default_factory=list)


def steps_of(
    data: str | Corpus | ArrayLike, coding: Coding, up: Iterable[Hashable] | None, seed: int, name: str | None
) -> Steps:
    if up is not None and coding != "auto":
        raise InputError("up is a coding of its own; leave out either up or coding")
    if isinstance(data, str):
        signs = _signs_of_text(data, coding, name or "text")
    elif isinstance(data, Corpus):
        signs = _Signs(replace(data, name=name or data.name))
    elif coding in {"auto", "numbers"} and up is None:
        return _series(data, name or "series")
    else:
        raise InputError("a series of numbers takes no coding; for signs, pass symcore.Corpus.from_texts([signs])")
    return _steps_of_signs(signs, coding, up, seed)


def _steps_of_signs(signs: _Signs, coding: Coding, up: Iterable[Hashable] | None, seed: int) -> Steps:
    corpus = signs.corpus
    if not corpus.tokens:
        raise InputError(f"{corpus.name}: holds no signs to walk over")
    labels = pl.Series(corpus.name, list(map(str, corpus.labels)))
    numeric, whole = labels.str.contains(_NUMBER), labels.str.contains("^[0-9]+$")
    if coding == "auto" and up is None:
        if whole.all():
            signs.notes.append("The numbers were taken as names of signs. If they are amounts, use --coding numbers.")
        elif numeric.all() or 2 * (numeric & ~whole).sum() > len(labels):
            signs.notes.append("The numbers were taken as amounts. If they are names of signs, use --coding rank.")
            coding = "numbers"
    if coding == "numbers":
        if not numeric.all():
            word = labels.filter(~numeric)[0][:40]
            raise InputError(f"{corpus.name}: {word!r} is not a number; remove it, or pick a table's --column")
        series = _series(columns.numbers(labels.gather(corpus.signs)).to_numpy(), corpus.name)
        return replace(series, notes=tuple(signs.notes))
    if corpus.texts > 1:
        signs.notes.append(
            f"The {corpus.texts:,} texts were joined in their order, so differences between them count as correlation."
        )

    codes, bits, stated = _codes(signs, coding, seed) if up is None else _up_and_down(signs, up)
    table = {
        "sign": labels,
        "count": corpus.counts,
        "code": [f"{code:0{bits}b}" for code in codes.tolist()],
    }
    return Steps(
        name=corpus.name,
        items=(codes.astype(np.uint8) if bits <= 8 else codes.astype(np.uint32)).take(corpus.signs),
        bits=bits,
        unit=signs.unit,
        coding=stated,
        codes=pl.DataFrame(table).sort("code", maintain_order=True),
        notes=tuple(signs.notes),
    )


def _signs_of_text(text: str, coding: Coding, name: str) -> _Signs:
    """Tokens for a list of signs, folded characters for Latin-script prose, and otherwise the characters themselves."""
    lost, digits = _shares_beyond_folding(text)
    if coding == "five-bit":
        if lost > 0.5:
            raise InputError(
                f"{name}: folding to a-z would drop {lost:.0%} of its letters, digits and symbols; leave out --coding"
            )
    elif digits > 0.9 and _LIST_OF_NUMBERS.search(text):
        raise InputError(f"{name}: holds lists of numbers; give their --separator, or pick a table's --column")
    elif coding == "numbers" or (digits > MOST_LOST_IN_PROSE and _mostly_numbered(text)) or _lists_signs(text):
        return _Signs(tokenise.parse(text, signs="tokens", texts="file", name=name), "tokens")
    elif lost > MOST_LOST_IN_PROSE:
        return _Signs(_characters(" ".join(unicodedata.normalize("NFC", text.lower()).split()), name), "characters")
    notes = [f"Folding to a-z dropped {lost:.1%} of the letters, digits and symbols."] if lost >= 0.01 else []
    return _Signs(_characters(tokenise.fold(text), name), _FOLDED, notes)


def _lists_signs(text: str) -> bool:
    """Whether the text is lines of recurring tokens with next to no punctuation: names of signs, not to be spelt."""
    stops = len(list(islice(_STOP.finditer(text), len(text) // 2000 + 1)))
    if stops > len(text) // 2000 or "\n" not in text.strip():
        return False
    tokens = text.split()
    return len(tokens) >= 3 * len(set(tokens))


def _shares_beyond_folding(text: str) -> tuple[float, float]:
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


def _codes(signs: _Signs, coding: Coding, seed: int) -> tuple[NDArray[np.int64], int, str]:
    """Each sign number's code, the bits in a code, and the coding in words."""
    corpus = signs.corpus
    if signs.unit == _FOLDED and coding in {"auto", "five-bit"}:
        return np.array([FIVE_BIT_ALPHABET.index(str(sign)) for sign in corpus.labels]), 5, "five-bit"
    if coding == "five-bit":
        raise InputError(f"{corpus.name}: the five-bit coding is for plain prose, not for signs; leave out --coding")
    bits = max((corpus.types - 1).bit_length(), 1)
    # Ties must not go by first appearance: rare words would get codes that rise through the text, a trend of our own
    # making. A hash of the label knows nothing of the order, even if the labels were numbered by it.
    hashes = b"".join(blake2b(ascii(sign).encode(), digest_size=8).digest() for sign in map(str, corpus.labels))
    ranks = np.argsort(np.lexsort((np.frombuffer(hashes, "<u8"), -corpus.counts)))
    if coding == "random":
        return np.random.default_rng(seed).permutation(2**bits)[ranks], bits, "random"
    return ranks, bits, "rank"


def _up_and_down(signs: _Signs, up: Iterable[Hashable]) -> tuple[NDArray[np.int64], int, str]:
    corpus = signs.corpus
    labels = list(map(str, corpus.labels))
    rising = [unicodedata.normalize("NFC", str(sign)) for sign in ([up] if isinstance(up, str) else up)]
    if signs.unit.endswith("characters"):
        rising = [sign.lower() for sign in rising]
    if absent := sorted(set(rising) - set(labels)):
        commonest = ", ".join(repr(str(sign)) for sign, _ in corpus.commonest(5))
        raise InputError(f"{corpus.name}: has no sign {absent[0]!r}; name one sign in each --up, such as {commonest}")
    if not rising:
        raise InputError("up must name at least one sign")
    return np.isin(labels, rising).astype(np.int64), 1, f"up for {' '.join(rising)}"


def _series(data: ArrayLike, name: str) -> Steps:
    expected = "walk takes a string, a Corpus (see symcore.read) or a flat series of numbers"
    try:
        values = np.asarray(data)
    except ValueError as error:
        raise InputError(expected) from error
    if values.ndim != 1 or values.dtype.kind not in "biuf":
        raise InputError(expected)
    if not len(values):
        raise InputError(f"{name}: holds no numbers to walk over")
    values = np.require(values, np.float64, ["C", "ALIGNED"])
    if isinstance(data, np.ma.MaskedArray):
        values = np.where(np.ma.getmaskarray(data), np.nan, values)
    if not -LARGEST_NUMBER <= values.min() <= values.max() <= LARGEST_NUMBER:
        place = int(np.argmin(np.abs(values) <= LARGEST_NUMBER))
        raise InputError(f"{name}: number {place + 1:,} is missing, infinite or beyond 1e100; remove or replace it")
    return Steps(name=name, items=values, unit="numbers", coding="numbers")
