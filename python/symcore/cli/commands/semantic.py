from pathlib import Path
from typing import Annotated

from typer import Option

import symcore
from symcore.cli.options import Keywords, OptionsOf
from symcore.cli.output import Output
from symcore.cli.reading import or_example, read_corpus


def semantic(
    files: Annotated[list[Path] | None, or_example("Texts, or folders of them.")] = None,
    *,
    vocabulary: Annotated[
        str,
        Option(
            metavar="NUMBER|FILE",
            parser=str,
            help="How many of the commonest words to keep, or a file that lists words.",
        ),
    ],
    options: Annotated[Keywords, OptionsOf("semantic")],
    reading: Annotated[Keywords, OptionsOf("read", signs="words", texts=None)],
    output: Output,
) -> None:
    """Place and cluster words by the texts that they share.

    Without --texts, a text is a file or, if there is only one file, a paragraph.
    """
    from symcore.examples.semantic import WORD, example
    from symcore.readers import read_text

    word_list = None if vocabulary.removeprefix("-").isdecimal() else Path(vocabulary)
    with output.working([*(files or []), word_list]):
        if files:
            reading["texts"] = reading["texts"] or ("file" if len(files) > 1 or files[0].is_dir() else "paragraph")
            corpus = read_corpus(files, **reading)
        else:
            corpus, options["around"] = example(), options.get("around") or WORD
        words = read_text(word_list, encoding=reading.get("encoding")).split() if word_list else int(vocabulary)
        result = symcore.semantic(corpus, vocabulary=words, **options)
    output.deliver(result, example=None if files else "80 texts that draw their words from five topics")
