"""A semantic space beside its three matrix products and beside NumPy, and the whole command."""

from functools import partial

import numpy as np

import symcore
from bench.harness import Contender, command, compare, reference_data
from bench.reference import semantic as reference


def run() -> None:
    rng = np.random.default_rng(0)
    for size, text_count, length in (2000, 200, 2000), (2000, 700, 1500), (2000, 5000, 60), (300, 100, 100):
        weights = 1 / np.arange(10, size + 10)
        words = rng.choice(size, text_count * length, p=weights / weights.sum())
        texts = np.repeat(np.arange(text_count), length)
        corpus = symcore.Corpus.from_numbers(words, [length] * text_count)
        space = partial(symcore.semantic, corpus, splits=0, threads=1)
        title = f"{size:,} words in {text_count:,} texts"
        if size == 2000:
            counts, square = reference.table(words, texts), rng.random((size, size))
            compare(
                f"space of {title}",
                partial(space, permutations=0),
                {"three products": partial(_products, counts, square), "NumPy": partial(reference.space, counts)},
                goals={"three products": round(1 / 1.5, 2)},
            )
        twins = 6 if size == 2000 else 100
        compare(
            f"a shuffled twin of {title}",
            Contender(partial(space, permutations=twins), twins + 1),
            {"NumPy": partial(reference.shuffled_density, words, texts, rng)},
            goals={"NumPy": 5},
            rounds=2,
        )
    book = reference_data("books/en_melville_moby_dick.txt")
    arguments = (book, "--around", "whale") if book else ()
    command(f"symcore semantic, {'Moby Dick' if book else 'the example'}", "semantic", *arguments)


def _products(counts: np.ndarray, square: np.ndarray) -> None:
    for matrix in counts, square, square:
        matrix @ matrix.T
