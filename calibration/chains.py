"""Chains of known order, for the methods that measure memory."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from calibration.sequences import Texts, chain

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
    """Independent signs, of which one in every `lag` + 1 repeats the sign `lag` places back."""
    signs = rng.integers(8, size=(texts, length))
    places = np.arange(length - 1, lag - 1, -lag - 1)
    signs[:, places] = signs[:, places - lag]
    return list(signs)
