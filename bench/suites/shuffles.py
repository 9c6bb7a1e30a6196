"""Twins handed to Python one at a time."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice

import symcore
from bench import harness
from bench.reference import order
from bench.suites.estimators import samples
from symcore import Corpus
from symcore.sequence.shuffles import shuffled_signs


def _drain(twins: Callable[..., Iterable[object]], *arguments: object, **options: object) -> None:
    deque(twins(*arguments, **options), 0)


def _arrays(corpus: Corpus, twins: int) -> Iterable[order.Ints]:
    return islice(order.twins(corpus), twins)


def _corpora(corpus: Corpus, twins: int) -> Iterable[Corpus]:
    return (corpus.rearranged(signs, corpus.lengths) for signs in _arrays(corpus, twins))


def run() -> None:
    for title, corpus, twins in samples(10_000_000):
        for kind, ours, peer in (("arrays", shuffled_signs, _arrays), ("corpora", symcore.shuffles, _corpora)):
            harness.compare(
                f"{twins:,} twins as {kind}, {title}",
                partial(_drain, ours, corpus, permutations=twins, threads=1),
                {"NumPy": partial(_drain, peer, corpus, twins)},
                goals={"NumPy": 5},
                rounds=2,
            )
