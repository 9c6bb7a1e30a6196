from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import symcore
from symcore.cli.options import Permutations, Seed, Threads
from symcore.cli.output import Output
from symcore.cli.reading import Reading
from symcore.cli.twins import Budget, Unique, parsed_budget


def curve(
    files: Annotated[
        list[Path] | None, Argument(metavar="[FILE]...", help="Your own systems: a file or a folder each.")
    ] = None,
    *,
    panel: Annotated[bool, Option(help="Whether to measure the known systems too.")] = True,
    estimator: Annotated[
        Literal["plug-in", "kneser-ney"], Option(help="Take the counts as they are, or smooth them as Rao et al. did.")
    ] = "plug-in",
    others: Annotated[
        Literal["drop", "merge"], Option(help="Drop the pairs that have a rarer sign, or merge those signs into one.")
    ] = "drop",
    step: Annotated[int, Option(help="How many more signs each point keeps.")] = 20,
    largest: Annotated[int, Option(help="The most signs to keep.")] = 400,
    permutations: Permutations = 100,
    budget: Budget = "7000",
    null: Annotated[
        Literal["corpus", "within", "position"],
        Option(help="What twins keep: the corpus's sign counts, each text's own signs, or the signs at each position."),
    ] = "corpus",
    unique: Unique = False,
    added: Annotated[bool, Option(help="Whether the systems from `symcore corpora add` take part.")] = True,
    seed: Seed = 0,
    threads: Threads = None,
    reading: Reading,
    output: Output,
) -> None:
    """Draw Rao's entropy curve beside twins and known systems."""
    with output.working(files):
        result = symcore.curve(
            *map(reading.corpus, files or ()),
            panel=panel,
            estimator=estimator,
            others=others,
            step=step,
            largest=largest,
            permutations=permutations,
            budget=parsed_budget(budget),
            null=null,
            unique=unique,
            added=added,
            rng=seed,
            threads=threads,
        )
    output.deliver(result)
