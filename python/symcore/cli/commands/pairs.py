from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import symcore
from symcore.cli.options import Permutations, Seed, Threads
from symcore.cli.output import Output
from symcore.cli.reading import Reading
from symcore.cli.twins import Boundaries, Budget, Null, Unique, parsed_budget


def pairs(
    files: Annotated[list[Path], Argument(metavar="FILE...", help="Files or folders, which form one corpus.")],
    *,
    permutations: Permutations = 10_000,
    null: Null = "corpus",
    lag: Annotated[int, Option(help="How many places apart the two signs stand.")] = 1,
    top: Annotated[int, Option(help="How many pairs to list above and below the twins. CSV lists all.")] = 15,
    damping: Annotated[float, Option(help="Added to each variance, so that rare pairs do not drown the rest.")] = 1.0,
    boundaries: Boundaries = "none",
    budget: Budget = "full",
    unique: Unique = False,
    seed: Seed = 0,
    threads: Threads = None,
    reading: Reading,
    output: Output,
) -> None:
    """Find the pairs that are commoner or rarer than in twins."""
    with output.working(files):
        result = symcore.pairs(
            reading.corpus(files),
            permutations=permutations,
            null=null,
            lag=lag,
            top=top,
            damping=damping,
            boundaries=boundaries,
            budget=parsed_budget(budget),
            unique=unique,
            rng=seed,
            threads=threads,
        )
    output.deliver(result)
