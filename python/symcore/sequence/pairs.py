"""Which pairs carry the order, with p-values corrected over all pairs."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import ClassVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from symcore import _core, checks, progress
from symcore.corpus import Corpus
from symcore.errors import InputError
from symcore.result import PYTHON_ONLY, Result
from symcore.sequence.choices import Boundaries, Null
from symcore.sequence.conventions import Budget, bounded, budget_size, sample
from symcore.sequence.duplicates import duplicate_share, duplicates_note

LEVEL = 0.05
_FEWEST_TWINS = 19
_MARKERS = ("⟨start⟩", "⟨end⟩")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class PairsResult(Result):
    """The pairs that are commoner or rarer than in the twins.

    Each table has the columns `first second count null_mean null_sd z p_value`, with the signs as text. Means and
    deviations are over the twins and the corpus together, and each p-value is corrected over all tested pairs.

    Attributes:
        name: The corpus's name.
        texts: The number of texts measured.
        tokens: Their signs.
        types: Their distinct signs.
        tested: How many pairs occur at least three times in the corpus or in some twin.
        p_value: The smallest corrected p-value, which tests whether any pair departs from the null.
        critical_z: A pair whose |z| exceeds this has a p-value of at most 0.05.
        significant_above: How many such pairs are commoner than in the twins.
        significant_below: How many are rarer.
        above: The pairs with the highest z.
        below: The pairs with the lowest z, observed or not.
        pairs: Every tested pair, from the highest z to the lowest.
        null_distribution: Each twin's largest |z|.
    """

    method: ClassVar[str] = "pairs"

    name: str
    texts: int
    tokens: int
    types: int
    tested: int
    p_value: float
    critical_z: float | None
    significant_above: int
    significant_below: int
    above: pl.DataFrame
    below: pl.DataFrame
    pairs: pl.DataFrame = field(metadata=PYTHON_ONLY)
    null_distribution: NDArray[np.float64] = field(metadata=PYTHON_ONLY)


def pairs(
    corpus: Corpus,
    *,
    permutations: int = 10_000,
    null: Null = "corpus",
    lag: int = 1,
    top: int = 15,
    damping: float = 1.0,
    boundaries: Boundaries = "none",
    budget: Budget = None,
    unique: bool = False,
    rng: checks.Rng = 0,
    threads: int | None = None,
) -> PairsResult:
    """Set each pair's count beside its counts in shuffled twins, and correct by the largest |z| of each twin.

    Args:
        corpus: The texts to measure.
        permutations: How many twins to draw.
        null: What twins keep: the corpus's sign counts, each text's own signs ("within"), the signs at each
            "position", or each text's "pairs" of neighbours, which needs a `lag` of 2 or more.
        lag: How many places apart the two signs stand.
        top: How many pairs to list in `above` and in `below`.
        damping: Added to each variance: z = (count − mean) / √(variance + damping). Without it, chance meetings of
            rare signs give every twin a huge largest |z|, which hides the pairs that matter.
        boundaries: With "markers", each text gets a start and an end sign, whose pairs are tested too.
        budget: Keep only so many signs from the start.
        unique: Whether to count each distinct text once.
        rng: The seed.
        threads: How many threads to use; by default one for each core.
    """
    checks.choice("null", null, Null)
    lag, top = checks.whole("lag", lag, 1, _core.MAX_SIGNS), checks.whole("top", top, 1, _core.MAX_SIGNS)
    permutations, seed, threads = checks.permutations(permutations), checks.seed(rng), checks.threads(threads)
    if not isinstance(damping, Real) or not 0 <= float(damping) < math.inf:
        raise InputError(f"damping must be a number of at least 0, not {damping!r}")
    if null == "pairs" and lag == 1:
        raise InputError("the pairs null keeps every pair of neighbours: choose another, or a --lag of 2 or more")
    corpus = sample(corpus, budget=budget, unique=unique)
    core = bounded(corpus, boundaries)
    if np.diff(core.offsets).max() <= lag:
        raise InputError(f"{corpus.name}: no text has two signs {lag:,} apart; lower --lag")

    with progress.stage(0, 1, 3):
        test = _core.sequence.PairTest(core, null, lag, (seed, 0, permutations), threads)
    with progress.stage(1, 1, 3):
        columns = test.columns()
    means, deviations = columns["null_mean"], columns["null_sd"]
    scales = 1 / np.where(deviations > 0, np.sqrt(deviations**2 + float(damping)), np.inf)
    # The core scores the twins by the same two operations, so equal counts tie exactly.
    columns["z"] = (columns["count"] - means) * scales
    with progress.stage(2, 1, 3):
        maxima = test.maxima(means, scales)
    rising = np.sort(maxima)
    # The corpus's own largest |z| reaches every pair's, which is the 1.
    p_values = (1 + permutations - np.searchsorted(rising, np.abs(columns["z"]))) / (permutations + 1)
    labels = pl.Series([*map(str, corpus.labels), *_MARKERS], dtype=pl.String)
    table = (
        pl.DataFrame(columns | {"p_value": p_values})
        .sort("z", descending=True, maintain_order=True)
        .with_columns(*(pl.lit(labels).gather(pl.col(sign)).alias(sign) for sign in ("first", "second")))
        .with_columns(z=pl.when(pl.col("null_sd") > 0).then("z"))
    )
    above, below = table.filter(pl.col("z") > 0), table.filter(pl.col("z") < 0).reverse()
    allowed = (permutations + 1) // (_FEWEST_TWINS + 1)
    result = PairsResult(
        name=corpus.name,
        texts=corpus.texts,
        tokens=corpus.tokens,
        types=corpus.types,
        tested=len(table),
        p_value=float(p_values.min(initial=1)),
        critical_z=float(rising[-allowed]) if allowed else None,
        significant_above=int((above["p_value"] <= LEVEL).sum()),
        significant_below=int((below["p_value"] <= LEVEL).sum()),
        above=above.head(top),
        below=below.head(top),
        pairs=table,
        null_distribution=maxima,
        seed=seed,
        conventions={
            "permutations": permutations,
            "null": null,
            "lag": lag,
            "damping": float(damping),
            "boundaries": boundaries,
            "budget": budget_size(budget),
            "unique": unique,
        },
    )
    return replace(
        result,
        notes=(
            (
                *_notes(result),
                *filter(None, [duplicates_note(corpus, duplicate_share(corpus), null, seed, unique=unique)]),
            )
        ),
    )


def _notes(result: PairsResult) -> Iterator[str]:
    if not result.tested:
        yield f"No pair occurs {_core.sequence.LEAST_PAIR_COUNT} times in the corpus or in any twin, so none is tested."
    if fixed := result.pairs["z"].null_count():
        yield f"Pairs whose count cannot vary under this null have no z and p = 1: {fixed:,} of {result.tested:,}."
    if result.critical_z is None:
        yield f"With fewer than {_FEWEST_TWINS} twins no p-value can reach {LEVEL}."
