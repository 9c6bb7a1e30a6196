"""Strings as signs."""

import re
from collections.abc import Iterable, Iterator
from operator import methodcaller
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from symcore import _core, checks
from symcore.corpus import Corpus
from symcore.errors import InputError, option, refusing_surrogates
from symcore.metadata import several

Signs: TypeAlias = Literal["tokens", "words", "letters", "characters"]
Texts: TypeAlias = Literal["line", "paragraph", "file"]

# The kinds of sign that are one character each.
SINGLE_CHARACTERS = "letters", "characters"
# Lists are written with these, and the items of a list may hold spaces.
_LIST_SEPARATORS = {",", ";", "|", "\t"}
# A long text goes to Rust in parts, which saves a copy of it and lets Ctrl-C through.
_PART = 1 << 18
_LINE_END = re.compile(r"\n")
_BETWEEN_SIGNS = re.compile(r"\n| (?<=\w )(?=\w)")


def parse(
    text: str,
    *,
    signs: Signs = "tokens",
    texts: Texts = "line",
    separator: str | Iterable[str] | None = None,
    name: str = "corpus",
) -> Corpus:
    """The corpus that a string holds.

    Args:
        text: The string.
        signs: `tokens` splits on white space and changes nothing but Unicode normalisation (NFC). `words` are runs of
            letters and marks in lower case, joined across inner apostrophes. `letters` are their letters and marks.
            `characters` are all but white space, as they are written.
        texts: A text per `line`, per `paragraph` (ended by a blank line), or one for the whole string (`file`).
        separator: What stands between tokens, as in `A-B-C`, or several. White space separates too, except with
            commas, semicolons, bars or tabs alone.
        name: What results and errors call the corpus.

    Examples:
        >>> list(parse("Don't stop.\\nStop!", signs="words"))
        [["don't", 'stop'], ['stop']]
    """
    checks.choice("texts", texts, Texts)
    if not isinstance(text, str):
        raise InputError(f"parse takes a string, not {type(text).__name__}; use symcore.read for a file")
    separators = several(separator)
    return parse_parts(parts_of(text, separators), signs, texts, separators, name)


def parse_parts(
    parts: Iterable[str], signs: Signs, texts: Texts, separators: list[str], name: str = "corpus"
) -> Corpus:
    """The corpus of a string that `parts_of` has cut up."""
    return _tokenise(map(with_plain_line_ends, parts), signs, texts, separators, name)[0]


def parse_each(
    strings: Iterable[str],
    *,
    signs: Signs = "tokens",
    separator: str | Iterable[str] | None = None,
    name: str = "corpus",
) -> tuple[Corpus, NDArray[np.int64]]:
    """A corpus with a text per string, and the number of signs in every string, the empty ones included."""
    parts = strings if separator is None else map(with_plain_line_ends, strings)
    corpus, lengths = _tokenise(parts, signs, "part", several(separator), name)
    return corpus, lengths.astype(np.int64)


def fold(text: str) -> str:
    """Lower case without accents, ß as ss, and one space for each inner run outside a-z, full stop and comma."""
    with refusing_surrogates():
        return _core.text.fold(text)


def without_carriage_returns(text: str) -> str:
    # Windows doubles the CR of a line that already has one.
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def with_plain_line_ends(text: str) -> str:
    text = without_carriage_returns(text)
    for line_end in "\v\x85\u2028\u2029":
        text = text.replace(line_end, "\n")
    return text


def parts_of(text: str, separators: list[str]) -> Iterator[str]:
    """The text, cut between signs. It is freed with its last part, before the corpus is built."""
    start, boundary = 0, _LINE_END if separators else _BETWEEN_SIGNS
    while cut := boundary.search(text, start + _PART):
        yield text[start : cut.end()]
        start = cut.end()
    yield text[start:]


def _tokenise(
    parts: Iterable[str], signs: Signs, texts: str, separators: list[str], name: str
) -> tuple[Corpus, NDArray[np.uint32]]:
    checks.choice("signs", signs, Signs)
    separator = None
    if separators:
        if not all(isinstance(mark, str) and mark for mark in separators) or signs in SINGLE_CHARACTERS:
            raise InputError(f"a separator is one or more characters, and goes with {option('signs', 'tokens')}")
        # The longest go first, so that -- is not taken for - twice.
        marks = sorted({mark.strip(" ") or " " for mark in separators}, key=lambda mark: (-len(mark), mark))
        signs, separator = "tokens", marks[0] if _LIST_SEPARATORS.issuperset(marks) else None
        for mark in marks:
            parts = map(methodcaller("replace", mark, separator or " "), parts)
    try:
        with refusing_surrogates():
            core, labels, lengths = _core.text.tokenise(parts, signs, texts, separator)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    return Corpus(core, labels, name), lengths
