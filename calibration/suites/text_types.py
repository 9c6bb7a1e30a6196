"""What `text-types` selects, its p-values, and the F-measure that it prints for the first step."""

from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import f1_score

import symcore
from calibration.harness import LEVEL, Claim, Simulation
from symcore.grouping.text_types.signatures import signatures
from symcore.text.outline import Block

# The mean paragraphs in a document, sentences in a paragraph and words in a sentence.
_NEWS, _ESSAY, _RECIPE, _NOTE = (6, 1.5, 22), (3, 6, 24), (8, 1.3, 8), (1.2, 1.3, 6)
# Fewer permutations than the default cost less, and the tests are no less exact.
_RUN = partial(symcore.text_types, permutations=99, threads=1)
_PUBLISHED: dict[str, Any] = {"selection": "published", "keep_copies": True}


def _documents(rng: np.random.Generator, shape: tuple[float, ...], count: int) -> list[list[Block]]:
    paragraphs, sentences, words = np.subtract(shape, 1)
    return [
        [Block("paragraph", (1 + rng.poisson(words, 1 + more)).tolist()) for more in rng.poisson(sentences, 1 + extra)]
        for extra in rng.poisson(paragraphs, count)
    ]


def _alike(shape: tuple[float, ...], sizes: list[int], copies: int, seed: int) -> tuple[bool, ...]:
    rng = np.random.default_rng(seed)
    categories = {str(n): _documents(rng, shape, size) * copies for n, size in enumerate(sizes)}
    result = _RUN(categories, cutoff=0, rng=seed)
    published = _RUN(categories, cutoff=0, rng=seed, **_PUBLISHED)
    return bool(result.selected), *(result.scores["p_value"] <= LEVEL), bool(published.selected)


def _cloned(clones: int, seed: int) -> tuple[bool, ...]:
    rng = np.random.default_rng(seed)
    shapes = [_NEWS, _ESSAY, _RECIPE]
    shapes += [shapes[n % 3] for n in range(clones)]
    categories = {str(n): _documents(rng, shape, 12) for n, shape in enumerate(shapes)}
    result, published = (_RUN(categories, cutoff=0, rng=seed, **options) for options in ({}, _PUBLISHED))
    kinds = {shapes[int(name)] for name in result.selected}
    overall = result.scores["p_value"] <= LEVEL
    return len(result.selected) > len(kinds), len(kinds) == 3, overall.all(), len(published.selected) > 3


def _optimism(seed: int) -> tuple[bool, ...]:
    rng = np.random.default_rng(seed)
    shapes = {str(n): (6, 2, rng.normal(20, 0.4)) for n in range(15)}
    categories = {name: _documents(rng, shape, 12) for name, shape in shapes.items()}
    step = _RUN(categories, permutations=0, rng=seed).ranking
    logs = np.log1p(signatures([blocks for documents in categories.values() for blocks in documents]))
    pair = step["category"][:2]
    centroids = logs.reshape(15, 12, -1).mean(axis=1)[[int(name) for name in pair]]
    fresh = np.log1p(signatures([blocks for name in pair for blocks in _documents(rng, shapes[name], 100)]))
    predicted = np.square((fresh[:, None] - centroids) / logs.std(axis=0).clip(1e-9)).sum(axis=2).argmin(axis=1)
    truth = f1_score(np.repeat([0, 1], 100), predicted, average="weighted")
    return step["f_measure"][0] > truth + 0.25, step["in_sample"][0] > truth + 0.25


_COMMAND = "text-types --cutoff 0"
_OLD = "`--selection published --keep-copies`: "
_ALIKE = (
    Claim("Categories are selected", "false"),
    Claim("All together, the centroid has p ≤ 0.05", "false"),
    Claim("All together, Ward linkage has p ≤ 0.05", "false"),
    Claim(_OLD + "categories are selected", "published"),
)
_CLONED = (
    Claim("Two categories of one kind are selected", "false"),
    Claim("All three kinds are selected", "power"),
    Claim("All together, both learners have p ≤ 0.05", "power"),
    Claim(_OLD + "two of one kind are selected", "published"),
)
SIMULATIONS = [
    Simulation(
        _COMMAND, "Ten like categories of 3 to 6", partial(_alike, _NEWS, [3, 4, 6] * 3 + [5], 1), _ALIKE, quick=8
    ),
    Simulation(
        _COMMAND, "Three like categories, each document twice", partial(_alike, _NEWS, [8] * 3, 2), _ALIKE, quick=8
    ),
    Simulation(
        _COMMAND,
        "Like categories of 30 and 150 short notes, whose outlines repeat",
        partial(_alike, _NOTE, [30, 150], 1),
        _ALIKE,
        quick=8,
    ),
    Simulation(_COMMAND, "Three kinds, one of them in two categories", partial(_cloned, 1), _CLONED, quick=8),
    Simulation(_COMMAND, "Three kinds, each in three categories", partial(_cloned, 6), _CLONED, quick=8),
    Simulation(
        "text-types",
        "Fifteen nearly like categories of 12",
        _optimism,
        (
            Claim("The first F-measure is 0.25 above that on fresh documents", "false"),
            Claim("`--selection published`: the same", "published"),
        ),
        quick=8,
    ),
]
