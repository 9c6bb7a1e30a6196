"""Counting the syllables of words."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Literal, TypeAlias

from symcore import checks
from symcore.errors import InputError

Language: TypeAlias = Literal["en", "de", "hu"]
Syllables: TypeAlias = Mapping[str, int] | Callable[[str], int]

MOST_SYLLABLES = 10_000
NAMES = {"en": "English", "de": "German", "hu": "Hungarian"}
# These make up 15% or more of a novel in their own language, and about 1% or less in another.
COMMON_WORDS = {
    "en": {"the", "and", "of", "to", "that", "it", "is", "i", "he", "she", "you", "with", "for", "my", "his", "not"},
    "de": {"der", "die", "das", "und", "ich", "er", "sie", "nicht", "zu", "ein", "den", "mit", "sich", "ist", "dem"},
    "hu": {"az", "és", "hogy", "nem", "is", "egy", "meg", "volt", "csak", "már", "még", "mint", "ki", "van", "s", "ha"},
}

# Old files that lack ő and ű write õ, ô and û.
_HUNGARIAN = re.compile("[aáeéiíoóöőuúüűõôû]")
_GERMAN = re.compile("aa|ee|oo|ie|ei|ai|ey|ay|au|eu|äu|[aeiouyäöüàáâèéêëîïô]")
_ENGLISH = re.compile("[aeiouy]+")
_SILENT_E = re.compile("(?:[^aeiouy]e|[^aeiouytd]ed|[^aeiouyscxzgh]es)$")
_SYLLABIC_L = re.compile("[^aeiouyl]le[sd]?$")
_ACCENTS = re.compile("[\u0300-\u036f]")
_AROUND = re.compile(r"^\W+|(?<!\W)\W+$")
_LATIN = re.compile("[a-zß-öø-ɏ]")


def hungarian(word: str) -> int:
    """The number of vowels."""
    return max(1, len(_HUNGARIAN.findall(word.lower())))


def german(word: str) -> int:
    """The number of vowels, with each long vowel and diphthong as one."""
    return max(1, len(_GERMAN.findall(word.lower().replace("qu", "q"))))


def english(word: str) -> int:
    """The count of the CMU Pronouncing Dictionary, or else that of `english_by_spelling`."""
    plain = word.lower() if word.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", spelling(word)))
    return _english_exceptions().get(plain) or english_by_spelling(plain)


def english_by_spelling(word: str) -> int:
    """The number of runs of vowels in a lower-case word, less a silent e near its end."""
    letters = word.replace("'", "")
    silent = _SILENT_E.search(letters[-3:]) is not None and _SYLLABIC_L.search(letters[-4:]) is None
    return max(1, len(_ENGLISH.findall(letters)) - silent)


@cache
def _english_exceptions() -> dict[str, int]:
    """The dictionary's words that the spelling rule gets wrong. For all its other words the two agree."""
    fields = files("symcore.text").joinpath("data/english-syllables.txt").read_text("utf-8").split()
    return dict(zip(fields[::2], map(int, fields[1::2]), strict=True))


_COUNTERS = {"en": english, "de": german, "hu": hungarian}


def spelling(word: str) -> str:
    """`word` as reading a text by words spells it."""
    return unicodedata.normalize("NFC", word).strip().lower().replace("’", "'")


def count_syllables(words: Sequence[str], language: Language | None, syllables: Syllables | None) -> list[int | None]:
    """Each word's count by the user's table or function, else by the language's counter.

    A word without a Latin letter is beyond the languages' counters, and has `None`.
    """
    if callable(syllables):
        return [_checked(word, syllables(word)) for word in words]
    own = _spelled_table(syllables or {})
    spelled = list(map(spelling, words))
    if language is not None:
        counter = _COUNTERS[language]
        return [own[word] if word in own else counter(_bare(word)) if _LATIN.search(word) else None for word in spelled]
    if missing := [word for word in spelled if word not in own]:
        raise InputError(
            f"the syllable table lacks {len(missing):,} of the words, such as {', '.join(map(repr, missing[:5]))}; "
            "add them, or give a language to count them by"
        )
    return [own[word] for word in spelled]


def _bare(word: str) -> str:
    """A token without the punctuation around it, which would hide a silent e."""
    return word if word.isalpha() else _AROUND.sub("", word)


def _spelled_table(table: Mapping[str, int]) -> dict[str, int]:
    if not isinstance(table, Mapping):
        raise InputError("syllables must be a function of a word, or a mapping from words to their counts")
    spelled: dict[str, int] = {}
    for word, count in table.items():
        if spelled.setdefault(spelling(str(word)), _checked(word, count)) != count:
            raise InputError(f"the syllable table gives {word!r} two different counts; keep one")
    return spelled


def _checked(word: str, count: object) -> int:
    # Some counts give a word without a vowel, such as Russian "в", no syllable.
    return checks.whole(f"the syllable count of {word!r}", count, 0, MOST_SYLLABLES)
