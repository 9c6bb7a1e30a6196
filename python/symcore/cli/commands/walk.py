from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import symcore
from symcore.cli.options import Permutations, Seed, Threads
from symcore.cli.output import Output
from symcore.cli.reading import Reading, documents
from symcore.errors import InputError


@dataclass(frozen=True)
class _WalkReading(Reading):
    """Characters keep the spaces and stops of prose, which no kind of sign in a corpus does."""

    signs: Annotated[
        Literal["auto", "characters", "tokens", "words", "letters"],
        Option(help="What to walk over; auto is the characters of prose, and otherwise tokens."),
    ] = "auto"  # type: ignore[assignment]


def walk(
    files: Annotated[
        list[Path] | None,
        Argument(metavar="[FILE]...", help="Files or folders, joined in order.  [default: a generated example]"),
    ] = None,
    *,
    coding: Annotated[
        Literal["auto", "five-bit", "rank", "random", "numbers"],
        Option(help="How signs become steps; auto is five-bit for Latin prose, numbers for decimals, otherwise rank."),
    ] = "auto",
    up: Annotated[
        list[str] | None, Option(metavar="SIGN", help="Step up for this sign and down for the rest. Repeatable.")
    ] = None,
    lags: Annotated[
        str | None,
        Option(metavar="N,N,...", help="In signs.  [default: 16, 32, 64... up to a fiftieth of the length]"),
    ] = None,
    degree: Annotated[int, Option(help="Of the polynomial that DFA takes out of each window.")] = 1,
    block: Annotated[int, Option(help="How many signs stay together in a shuffle.")] = 1,
    permutations: Permutations = 99,
    seed: Seed = 0,
    threads: Threads = None,
    reading: _WalkReading,
    output: Output,
) -> None:
    """Measure long-range correlation, by a random walk and DFA."""
    from symcore.examples.walk import example

    try:
        chosen = None if lags is None else [int(lag) for lag in lags.replace(",", " ").split()]
    except ValueError as error:
        raise InputError(f"--lags takes whole numbers with commas between, such as 16,32,64, not {lags!r}") from error
    with output.working(files):
        data = _read(files, reading) if files else example()
        result = symcore.walk(
            data,
            signs="auto" if isinstance(data, symcore.Corpus) else reading.signs,
            coding=coding,
            up=up,
            lags=chosen,
            degree=degree,
            block=block,
            permutations=permutations,
            name=getattr(data, "name", "generated example"),
            rng=seed,
            threads=threads,
        )
    output.deliver(result, example=None if files else "random syllables whose mix drifts")


def _read(files: list[Path], reading: _WalkReading) -> "dict[str, str] | symcore.Corpus":
    """Plain text as it stands, and anything else as a corpus."""
    from symcore.readers.documents import NotPlainTextError

    is_plain = replace(reading, signs="auto", encoding=None, texts="line") == _WalkReading()
    if reading.signs == "characters":
        if not is_plain:
            raise InputError("--signs characters reads plain text as it stands; of the other options, use --encoding")
        return documents(files, encoding=reading.encoding)
    if reading.signs == "auto" and is_plain:
        try:
            return documents(files, encoding=reading.encoding)
        except NotPlainTextError as error:
            if not all(path.is_file() or path.is_dir() for path in files):
                raise InputError("a pipe of anything but plain text needs its --input-format") from error
    if is_plain and reading.signs in {"words", "letters"}:
        reading = replace(reading, texts="file")
    return replace(reading, signs="tokens" if reading.signs == "auto" else reading.signs).corpus(files)
