from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import symcore
from symcore.cli.options import Permutations, Seed, Threads
from symcore.cli.output import Output
from symcore.cli.reading import TableReading


def intervals(
    file: Annotated[
        Path | None,
        Argument(help="A table with columns like x_lo and x_hi, or cells like [1, 3].  [default: a generated example]"),
    ] = None,
    *,
    clusters: Annotated[int | None, Option(help="How many to form.  [default: as many as --classes]")] = None,
    distance: Annotated[
        Literal["wasserstein", "l2", "adaptive-l2", "hausdorff", "tran-duckstein"],
        Option(help="How two intervals are compared."),
    ] = "wasserstein",
    classes: Annotated[str | None, Option(help="A column of known classes to score the clusters against.")] = None,
    variables: Annotated[
        str | None, Option(help="The intervals to use, by name and with commas between.  [default: all]")
    ] = None,
    standardize: Annotated[
        bool, Option("--standardize", help="Divide each variable by its standard deviation, as mixed units need.")
    ] = False,
    starts: Annotated[
        int | None, Option(help="Random starts; the best is kept.  [default: 200, up to 2,000 for small tables]")
    ] = None,
    permutations: Permutations = 99,
    seed: Seed = 0,
    threads: Threads = None,
    reading: TableReading,
    output: Output,
) -> None:
    """Cluster rows whose values are intervals."""
    from symcore.examples.intervals import CLASSES, example

    with output.working([file]):
        result = symcore.intervals(
            reading.table(file) if file else example(),
            clusters=clusters,
            distance=distance,
            classes=classes if file else classes or CLASSES,
            variables=None if variables is None else [name.strip() for name in variables.split(",")],
            standardize=standardize,
            starts=starts,
            permutations=permutations,
            name=file.name if file else "generated example",
            rng=seed,
            threads=threads,
        )
    output.deliver(result, example=None if file else "temperature ranges of 36 invented towns")
