from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import symcore
from symcore.cli.options import Seed, Threads
from symcore.cli.output import Output
from symcore.cli.reading import Encoding, note_read
from symcore.report.blocks import counted


def text_types(
    folder: Annotated[
        Path | None,
        Argument(help="A subfolder a category, of text, Markdown or HTML files.  [default: a generated example]"),
    ] = None,
    *,
    learner: Annotated[
        Literal["centroid", "svm", "kmeans", "ward", "single", "complete", "average", "weighted"],
        Option(help="The first two are trained and cross-validated; the others cluster."),
    ] = "centroid",
    start: Annotated[
        str | None, Option(metavar="CATEGORY", help="The category to start from.  [default: the best pair]")
    ] = None,
    cutoff: Annotated[float, Option(help="Stop when the F-measure falls below this.")] = 0.9,
    window: Annotated[
        bool, Option("--window", help="Keep only categories within half a deviation of the mean size.")
    ] = False,
    permutations: Annotated[
        int | None,
        Option(help="How many times to shuffle the labels.  [default: 1000; linkages 100; svm and kmeans 20]"),
    ] = None,
    encoding: Encoding = None,
    seed: Seed = 0,
    threads: Threads = None,
    output: Output,
) -> None:
    """Tell categories of documents apart by structure alone."""
    from symcore.examples.text_types import example

    with output.working([folder]):
        categories = symcore.read_categories(folder, encoding=encoding) if folder else {}
        if folder:
            kinds = [kind for documents in categories.values() for blocks in documents.values() for kind, _ in blocks]
            sizes = ("document", sum(map(len, categories.values()))), *Counter(kinds).items()
            origin = f"{len(categories):,} categories, a subfolder each"
            note_read(str(folder), origin, *(counted(number, noun) for noun, number in sizes))
        result = symcore.text_types(
            categories if folder else example(),
            learner=learner,
            start=start,
            cutoff=cutoff,
            window=window,
            permutations=permutations,
            rng=seed,
            threads=threads,
        )
    output.deliver(result, example=None if folder else "twenty outlines in each of five invented categories")
