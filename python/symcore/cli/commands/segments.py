from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

import symcore
from symcore.cli.options import MinExpected, Permutations, Seed, Threads
from symcore.cli.output import Output
from symcore.cli.reading import Encoding, documents
from symcore.errors import InputError

if TYPE_CHECKING:
    from symcore.text.syllables import Syllables


def segments(
    files: Annotated[
        list[Path] | None,
        Argument(metavar="[FILE]...", help="Files or folders, a text per file.  [default: a generated example]"),
    ] = None,
    *,
    kind: Annotated[
        Literal["L", "F", "T"],
        Option(case_sensitive=False, help="Cut by each word's syllables, its frequency, or the texts that have it."),
    ] = "L",
    language: Annotated[
        Literal["en", "de", "hu"] | None, Option(case_sensitive=False, help="Whose syllables to count, for kind L.")
    ] = None,
    syllables: Annotated[
        Path | None, Option(help="Your own table of words and their syllables; --language counts the rest.")
    ] = None,
    groups: Annotated[
        Path | None, Option(help="A table of each file's author or genre.  [default: the files' folders]")
    ] = None,
    group_by: Annotated[str | None, Option(metavar="NAME", help="The column of --groups to use.")] = None,
    signs: Annotated[
        Literal["words", "tokens"], Option(help="Read lower-case words, or split at white space alone.")
    ] = "words",
    min_expected: MinExpected = 1.0,
    permutations: Permutations = 100,
    refits: Annotated[int, Option(help="How many of the twins also get every fit.")] = 10,
    seed: Seed = 0,
    threads: Threads = None,
    encoding: Encoding = None,
    output: Output,
) -> None:
    """Cut texts into segments (motifs) and fit their laws."""
    from symcore.examples.segments import example
    from symcore.readers import lookups

    if group_by is not None and groups is None:
        raise InputError("--group-by names a column of the table that --groups gives")
    with output.working([*(files or ()), syllables, groups]):
        counter: Syllables | None = None
        if files:
            paths = lookups.files_without(files, [syllables, groups])
            texts: dict[str, str] = (read := documents(paths, encoding=encoding))
            folders = read.metadata.select("id", "folder").fill_null("stdin")
            grouped = dict(folders.rows()) if folders["folder"].n_unique() > 1 else None
        else:
            texts, grouped, counter = example()
        if groups:
            grouped = lookups.read_groups(groups, texts, column=group_by, encoding=encoding)
        result = symcore.segments(
            texts,
            kind=kind,
            language=language,
            syllables=lookups.read_syllables(syllables, encoding=encoding) if syllables else counter,
            groups=grouped,
            signs=signs,
            permutations=permutations,
            refits=refits,
            min_expected=min_expected,
            rng=seed,
            threads=threads,
        )
    output.deliver(result, example=None if files else "made-up words by two made-up authors")
