"""The corrected test of each pair."""

from functools import partial
from itertools import islice

import symcore
from bench import harness
from bench.reference import order
from bench.reference import pairs as reference
from bench.suites.estimators import samples


def run() -> None:
    for title, corpus, twins in samples(14_000_000):
        harness.compare(
            f"pairs, {title}, {twins:,} twins",
            partial(symcore.pairs, corpus, null="corpus", permutations=twins, threads=1),
            {"NumPy": lambda corpus=corpus, twins=twins: reference.pairs(corpus, islice(order.twins(corpus), twins))},
            goals={"NumPy": 5},
            rounds=2,
        )
