from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import symcore
from symcore.cli.options import Seed, Threads
from symcore.cli.output import Output
from symcore.cli.reading import Reading, Signs


@dataclass(frozen=True)
class _Reading(Reading):
    signs: Signs = "words"
    texts: Annotated[
        Literal["line", "paragraph", "file"] | None,
        Option(help="What one text is; rows and records count as lines.  [default: file; in a single file, paragraph]"),
    ] = None  # type: ignore[assignment]


def semantic(
    files: Annotated[
        list[Path] | None, Argument(help="Texts, or folders of them.  [default: a generated example]")
    ] = None,
    *,
    around: Annotated[str | None, Option(metavar="WORD", help="List and cluster the words near this one.")] = None,
    neighbours: Annotated[int | None, Option(help="How many of them.  [default: 20, or all in --radius]")] = None,
    radius: Annotated[float | None, Option(help="The greatest distance from the word.")] = None,
    linkage: Annotated[
        Literal["single", "complete", "average", "centroid"], Option(help="The tree to cut; the plot shows all four.")
    ] = "centroid",
    clusters: Annotated[int | None, Option(help="How many clusters to cut it into.  [default: 4]")] = None,
    vocabulary: Annotated[
        str, Option(metavar="NUMBER|FILE", help="How many of the commonest words to keep, or a file that lists words.")
    ] = "2000",
    min_texts: Annotated[int, Option(help="Keep only words that occur in this many texts.")] = 3,
    lengths: Annotated[
        Literal["vocabulary", "texts"], Option(help="Whether a text's length counts the kept words only, or all.")
    ] = "vocabulary",
    permutations: Annotated[
        int | None, Option(help="How many shuffled twins to draw.  [default: 2 to 20, fewer for more words]")
    ] = None,
    splits: Annotated[int | None, Option(help="How many times to halve the texts.  [default: 1 to 10]")] = None,
    seed: Seed = 0,
    threads: Threads = None,
    reading: _Reading,
    output: Output,
) -> None:
    """Place and cluster words by the texts that they share."""
    from symcore.examples.semantic import WORD, example
    from symcore.readers import read_text

    word_list = None if vocabulary.removeprefix("-").isdecimal() else Path(vocabulary)
    with output.working([*(files or []), word_list]):
        if files:
            alone = len(files) == 1 and not files[0].is_dir()
            corpus = replace(reading, texts=reading.texts or ("paragraph" if alone else "file")).corpus(files)
        else:
            corpus, around = example(), around or WORD
        result = symcore.semantic(
            corpus,
            around=around,
            neighbours=neighbours,
            radius=radius,
            linkage=linkage,
            clusters=clusters,
            vocabulary=read_text(word_list, encoding=reading.encoding).split() if word_list else int(vocabulary),
            min_texts=min_texts,
            lengths=lengths,
            permutations=permutations,
            splits=splits,
            rng=seed,
            threads=threads,
        )
    output.deliver(result, example=None if files else "80 texts that draw their words from five topics")
