"""The corrected test of each pair."""

from functools import partial

import symcore
from bench import harness
from bench.reference import pairs as reference
from bench.reference.estimators import twins as shuffled
from bench.suites.estimators import samples


def run() -> None:
    for title, corpus, twins in samples(14_000_000):
        harness.compare(
            f"pairs, {title}, {twins:,} twins",
            partial(symcore.pairs, corpus, permutations=twins, threads=1),
            {"NumPy": lambda corpus=corpus, twins=twins: reference.pairs(corpus, shuffled(corpus, twins))},
            goals={"NumPy": 5},
            rounds=2,
        )
