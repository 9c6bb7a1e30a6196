import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import symcore
from symcore.cli.options import Seed, Threads
from symcore.cli.output import Output, note
from symcore.cli.reading import Encoding

_EXAMPLE = "This is a generated example: three documents in each of three invented tongues."
_BREAKS = {"line": r"\n", "paragraph": r"\n\s*\n"}


def similarity(
    files: Annotated[
        list[Path] | None, Argument(help="Documents, or folders of them.  [default: a generated example]")
    ] = None,
    *,
    n: Annotated[int, Option("-n", "--n", help="The signs in an n-gram.")] = 5,
    signs: Annotated[
        Literal["characters", "tokens", "words", "letters"],
        Option(help="Characters of any script are taken in lower case, with single spaces."),
    ] = "characters",
    texts: Annotated[Literal["line", "paragraph", "file"], Option(help="What one document is.")] = "file",
    fold: Annotated[bool, Option("--fold", help="Keep only a-z, space, full stop and comma.")] = False,
    centroid: Annotated[
        Literal["none", "shared", "sets"],
        Option(help="Subtract the mean of all documents (Acquaintance), or that of each one's set."),
    ] = "none",
    neighbours: Annotated[
        int | None, Option(help="List this many nearest documents for each, and keep no matrix.")
    ] = None,
    sets: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Sort the documents into these labelled sets, each a subfolder or a file."),
    ] = None,
    permutations: Annotated[
        int | None, Option(help="How many shuffled twins to draw.  [default: 1 to 100, fewer for more text]")
    ] = None,
    encoding: Encoding = None,
    seed: Seed = 0,
    threads: Threads = None,
    output: Output,
) -> None:
    """Compare documents by their n-grams, find their nearest neighbours, or sort them into labelled sets."""
    from symcore.grouping.similarity.example import example
    from symcore.readers.structure import files_by_label

    def read(paths: list[Path]) -> dict[str, str]:
        documents = symcore.read_documents(paths, encoding=encoding) if paths else {}
        if texts == "file":
            return documents
        return {
            f"{name}:{number}": part
            for name, text in documents.items()
            for number, part in enumerate(re.split(_BREAKS[texts], text.rstrip()), 1)
            if part.strip() or not text.strip()
        }

    with output.working([*(files or []), sets]):
        documents = read(files or []) if files or sets else example()
        labelled = {label: read(paths) for label, paths in files_by_label(sets).items()} if sets else {}
        if files or sets:
            sizes = [len(text) for group in (documents, *labelled.values()) for text in group.values()]
            within = f", with {len(labelled):,} labelled sets" if sets else ""
            note(f"Read plain text, a document per {texts}{within}: {len(sizes):,} in all, {sum(sizes):,} characters.")
        result = symcore.similarity(
            documents,
            n=n,
            signs=signs,
            fold=fold,
            centroid=centroid,
            neighbours=neighbours,
            sets=labelled,
            permutations=permutations,
            rng=seed,
            threads=threads,
        )
    output.deliver(result if files or sets else replace(result, notes=(_EXAMPLE, *result.notes)))
