from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import symcore
from symcore.cli.options import Seed, Threads
from symcore.cli.output import Output
from symcore.cli.reading import Encoding, documents, note_read
from symcore.report.blocks import counted


def similarity(
    files: Annotated[
        list[Path] | None,
        Argument(metavar="[FILE]...", help="Documents, or folders of them.  [default: a generated example]"),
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
    """Compare documents by the n-grams that they share.

    Find each one's nearest neighbours, or sort them into labelled sets.
    """
    from symcore.examples.similarity import example
    from symcore.readers.source import stem
    from symcore.readers.structure import files_by_label

    is_example = not (files or sets)
    with output.working([*(files or []), sets]):
        unlabelled = documents(files, texts=texts, encoding=encoding) if files else example() if is_example else {}
        labelled = {}
        if sets:
            for label, paths in files_by_label(sets).items():
                labelled[label] = symcore.read_documents(paths, texts=texts, encoding=encoding)
            origin = "; ".join(dict.fromkeys(members.origin for members in labelled.values()))
            sizes = counted(len(labelled), "set"), counted(sum(map(len, labelled.values())), "document")
            note_read(stem(sets), origin, *sizes)
        result = symcore.similarity(
            unlabelled,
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
    output.deliver(result, example="three documents in each of three invented tongues" if is_example else None)
