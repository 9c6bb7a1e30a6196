from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import symcore
from symcore.cli.options import Permutations, Seed, Threads
from symcore.cli.output import Output
from symcore.cli.reading import TableReading, note_read
from symcore.files import write_whole
from symcore.report.blocks import counted


def subgroup(
    file: Annotated[
        Path | None,
        Argument(
            metavar="FILE",
            help="A 0/1 table of roots by languages, a word list with cognate ids, a CLDF data set or a NEXUS file.  "
            "[default: a generated example]",
        ),
    ] = None,
    *,
    estimator: Annotated[
        Literal["pooled", "margin", "slr", "mean", "sum"],
        Option(
            help="slr takes all roots at once; the others slice them by frequency. mean is Holm's and sum its sum; "
            "pooled and the experimental margin are symcore's own."
        ),
    ] = "pooled",
    only: Annotated[list[str] | None, Option(metavar="LANGUAGE", help="Use just these languages. Repeatable.")] = None,
    exclude: Annotated[list[str] | None, Option(metavar="LANGUAGE", help="Leave this one out. Repeatable.")] = None,
    resamples: Annotated[int, Option(help="Bootstrap resamples of the roots; 0 for none.")] = 500,
    permutations: Permutations = 199,
    newick: Annotated[Path | None, Option(help="Write the broad-front tree to this Newick file.")] = None,
    nj_newick: Annotated[Path | None, Option(help="Write the neighbour-joining tree to this Newick file.")] = None,
    seed: Seed = 0,
    threads: Threads = None,
    reading: TableReading,
    output: Output,
) -> None:
    """Group languages into a tree by the roots that they share."""
    from symcore.examples.subgroup import example
    from symcore.readers.source import naming, stem

    with output.working([file], newick, nj_newick):
        table = symcore.read_cognates(file, **reading.table_options) if file else example()
        if file:
            roots, languages = table.cells.shape
            unknown = counted(int((table.cells < 0).sum()), "unknown cell")
            note_read(stem(file), table.origin, counted(languages, "language"), counted(roots, "root"), unknown)
        with naming(file) if file else nullcontext():
            result = symcore.subgroup(
                table,
                estimator=estimator,
                only=only or None,
                exclude=exclude,
                resamples=resamples,
                permutations=permutations,
                rng=seed,
                threads=threads,
            )
    for path, tree in (newick, result.newick), (nj_newick, result.nj_newick):
        if path:
            write_whole(path, f"{tree}\n".encode())
    output.deliver(result, example=None if file else "eight invented languages in three families")
