"""Strings as signs."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from symcore import _core, checks
from symcore.corpus import Corpus
from symcore.errors import InputError, option, refusing_surrogates

Signs: TypeAlias = Literal["tokens", "words", "letters"]
Texts: TypeAlias = Literal["line", "paragraph", "file"]

# Lists are written with these, and the items of a list may hold spaces.
_LIST_SEPARATORS = {",", ";", "|", "\t"}
# A long text goes to Rust in parts, which saves a copy of it and lets Ctrl-C through.
_PART = 1 << 18
_LINE_END = re.compile(r"\n")
_BETWEEN_SIGNS = re.compile(r"\n| (?<=\w )(?=\w)")


def parse(
    text: str, *, signs: Signs = "tokens", texts: Texts = "line", separator: str | None = None, name: str = "corpus"
) -> Corpus:
    """The corpus that a string holds.

    Args:
        text: The string.
        signs: `tokens` splits on white space and changes nothing but Unicode normalisation (NFC). `words` are runs of
            letters and marks in lower case, joined across inner apostrophes. `letters` are their letters and marks.
        texts: A text per `line`, per `paragraph` (ended by a blank line), or one for the whole string (`file`).
        separator: What stands between tokens, as in `A-B-C`. White space separates too, except with a comma,
            semicolon, bar or tab.
        name: What results and errors call the corpus.

    Examples:
        >>> list(parse("Don't stop.\\nStop!", signs="words"))
        [["don't", 'stop'], ['stop']]
    """
    checks.choice("texts", texts, Texts)
    if not isinstance(text, str):
        raise InputError(f"parse takes a string, not {type(text).__name__}; use symcore.read for a file")
    parts = _parts(text, _BETWEEN_SIGNS if separator is None else _LINE_END)
    del text  # A file's text is then freed with its last part, before the corpus is built.
    return _tokenise(map(with_plain_line_ends, parts), signs, texts, separator, name)[0]


def parse_each(
    strings: Iterable[str], *, signs: Signs = "tokens", separator: str | None = None, name: str = "corpus"
) -> tuple[Corpus, NDArray[np.int64]]:
    """A corpus with a text per string, and the number of signs in every string, the empty ones included."""
    parts = strings if separator is None else map(with_plain_line_ends, strings)
    corpus, lengths = _tokenise(parts, signs, "part", separator, name)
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


def _parts(text: str, boundary: re.Pattern[str]) -> Iterator[str]:
    start = 0
    while cut := boundary.search(text, start + _PART):
        yield text[start : cut.end()]
        start = cut.end()
    yield text[start:]


def _tokenise(
    parts: Iterable[str], signs: Signs, texts: str, separator: str | None, name: str
) -> tuple[Corpus, NDArray[np.uint32]]:
    checks.choice("signs", signs, Signs)
    if separator is not None:
        if not separator or signs == "letters":
            raise InputError(
                f"a separator is one or more characters, and does not go with {option('signs', 'letters')}"
            )
        between = separator.strip(" ") or " "
        signs, separator = "tokens", between if between in _LIST_SEPARATORS else None
        if separator is None:
            parts = (part.replace(between, " ") for part in parts)
    try:
        with refusing_surrogates():
            core, labels, lengths = _core.text.tokenise(parts, signs, texts, separator)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    return Corpus(core, labels, name), lengths
