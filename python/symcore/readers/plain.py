"""Plain text."""

import re

from symcore.corpus import Corpus
from symcore.errors import InputError
from symcore.readers.editing import check_findable, described
from symcore.readers.options import Options
from symcore.readers.source import Source
from symcore.tokenise import parse

_SAMPLE = 1 << 14


def read(source: Source, options: Options) -> Corpus:
    check_findable(options)
    check_prose(source.text, options)
    corpus = parse(source.take_text(), signs=options.signs, texts=options.texts, separator=options.separator)
    return described(corpus, signs_named(options), f"a text per {options.texts}")


def check_prose(text: str, options: Options) -> None:
    """Refuse to read codes such as M12 as words, which would keep only their letters."""
    if options.signs == "words" and options.separator is None:
        tokens = text[:_SAMPLE].split()
        codes = [token for token in tokens if re.search(r"\d", token)]
        if len(codes) > 0.75 * len(tokens):
            raise InputError(f"holds codes such as {codes[0][:20]!r} rather than words; give --signs tokens")


def signs_named(options: Options) -> str:
    return options.signs if options.separator is None else f"signs between {options.separator!r}"
