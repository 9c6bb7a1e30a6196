"""Refusals of input that the options would misread without a sign of it."""

import re
import unicodedata
from collections import Counter

from symcore.corpus import Corpus
from symcore.errors import InputError, option
from symcore.readers.options import Options
from symcore.text.spacing import are_clauses, lacks_spaces
from symcore.text.tokenise import parse_each

_PLACES, _SLICE = 16, 256
# A rule such as ===== is layout, and counts as one character.
_RULE = re.compile(r"([^\w\s])\1{2,}")
# The largest share of digits and symbols that may be dropped. Prose with numbered verses has about half as many.
_MOST_DROPPED = {"words": 0.2, "letters": 0.1}
_MOST_DROPPED_WITH_PUNCTUATION = 0.4
# A few characters say nothing about shares.
_FEWEST_DROPPED = 5
_DAMAGE = re.compile(r"[?？…\ufffd]+|\.{3,}|[\[(<⟦][-–—.…?xX ]*[\])>⟧]")
_COMMONEST, _FEWEST_DAMAGED = 10, 5


def sample_of(text: str) -> str:
    """Slices from all over a text."""
    step = max(len(text) // _PLACES, _SLICE)
    return "".join(text[start : start + _SLICE] for start in range(0, len(text), step))


def check_prose(sample: str, size: int, options: Options) -> None:
    """Refuse to read codes such as M12 as words, and count the characters of this sample of `size` of them."""
    if options.signs not in _MOST_DROPPED or options.separators:
        return
    options.seen.is_lowered = True
    tokens = [token for token in sample.split() if re.search(r"\w", token)]
    codes = [token for token in tokens if re.search(r"\d", token)]
    if options.signs == "words" and len(codes) > 0.75 * len(tokens):
        raise InputError(f"holds codes such as {codes[0][:20]!r} rather than words; give {option('signs', 'tokens')}")
    weight = max(round(size / max(len(sample), 1)), 1)
    options.seen.characters.update({c: n * weight for c, n in Counter(_RULE.sub(r"\1", sample)).items()})


def check_splitting(options: Options) -> None:
    """Refuse words or letters where much of all the text is neither, or where a named letter has two cases."""
    written = Counter({character: n for character, n in options.seen.characters.items() if not character.isspace()})
    if not written:
        return
    as_written = (
        f"give {option('signs', 'characters')} or {option('signs', 'tokens')} to take signs as they are written"
    )
    others = [c for c, size in zip(written, parse_each(written, signs="letters")[1], strict=True) if not size]
    for kinds, most in ("NSC", _MOST_DROPPED[options.signs]), ("NSCP", _MOST_DROPPED_WITH_PUNCTUATION):
        # Marks and format characters are parts of words, although they start none.
        lost = [c for c in others if (kind := unicodedata.category(c))[0] in kinds and kind != "Cf"]
        dropped = sum(written[character] for character in lost)
        if dropped >= _FEWEST_DROPPED and dropped > most * written.total():
            raise InputError(
                f"{option('signs', options.signs)} would drop {dropped / written.total():.0%} of its characters, "
                f"such as {max(lost, key=written.__getitem__)!r}; {as_written}"
            )
    for sign in options.gaps + options.drops:
        if options.signs == "letters" and sign != sign.lower() and sign in written and sign.lower() in written:
            raise InputError(
                f"as letters, {sign!r} and {sign.lower()!r} are one sign; name the second, or {as_written}"
            )


def check_corpus(corpus: Corpus, options: Options) -> None:
    """Refuse clauses that would pass for words, and marks of damage that would pass for a common sign."""
    if options.signs == "words" and lacks_spaces(corpus.signs, are_clauses(corpus.labels)):
        raise InputError(
            f"has no spaces between its words; put them in, take its letters with {option('signs', 'letters')}, "
            f"or take it as it is with {option('signs', 'characters')} or {option('signs', 'tokens')}"
        )
    for sign, count in corpus.commonest(_COMMONEST):
        mark = str(sign)
        if count < _FEWEST_DAMAGED or not _DAMAGE.fullmatch(mark) or mark in options.named_signs:
            continue
        # Beside full stops and commas, question marks and dots are punctuation.
        if mark.strip("?？.…") or not ({".", ","} <= set(corpus.labels) or "。" in corpus.labels):
            raise InputError(
                f"{mark!r} is among its commonest signs; give {option('gap', mark)} if it stands for lost signs, "
                f"or {option('keep', mark)} if it is a sign"
            )


def check_findable(options: Options) -> None:
    """Refuse a gap that splitting would throw away unseen, joining the signs on both sides of it."""
    if options.signs == "tokens" or options.separators:
        return
    for sign in filter(None, options.gaps):
        found = parse_each([sign], signs=options.signs)[0]
        if found.tokens != 1 or len(str(found.labels[0])) != len(sign):
            fitting = "characters" if options.takes_characters and len(sign) == 1 else "tokens"
            raise InputError(f"the gap {sign!r} cannot be among the {options.signs}; use {option('signs', fitting)}")


def check_separator(lines: list[str], options: Options) -> None:
    """Refuse lists such as `A, B, C` and `A - B - C`, whose separators would be counted as signs or parts of them."""
    if options.signs != "tokens" or options.separators:
        return
    texts = [tokens for tokens in map(str.split, lines) if len(tokens) > 1]
    ends = [token[-1] for tokens in texts for token in tokens[:-1]]
    seconds = [token for tokens in texts for token in tokens[1::2]]
    for marks, separators in (ends, ",;"), (seconds, ",;|-–"):
        for mark in separators:
            if marks.count(mark) > max(0.9 * len(marks), 2) and mark not in options.named_signs:
                raise InputError(
                    f"has {mark!r} between its signs; give {option('separator', mark)}, "
                    f"or {option('separator', ' ')} to count it too"
                )
