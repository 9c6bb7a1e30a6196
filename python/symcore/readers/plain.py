"""Plain text."""

from symcore.corpus import Corpus
from symcore.readers.editing import check_findable, described
from symcore.readers.options import Options
from symcore.readers.source import Source
from symcore.tokenise import parse


def read(source: Source, options: Options) -> Corpus:
    check_findable(options)
    corpus = parse(source.text, signs=options.signs, texts=options.texts, separator=options.separator)
    return described(corpus, signs_named(options), f"a text per {options.texts}")


def signs_named(options: Options) -> str:
    return options.signs if options.separator is None else f"signs between {options.separator!r}"
