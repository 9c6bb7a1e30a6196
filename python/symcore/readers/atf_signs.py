"""The signs and words of one line of ATF, after Oracc's inline conventions."""

import re
from collections.abc import Iterator
from functools import lru_cache

LOST = "x"

_REMARK = re.compile(r"\(\$(?:(?!\(\$).)*?\$\)|\(#(?:(?!\(#).)*?#\)")
_LOSS = re.compile(r"(?i)br[eo]a?k|damage|efface|illegible|missing|trace|lost|destroy|lacuna")
_NO_LOSS = re.compile(r"(?i)blank|empty|uninscribed|vacat|space|rul(ing|ed)|seal|image|eras|indent")
# Glosses stand beside the line, and what follows a ditto sign, as in MIN<(a-bu)>, is the editor's explanation.
_ASIDE = re.compile(r"\{\{(?:(?!\{\{).)*?\}\}|\{\((?:(?!\{\().)*?\)\}|(?<=[\w|#?!*\]⸣)])<\([^<>]*\)>")
# Logograms, half brackets, and excised signs, which are on the object all the same.
_UNWRITTEN = re.compile(r"[_⸢⸣⌈⌉˹˺]|<<|>>|\$\d")
_NAME = r"(?:[^\s\[\]<>(){}|.:;+,/=&%-]|(?<=[sStThH]),|(?<=\d)[,/](?=\d)|(?<=\w)[&%](?=\w))++"
_COMPOUND = r"\|[^\s|]++\|[#?!*]*+"
_QUALIFIER = r"\((?:[^\s()]|\([^\s()]*+\))*+\)"
_SIGN = rf"(?:[$~]?{_COMPOUND}|{_NAME})(?:{_QUALIFIER}(?:{_NAME})?)*+"
_PIECE = re.compile(
    r"(?P<space>\s+)|(?P<shift>%[\w-]+)"
    # The marks between fields and columns stand alone, and so does cuneiform punctuation.
    r"""|(?<!\S)(?:,(?:!\w+)?|&\d*|[=~^|@#"])(?!\S)"""
    rf"""|(?P<sign>(?<![^\s\[<])(?::[:.'"]?|/(?:{_QUALIFIER})?)[#?!*]*+(?![^\s\]>])|\.\.\."""
    # A bracket may cut through a sign. Of alternative readings, as in KI/DI, the first is taken.
    rf"|{_SIGN}(?:[\[\]]{_SIGN})*+)(?:/{_SIGN})*+"
    rf"|(?P<bracket>[\[\]<>()])|(?P<joiner>[-.:+{{}}])"
)
_FLAGS = re.compile(r"(?<=.)[#?!*]+|^[$~]|^[#?!]+")
_CORRECTED = re.compile(r"[^(!]*+![#?!*]*+\((.+)\)[#?!*]*")
# Unread signs, and numbers of unknown size.
_UNREAD = re.compile(r"[xX…]|\.\.\.|[nN]\(.*|N")
_BRACKET = re.compile(r"[\[\]<>()]")
_CLOSERS = {"]": "[", ">": "<", ")": "("}


def reports_loss(remark: str) -> bool:
    """Whether signs may be missing where the editor says this. Only what is known to be harmless is not a loss."""
    return bool(_LOSS.search(remark) or not _NO_LOSS.search(remark))


def signs_of(line: str, language: str | None, *, as_words: bool) -> list[str]:
    """The line's signs or words, with `LOST` for each that cannot be read in full on the object."""
    found = []
    for word in _words(line, language):
        signs = [text for text, is_sign in word if is_sign]
        if not as_words:
            found += signs
        elif signs:
            # Punctuation such as `:` is spelled with the characters that elsewhere join signs.
            found.append(LOST if LOST in signs else "".join(text for text, _ in word).strip("-.:+") or signs[0])
    return found


def _words(line: str, language: str | None) -> Iterator[list[tuple[str, bool]]]:
    """Each word as its signs and what joins them, with whether each piece is a sign."""
    line = _REMARK.sub(lambda remark: " ... " if _LOSS.search(remark[0]) else " ", line)
    line = _UNWRITTEN.sub("", _ASIDE.sub("", line))
    pieces = [(match.lastgroup, match[match.lastgroup]) for match in _PIECE.finditer(line) if match.lastgroup]
    # In the Ugaritic alphabet n is a letter. Elsewhere it is an unknown number, and o an empty place.
    unknown = None if (language or "").startswith("ug") else "n"
    depths, is_normalised = _unopened(line), False
    word: list[tuple[str, bool]] = []
    for kind, text in pieces:
        if kind == "space":
            yield word
            word = []
        elif kind == "shift":
            is_normalised = text == "%n" or (is_normalised and text[1:].isdecimal())
        elif kind == "joiner":
            word.append((text, False))
        else:
            is_bracketed = any(depths.values())
            for bracket in _BRACKET.findall(text):
                depths[_CLOSERS.get(bracket, bracket)] += -1 if bracket in _CLOSERS else 1
            if kind == "sign" and (sign := _sign(text)) not in ("", "o"):
                word.append((LOST if is_bracketed or is_normalised or sign == unknown else sign, True))
    yield word


def _unopened(line: str) -> dict[str, int]:
    """How many brackets of each kind the line closes without having opened them."""
    depths, unopened = dict.fromkeys("[<(", 0), dict.fromkeys("[<(", 0)
    for bracket in _BRACKET.findall(line):
        kind = _CLOSERS.get(bracket, bracket)
        depths[kind] += -1 if bracket in _CLOSERS else 1
        unopened[kind] = max(unopened[kind], -depths[kind])
    return unopened


@lru_cache(1 << 14)
def _sign(written: str) -> str:
    """A sign without its flags. Of a correction such as ki!(DI), the sign on the object."""
    if corrected := _CORRECTED.fullmatch(written):
        written = corrected[1]
    sign = _FLAGS.sub("", written)
    return LOST if _UNREAD.fullmatch(sign) or re.search(r"[\[\]<>]", sign) else sign
