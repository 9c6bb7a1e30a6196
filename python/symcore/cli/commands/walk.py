from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

import symcore
from symcore.cli.options import Permutations, Seed, Threads
from symcore.cli.output import Output, note
from symcore.cli.reading import Reading
from symcore.errors import InputError

if TYPE_CHECKING:
    from symcore.corpus import Corpus


@dataclass(frozen=True)
class _ProseReading(Reading):
    """Prose keeps its spaces and stops, which no kind of `signs` does, so here `signs` may be left out."""

    signs: Annotated[
        Literal["tokens", "words", "letters"] | None,
        Option(help="Walk over these.  [default: the characters of plain prose, otherwise tokens]"),
    ] = None  # type: ignore[assignment]

    def data(self, paths: list[Path]) -> "tuple[str | Corpus, str]":
        if self == _ProseReading(encoding=self.encoding, texts=self.texts):
            try:
                documents = symcore.read_documents(paths, encoding=self.encoding)
            except InputError:
                # Another format, or a fault that its reader will name. A pipe cannot be read twice.
                if not all(path.is_file() or path.is_dir() for path in paths):
                    raise
            else:
                name = next(iter(documents)) + (f" and {len(documents) - 1:,} more" if len(documents) > 1 else "")
                text = "\n".join(documents.values())
                note(f"Read {name} (plain text{', joined in order' * (len(documents) > 1)}): {len(text):,} characters.")
                return text, name
        corpus = replace(self, signs=self.signs or "tokens").corpus(paths)
        return corpus, corpus.name


def walk(
    files: Annotated[
        list[Path] | None, Argument(help="Files or folders, joined in order.  [default: a generated example]")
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
    reading: _ProseReading,
    output: Output,
) -> None:
    """Measure long-range correlation, by a random walk and by DFA."""
    try:
        chosen = None if lags is None else [int(lag) for lag in lags.replace(",", " ").split()]
    except ValueError as error:
        raise InputError(f"--lags takes whole numbers with commas between, such as 16,32,64, not {lags!r}") from error
    with output.working(files):
        data, name = reading.data(files) if files else (None, None)
        result = symcore.walk(
            data,
            coding=coding,
            up=up,
            lags=chosen,
            degree=degree,
            block=block,
            permutations=permutations,
            name=name,
            rng=seed,
            threads=threads,
        )
    output.deliver(result)
