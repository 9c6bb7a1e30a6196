from pathlib import Path
from typing import Annotated

from typer import Option

import symcore
from symcore.cli.options import Keywords, OptionsOf
from symcore.cli.output import Output
from symcore.cli.reading import or_example, read_documents
from symcore.errors import InputError


def segments(
    files: Annotated[list[Path] | None, or_example("Files or folders, a text per file.")] = None,
    *,
    syllables: Annotated[
        Path | None, Option(help="Your own table of words and their syllables; --language counts the rest.")
    ],
    groups: Annotated[
        Path | None, Option(help="A table of each file's author or genre.  [default: the files' folders]")
    ],
    group_by: Annotated[str | None, Option(metavar="NAME", help="The column of --groups to use.")] = None,
    options: Annotated[Keywords, OptionsOf("segments")],
    reading: Annotated[Keywords, OptionsOf("read_documents", without=["texts"])],
    output: Output,
) -> None:
    """Cut texts into segments (motifs) and fit their laws."""
    from symcore.examples.segments import example
    from symcore.readers import lookups

    if group_by is not None and groups is None:
        raise InputError("--group-by names a column of the table that --groups gives")
    encoding = reading.get("encoding")
    with output.working([*(files or ()), syllables, groups]):
        if files:
            paths = lookups.files_without(files, [syllables, groups])
            texts: dict[str, str] = (read := read_documents(paths, **reading))
            folders = read.metadata.select("id", "folder").fill_null("stdin")
            options["groups"] = dict(folders.rows()) if folders["folder"].n_unique() > 1 else None
        else:
            texts, options["groups"], options["syllables"] = example()
        if groups:
            options["groups"] = lookups.read_groups(groups, texts, column=group_by, encoding=encoding)
        if syllables:
            options["syllables"] = lookups.read_syllables(syllables, encoding=encoding)
        result = symcore.segments(texts, **options)
    output.deliver(result, example=None if files else "made-up words by two made-up authors")
