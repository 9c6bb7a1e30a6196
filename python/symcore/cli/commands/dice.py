from typing import Annotated

from typer import Option

import symcore
from symcore.cli.options import Seed, Threads
from symcore.cli.output import Output


def dice(
    *,
    rolls: Annotated[int, Option(help="How many corpora to roll for each reading of what a sign is.")] = 4000,
    sweep_rolls: Annotated[int, Option(help="How many to roll at each size of the sweep; 0 leaves it out.")] = 100,
    seed: Seed = 0,
    threads: Threads = None,
    output: Output,
) -> None:
    """Run the Lee-Jonathan-Ziman rule for writing on dice rolls."""
    with output.working():
        result = symcore.dice(rolls=rolls, sweep_rolls=sweep_rolls, rng=seed, threads=threads)
    output.deliver(result)
