"""Chains of known order, for the methods that measure memory."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from calibration.sequences import Texts, chain, independent, zipf

Maker = Callable[[Generator], Texts]


def long(rng: Generator, order: int = 1) -> Texts:
    return chain(rng, order, texts=12, length=250, strength=0.5)


def short(rng: Generator, order: int = 1, texts: int = 600) -> Texts:
    """Texts of 5 to 7 signs."""
    return [text[: rng.integers(5, 8)] for text in chain(rng, order, texts, length=7, strength=0.5)]


def by_site(rng: Generator) -> Texts:
    """Three sites, each with a first-order chain of its own."""
    return [names[text] for names in (rng.permutation(8) for _ in range(3)) for text in short(rng, texts=100)]


def opened(rng: Generator) -> Texts:
    """A fixed opening of three signs, and then independent ones."""
    return [np.r_[9, 9, 9, text] for text in rng.integers(4, size=(60, 9))]


def echoed(rng: Generator, lag: int, texts: int, length: int) -> Texts:
    """Three signs in ten repeat the one `lag` places back."""
    signs = rng.integers(8, size=(texts, length))
    for place in range(lag, length):
        signs[:, place] = np.where(rng.random(texts) < 0.3, signs[:, place - lag], signs[:, place])
    return list(signs)


def rare_at_edges(rng: Generator) -> Texts:
    """Independent words of a large vocabulary, with rarer ones first and last, as in the lines of some manuscripts."""
    texts = independent(rng, rng.integers(5, 9, 200), zipf(500))
    return [np.r_[rng.integers(2000), text[1:-1], rng.integers(2000)] for text in texts]
