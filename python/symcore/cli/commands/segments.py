from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import symcore
from symcore.cli.options import MinExpected, Permutations, Seed, Threads
from symcore.cli.output import Output, note
from symcore.cli.reading import Encoding
from symcore.errors import InputError


def segments(
    files: Annotated[
        list[Path] | None, Argument(help="Files or folders, a text per file. With none, a built-in example.")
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
    """Runs of words that never get shorter or rarer, and their laws, beside shuffled words."""
    from symcore.readers.lookups import read_groups, read_syllables

    if group_by is not None and groups is None:
        raise InputError("--group-by names a column of the table that --groups gives")
    with output.working([*(files or ()), syllables, groups]):
        texts, grouped = _documents(files, [syllables, groups], encoding) if files else (None, None)
        if groups and texts:
            grouped = read_groups(groups, texts, column=group_by, encoding=encoding)
        result = symcore.segments(
            texts,
            kind=kind,
            language=language,
            syllables=read_syllables(syllables, encoding=encoding) if syllables else None,
            groups=grouped,
            signs=signs,
            permutations=permutations,
            refits=refits,
            min_expected=min_expected,
            rng=seed,
            threads=threads,
        )
    if texts:
        words = sum(text.words for text in result.texts)
        note(f"Read {len(texts):,} text{'s' * (len(texts) > 1)} (plain text, {signs}): {words:,} words")
    output.deliver(result)


def _documents(
    paths: list[Path], tables: list[Path | None], encoding: str | None
) -> tuple[dict[str, str], dict[str, str] | None]:
    """The texts, less the tables that lie among them, and each text's folder if there are several."""
    from symcore.readers.source import files_of, paths_of, stem

    skipped = {table.resolve() for table in tables if table}
    files = [file for path in paths_of(paths) for file in files_of(path) if file.resolve() not in skipped]
    texts = symcore.read_documents(files, encoding=encoding)
    folders = [stem(file.absolute().parent) for file in files]
    return texts, dict(zip(texts, folders, strict=True)) if len(set(folders)) > 1 else None
