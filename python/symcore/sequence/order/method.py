"""How much order a corpus has, beyond what its sign counts and text lengths imply."""

import math
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from symcore import checks
from symcore.by_group import groupable
from symcore.corpus import Corpus
from symcore.errors import InputError, option
from symcore.resampling.comparison import Floats
from symcore.resampling.job import Job, Values
from symcore.resampling.nulls import NullName
from symcore.resampling.runner import run_all
from symcore.resampling.settings import Boundaries, Budget, Settings
from symcore.result import PYTHON_ONLY, Result
from symcore.sequence.duplicates import duplicates_note
from symcore.sequence.order.numbers import (
    FEW_TWINS,
    Contrast,
    Numbers,
    as_frame,
    contrast,
    jobs_for,
    marker_note,
    next_numbers,
)
from symcore.statistics.blocks import Blocks
from symcore.statistics.entropy import MAX_LAG, Entropy, Estimator

if TYPE_CHECKING:
    import polars as pl

MAX_WINDOWS = 1000


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class OrderResult(Result, Numbers):
    """The `Numbers` of one corpus, and what else was asked for.

    Attributes:
        name: The corpus's name.
        lags: For each distance, the entropy of a sign given the one that far back, beside the twins'.
        windows: The figures of each stretch, with the sign that it starts at.
        blocks: The entropy of blocks of 1 to 6 signs, beside the twins' mean.
        null_distribution: Each twin's entropy.
        corpus: The signs that were measured.
    """

    method: ClassVar[str] = "order"

    name: str
    lags: "pl.DataFrame | None" = None
    windows: "pl.DataFrame | None" = None
    blocks: "pl.DataFrame | None" = None
    null_distribution: Floats = field(metadata=PYTHON_ONLY)
    corpus: Corpus = field(metadata=PYTHON_ONLY)


@groupable
def order(
    corpus: Corpus,
    *,
    permutations: int = 10_000,
    null: NullName | None = None,
    block: int | None = None,
    strata: str | Iterable[str] | None = None,
    budget: Budget = None,
    boundaries: Boundaries = "none",
    unique: bool = False,
    collapse_runs: bool = False,
    context: int = 1,
    estimator: Estimator = "plug-in",
    lags: int | None = None,
    windows: int | None = None,
    blocks: bool = False,
    rng: checks.Rng = 0,
    threads: int | None = None,
    executor: Executor | None = None,
) -> OrderResult:
    """Set the conditional entropy of a corpus beside that of its shuffled twins.

    Args:
        corpus: The texts.
        context: How many earlier signs to condition on, 1 to 5.
        estimator: How to estimate entropy from counts.
        lags: Also measure the order between signs 1 to this many apart.
        windows: Also measure this many evenly spaced stretches as long as the budget, or as many equal parts.
        blocks: Also estimate the entropy of blocks of 1 to 6 signs.

    Examples:
        >>> order(Corpus.from_texts(["abababab", "babab"])).entropy
        0.0
    """
    settings, entropy = Settings.of(locals()), Entropy(context, estimator)
    whole = settings.whole(corpus)
    corpus = settings.with_pairs(whole)
    lagged = [
        replace(entropy, lag=lag + 1) for lag in range(0 if lags is None else checks.whole("lags", lags, 1, MAX_LAG))
    ]
    if estimator == "kneser-ney" and (context > 1 or blocks):
        raise InputError(
            f"Kneser-Ney smooths pairs alone: for longer contexts or {option('blocks', True)}, choose another estimator"
        )
    if len(lagged) > 1 and context > 1:
        raise InputError(
            f"{option('lags')} conditions on one sign at a distance, {option('context')} on several neighbours: "
            "choose one"
        )
    settings.refuse_fixed(
        "the entropy",
        *(each.depends_on for each in (entropy, *lagged)),
        remedy=f", or a longer {option('context')} or {option('lags')}",
    )
    stretches = {} if windows is None else _stretches(whole, settings, windows)
    main, *parts = (jobs_for(part, settings, entropy) for part in (corpus, *stretches.values()))
    for job, name, reach in (main[0], "lags", len(lagged)), *((jobs[0], "context", context) for jobs in (main, *parts)):
        if reach >= np.diff(job.core.offsets).max():
            raise InputError(f"{job.corpus.name}: {option(name, reach)} needs a text of {reach + 1} signs or more")
    lag_job = [main[0].measuring(*lagged)] if lagged else []
    block_job = [Job.of(corpus, settings, Blocks(estimator), most=FEW_TWINS)] if blocks else []  # type: ignore[arg-type]

    drawn = run_all([*main, *lag_job, *block_job, *chain(*parts)], settings)
    return replace(
        order_result(main[0], settings, *next_numbers(main, drawn)),
        lags=_lags(lag_job[0], next(drawn)) if lagged else None,
        blocks=_blocks(block_job[0], next(drawn)) if blocks else None,
        windows=_windows(stretches, parts, drawn) if stretches else None,
    )


def order_result(job: Job, settings: Settings, numbers: Numbers, twins: Floats) -> OrderResult:
    twins.flags.writeable = False
    entropy = {name: vars(job.statistics[0])[name] for name in ("context", "estimator")}
    return OrderResult(
        **vars(numbers),
        name=job.corpus.name,
        null_distribution=twins,
        corpus=job.corpus,
        seed=job.seed,
        conventions={**settings.conventions, **entropy, "read_as": job.corpus.origin or None},
        notes=tuple(filter(None, _notes(job, settings, numbers))),
    )


def _stretches(whole: Corpus, settings: Settings, windows: int) -> dict[int, Corpus]:
    """Evenly spaced stretches, by the sign that each starts at."""
    count = checks.whole("windows", windows, 2, MAX_WINDOWS)
    size = settings.budget or whole.tokens // count
    if size < 2 or whole.tokens - size < count - 1:
        raise InputError(
            f"{whole.name}: its {whole.tokens:,} signs do not hold {count} different stretches of {max(size, 2):,}; "
            f"lower {option('budget')} or {option('windows')}"
        )
    return {
        start: settings.with_pairs(replace(whole.stretch(size, start), name=f"{whole.name} from sign {start + 1:,}"))
        for start in ((whole.tokens - size) * window // (count - 1) for window in range(count))
    }


def _windows(starts: Iterable[int], parts: list[list[Job]], drawn: Iterator[Values]) -> "pl.DataFrame":
    rows = [{"start": start, **vars(next_numbers(jobs, drawn)[0])} for start, jobs in zip(starts, parts, strict=True)]
    return as_frame(rows, Numbers, {"start": int})


def _contrasts(job: Job, drawn: Values) -> dict[int, Contrast]:
    """The contrast of each value that is defined, by its place from 1."""
    observed, twins = np.hstack(job.observe().rows)[0], np.hstack(drawn.rows)
    return {place: contrast(bits, twins[:, place - 1]) for place, bits in enumerate(observed, 1) if not np.isnan(bits)}


def _lags(job: Job, drawn: Values) -> "pl.DataFrame":
    return as_frame([{"lag": lag, **vars(row)} for lag, row in _contrasts(job, drawn).items()], Contrast, {"lag": int})


def _blocks(job: Job, drawn: Values) -> "pl.DataFrame":
    import polars as pl

    most = math.log2(len(job.core.counts))
    rows = [
        (size, block.entropy, block.entropy / most if most else None, block.null_mean, block.order_bits)
        for size, block in _contrasts(job, drawn).items()
    ]
    schema = {"size": int, "entropy": float, "relative_entropy": float, "null_mean": float, "order_bits": float}
    return pl.DataFrame(rows, schema, orient="row")


def _notes(job: Job, settings: Settings, found: Numbers) -> Iterator[str | None]:
    entropy = job.statistics[0]
    yield from settings.notes(job.corpus, found.moved)
    if found.null_sd is None:
        yield "One twin has no spread, so there is no z."
    elif found.z is None:
        yield "Every twin has the same entropy, so there is no z."
    if found.relative_entropy is None:
        yield "With one sign type there is no relative entropy."
    if found.u_r is None:
        yield "U_r is undefined, because there are no more pair types than sign types."
    if found.repetition_rate is None:
        yield "No text repeats a sign, so there is no repetition rate."
    yield duplicates_note(job, unique=settings.unique)
    yield marker_note(job, found.verdict)
    if entropy != Entropy():
        yield "C_r, U_r and the verdict use plain counts of pairs, as the rule was published."
    if entropy == Entropy(estimator="kneser-ney") and job.observe().totals[0][0].any():
        yield "Too few pairs are rare to estimate the Kneser-Ney discounts, so they are 0.5, 1 and 1.5."
