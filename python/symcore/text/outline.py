"""A document as its headings and paragraphs, with the number of words in each sentence."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias

from symcore.text.tokenise import with_plain_line_ends

Kind: TypeAlias = Literal["heading", "paragraph"]


class Block(NamedTuple):
    kind: Kind
    sentences: Sequence[int]


# Han and kana are written without spaces, so each character counts as a word.
_UNSPACED = "\u3041-\u30fa\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_][^\s\-\u2010-\u2015/、，；：፡{_UNSPACED}]*")
_CLOSERS = "\"'”’“«»)]」』）"
_STOPS = ".!?…।॥؟۔։።。！？"
_END = re.compile(rf"(?<![{_STOPS}])[{_STOPS}]++[{re.escape(_CLOSERS)}]*+(?: |(?<=[。！？」』）]))")
# Initials, abbreviations with inner stops, titles, and the number of an item.
_ABBREVIATION = re.compile(
    r"\W*(?:[A-HJ-ZÀ-ÞΑ-ΩА-Яz]|(?:[^\W\d_]\.)+[^\W\d_]"
    r"|Mrs?|Ms|Mme|Dr|Prof|St|Mt|Jr|Sr|Nr|Fig|[Vv]ol|vs?|cf|pp?|ca|bzw|vgl)\. "
)
_ITEM_NUMBER = re.compile(r"[\d.]+ ")
_BLANK_LINE = re.compile(r"\n\s*\n")
_LONGEST_HEADING = 12


def block(kind: Kind, text: str) -> list[Block]:
    """The block that `text` makes, or none if it has no word. A word holds a letter or a digit."""
    text = " ".join(text.replace("...", "…").split())
    # Where the writer starts with a capital, a small letter carries the sentence on.
    capitalised = (first := _WORD.search(text)) is not None and first[0][0].isupper()
    cuts = [0]
    for end in _END.finditer(text):
        stop = end.end()
        last_word = max(text.rfind(" ", cuts[-1], end.start()) + 1, cuts[-1], stop - 20)
        if not (
            (capitalised and text[stop : stop + 1].islower())
            or _ABBREVIATION.fullmatch(text, last_word, stop)
            or _ITEM_NUMBER.fullmatch(text, 0, stop)
        ):
            cuts.append(stop)
    lengths = [len(_WORD.findall(text, start, stop)) for start, stop in pairwise([*cuts, len(text)])]
    return [Block(kind, tuple(filter(None, lengths)))] if any(lengths) else []


def plain_outline(text: str) -> list[Block]:
    """Blank lines divide paragraphs or, where there are none and lines end as sentences do, each line is one.

    A heading is one short line that starts with #, or that ends without punctuation and is not the last.
    """
    parts = _BLANK_LINE.split(with_plain_line_ends(text).strip())
    if len(parts) == 1:
        lines = parts[0].split("\n")
        unfinished = [line for line in lines[:-1] if not _ends_sentence(line)]
        carried_on = sum(line.lstrip()[:1].islower() and not _ends_sentence(before) for before, line in pairwise(lines))
        if 2 * len(unfinished) <= len(lines) and not (carried_on and lines[0].lstrip()[:1].isupper()):
            parts = lines
    blocks = []
    for number, part in enumerate(map(str.strip, parts), 1):
        first, _, rest = part.partition("\n")
        underline, _, body = rest.partition("\n")
        if re.match(r"#+ ", first):
            blocks += block("heading", first) + block("paragraph", rest)
        elif re.fullmatch(r"\s*([=~-])\1\1+\s*", underline):
            blocks += block("heading", first) + block("paragraph", body)
        else:
            open_ended = not _ends_sentence(part) and not part.endswith((",", ";", ":"))
            short = not rest and open_ended and len(_WORD.findall(part)) <= _LONGEST_HEADING
            blocks += block("heading" if short and number < len(parts) else "paragraph", part)
    return blocks


def _ends_sentence(line: str) -> bool:
    return line.rstrip().rstrip(_CLOSERS).endswith(tuple(_STOPS))
