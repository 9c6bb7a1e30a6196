"""Segments of shuffled twins, and their fits."""

from functools import partial

import numpy as np

import symcore
from bench import harness
from bench.harness import Contender
from bench.reference import segments as reference
from bench.suites.frequency import novel, zipf_text
from symcore.laws.segments.text import Cut, SegmentCounts


def run() -> None:
    with novel() as path:
        for kind in "LF":
            harness.command(
                f"segments {kind} {path.name}", "segments", path, "--kind", kind, "--language", "en", limit=2
            )
        book = symcore.read(path, signs="words", texts="file")
    cases = [(book.stretch(2000), "L", 40_000), (book, "L", 1000), (book, "F", 1000), (zipf_text(2_000_000), "F", 100)]
    for corpus, kind, twins in cases:
        text = symcore.segments(corpus, kind=kind, language="en", permutations=1, refits=0).texts[0]
        codes = np.unique(text.values, return_inverse=True)[1].astype(np.uint16)
        values = symcore.Corpus.from_numbers(codes, [len(codes)])
        harness.compare(
            f"{kind}-segments, {corpus.tokens:,} words, per twin",
            harness.drawing(values, SegmentCounts(np.array(values.labels)), twins, "within"),
            {"NumPy": Contender(partial(reference.shuffled, codes, twins // 10), twins // 10)},
            goals={"NumPy": 5},
            rounds=2,
        )
        harness.compare(
            f"{kind}-segments, {corpus.tokens:,} words, all six fits",
            lambda codes=codes: Cut(codes).fits(1.0, published=True),
            {"SciPy": partial(reference.fit_all, codes)},
            goals={"SciPy": 2},
            rounds=2,
        )
