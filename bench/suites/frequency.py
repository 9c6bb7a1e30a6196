"""Random Group Formation, the Random Book Transformation and shuffled parts."""

import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np

import symcore
from bench import harness
from bench.harness import Contender
from bench.reference import frequency as reference
from symcore.examples.frequency import example
from symcore.laws.frequency.parts import PartSlopes
from symcore.laws.rbt import rbt
from symcore.laws.rgf import rgf

PARTS = [2, 5, 10, 20, 50, 100]


@contextmanager
def novel() -> Iterator[Path]:
    """Moby Dick, or else made-up words to the same length."""
    with tempfile.TemporaryDirectory() as folder:
        made_up = Path(folder, "made-up.txt")
        made_up.write_text(" ".join(next(iter(example())) * 7))
        yield harness.reference_data("books/en_melville_moby_dick.txt") or made_up


def zipf_text(tokens: int) -> symcore.Corpus:
    return symcore.Corpus.from_texts([np.random.default_rng(0).zipf(1.2, tokens) % 2_000_000])


def truncated_power_law(counts: np.ndarray) -> object:
    import powerlaw

    with warnings.catch_warnings(action="ignore"):
        return powerlaw.Fit(counts, discrete=True, xmin=1, verbose=False).truncated_power_law.parameter1


def run() -> None:
    with novel() as path:
        harness.command(f"frequency {path.name}", "frequency", path, limit=2)
        book = symcore.read(path, signs="words", texts="file")
    counts = book.counts
    harness.compare(
        "RGF fit of a novel's counts",
        lambda: rgf(counts.sum(), len(counts), counts.max()),
        {
            "powerlaw": partial(truncated_power_law, counts),
            "NumPy": partial(reference.rgf, book.tokens, book.types, counts.max()),
        },
        goals={"powerlaw": 5},
        rounds=2,
    )
    harness.compare("RGF fit of 100 million words (limit 1 s)", partial(rgf, 10**8, 10**6, 6 * 10**6), {})
    size = book.tokens // 10
    harness.compare("exact RBT of a novel", partial(rbt, counts, size), {"NumPy": partial(reference.rbt, counts, size)})
    for corpus, twins in ((zipf_text(5000), 2000), (book, 300), (zipf_text(2_000_000), 40)):
        harness.compare(
            f"shuffled parts, {corpus.tokens:,} words, per twin",
            harness.drawing(corpus, PartSlopes(PARTS), twins),
            {"NumPy": Contender(partial(reference.shuffled_slopes, corpus.signs, PARTS, twins // 10), twins // 10)},
            goals={"NumPy": 5},
            rounds=2,
        )
        whole = partial(symcore.frequency, corpus, threads=1)
        harness.compare(f"frequency(), {corpus.tokens:,} words", whole, {}, rounds=1)
