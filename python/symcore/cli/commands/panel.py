from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import symcore
from symcore.cli.cluster import Scheduler, executor_at
from symcore.cli.options import Permutations, Seed, Threads
from symcore.cli.output import Output
from symcore.cli.reading import Reading
from symcore.cli.twins import Boundaries, Budget, Null, Report, Unique, parsed_budget


def panel(
    files: Annotated[
        list[Path] | None, Argument(metavar="[FILE]...", help="Your own systems: a file or a folder each.")
    ] = None,
    *,
    permutations: Permutations = 10_000,
    budget: Budget = "7000",
    null: Null = "corpus",
    boundaries: Boundaries = "none",
    unique: Unique = False,
    added: Annotated[bool, Option(help="Whether the systems from `symcore corpora add` take part.")] = True,
    table: Annotated[
        Literal["systems", "own_size", "auc", "verdicts", "nearest"], Option(help="Which table to write as CSV.")
    ] = "systems",
    report: Report = None,
    seed: Seed = 0,
    threads: Threads = None,
    scheduler: Scheduler = None,
    reading: Reading,
    output: Output,
) -> None:
    """Measure the known systems, and place yours among them."""
    with output.working(files, report), executor_at(scheduler) as executor:
        result = symcore.panel(
            *map(reading.corpus, files or ()),
            permutations=permutations,
            budget=parsed_budget(budget),
            null=null,
            boundaries=boundaries,
            unique=unique,
            added=added,
            rng=seed,
            threads=threads,
            executor=executor,
        )
    output.deliver(result, table=table)
    if report:
        with output.working():
            symcore.write_report(report, result, threads=threads)
