from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import symcore
from symcore.cli.cluster import Scheduler, executor_at
from symcore.cli.options import Permutations, Seed, Threads
from symcore.cli.output import Output
from symcore.cli.reading import Reading
from symcore.cli.twins import Boundaries, Budget, Null, Report, Unique, parsed_budget
from symcore.sequence.choices import Estimator


def order(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Files or folders that form one corpus.")],
    *,
    permutations: Permutations = 10_000,
    null: Null = "corpus",
    budget: Budget = "full",
    boundaries: Boundaries = "none",
    unique: Unique = False,
    context: Annotated[int, Option(help="Condition on this many earlier signs, 1 to 5.")] = 1,
    estimator: Annotated[Estimator, Option(help="How to estimate entropy from counts.")] = "plug-in",
    lags: Annotated[int | None, Option(help="Also measure the order between signs 1 to this many apart.")] = None,
    windows: Annotated[int | None, Option(help="Also measure this many evenly spaced stretches.")] = None,
    blocks: Annotated[bool, Option("--blocks", help="Also estimate the entropy of blocks of 1 to 6 signs.")] = False,
    report: Report = None,
    seed: Seed = 0,
    threads: Threads = None,
    scheduler: Scheduler = None,
    reading: Reading,
    output: Output,
) -> None:
    """Measure the order in a corpus against its shuffled twins."""
    with output.working(files, report), executor_at(scheduler) as executor:
        result = symcore.order(
            reading.corpus(files),
            permutations=permutations,
            null=null,
            budget=parsed_budget(budget),
            boundaries=boundaries,
            unique=unique,
            context=context,
            estimator=estimator,
            lags=lags,
            windows=windows,
            blocks=blocks,
            rng=seed,
            threads=threads,
            executor=executor,
        )
    output.deliver(result)
    if report:
        with output.working():
            symcore.write_report(report, result, threads=threads)
