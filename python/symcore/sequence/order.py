"""How much order a corpus has, beyond what its sign counts and text lengths imply."""

import math
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from numpy.typing import NDArray

from symcore import _core, checks
from symcore.corpus import Corpus
from symcore.errors import InputError
from symcore.result import PYTHON_ONLY, Result
from symcore.sequence.choices import Boundaries, Estimator, Null
from symcore.sequence.conventions import Budget, bounded, budget_size, sample
from symcore.sequence.duplicates import duplicates_note
from symcore.sequence.figures import Contrast, Figures, as_frame, contrast, figures, marker_note
from symcore.sequence.measurement import FEW_TWINS, Measurement, Twins
from symcore.sequence.spread import draw_twins

if TYPE_CHECKING:
    import polars as pl

MAX_CONTEXT = 5
MAX_LAGS = MAX_WINDOWS = 1000


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class OrderResult(Result, Figures):
    """The `Figures` of one corpus, and what else was asked for.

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
    null_distribution: NDArray[np.float64] = field(metadata=PYTHON_ONLY)
    corpus: Corpus = field(metadata=PYTHON_ONLY)


def order(
    corpus: Corpus,
    *,
    permutations: int = 10_000,
    null: Null = "corpus",
    budget: Budget = None,
    boundaries: Boundaries = "none",
    unique: bool = False,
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
        permutations: How many twins to draw, up to 100 million.
        null: What twins keep: the `corpus`'s sign counts, the signs `within` each text, the signs at each `position`
            among texts of one length, or each text's `pairs`.
        budget: Keep only this many signs from the start.
        boundaries: `markers` puts a start and an end sign around each text.
        unique: Count each distinct text once.
        context: How many earlier signs to condition on, 1 to 5.
        estimator: How to estimate entropy from counts.
        lags: Also measure the order between signs 1 to `lags` apart.
        windows: Also measure this many evenly spaced stretches of `budget` signs, or as many equal parts.
        blocks: Also estimate the entropy of blocks of 1 to 6 signs.
        rng: The seed.
        threads: How many threads to use. The numbers do not depend on it.
        executor: Draw the twins through this executor. The numbers do not depend on it.

    Example:
        >>> order(Corpus.from_texts(["abababab", "babab"])).entropy
        0.0
    """
    checks.choice("null", null, Null)
    checks.choice("boundaries", boundaries, Boundaries)
    checks.choice("estimator", estimator, Estimator)
    whole = sample(corpus, unique=unique)
    main = Measurement(
        corpus=sample(whole, budget=budget),
        permutations=checks.permutations(permutations),
        seed=checks.seed(rng),
        null=null,
        boundaries=boundaries,
        context=checks.whole("context", context, 1, MAX_CONTEXT),
        estimator=estimator,
    )
    furthest = 1 if lags is None else checks.whole("lags", lags, 1, MAX_LAGS)
    _refuse_nonsense(main, furthest, blocks)
    lagged = [replace(main, lag=lag) for lag in range(2, furthest + 1)]
    stretches = {} if windows is None else _stretches(main, whole, budget_size(budget), windows)

    jobs = [*lagged, *(job for measured in (main, *stretches.values()) for job in _with_gate(measured))]
    drawn = draw_twins(jobs, threads, executor)
    lag_rows = [{"lag": job.lag, **vars(contrast(job.observed(), next(drawn).entropies))} for job in lagged]
    found, twins = _next_figures(main, drawn)
    window_rows = [{"start": start, **vars(_next_figures(job, drawn)[0])} for start, job in stretches.items()]
    return replace(
        order_result(main, found, twins, budget=budget_size(budget), unique=unique),
        lags=None if lags is None else as_frame([{"lag": 1, **vars(found)}, *lag_rows], Contrast, {"lag": int}),
        windows=as_frame(window_rows, Figures, {"start": int}) if stretches else None,
        blocks=_blocks(main, checks.threads(threads)) if blocks else None,
    )


def order_result(
    job: Measurement, found: Figures, twins: NDArray[np.float64], *, budget: int | None, unique: bool
) -> OrderResult:
    twins.flags.writeable = False
    settings = {name: getattr(job, name) for name in ("permutations", "null", "boundaries", "context", "estimator")}
    return OrderResult(
        **vars(found),
        name=job.corpus.name,
        null_distribution=twins,
        corpus=job.corpus,
        seed=job.seed,
        conventions={**settings, "budget": budget, "unique": unique, "read_as": job.corpus.origin or None},
        notes=tuple(_notes(job, found, budget, unique)),
    )


def _refuse_nonsense(job: Measurement, furthest_lag: int, blocks: bool) -> None:
    if job.null == "pairs" and job.context == 1:
        raise InputError("the pairs null keeps every pair, so the entropy cannot change: use --context 2 or more")
    if job.estimator == "kneser-ney" and (job.context > 1 or blocks):
        raise InputError("Kneser-Ney smooths pairs alone: for longer contexts or --blocks, choose another estimator")
    if furthest_lag > 1 and job.context > 1:
        raise InputError("--lags conditions on one sign at a distance, --context on several neighbours: choose one")
    longest = int(job.corpus.lengths.max()) + 2 * (job.boundaries == "markers")
    for option, reach in (("--context", job.context), ("--lags", furthest_lag)):
        if reach >= longest:
            raise InputError(f"{job.corpus.name}: {option} {reach} needs a text of {reach + 1} signs or more")


def _stretches(main: Measurement, whole: Corpus, budget: int | None, windows: int) -> dict[int, Measurement]:
    """A measurement for each stretch, by the sign that it starts at."""
    count = checks.whole("windows", windows, 2, MAX_WINDOWS)
    size = whole.tokens // count if budget is None else budget
    if size < 2 or whole.tokens - size < count - 1:
        raise InputError(
            f"{whole.name}: its {whole.tokens:,} signs do not hold {count} different stretches of {max(size, 2):,}; "
            "lower --budget or --windows"
        )
    stretches = {}
    for start in ((whole.tokens - size) * window // (count - 1) for window in range(count)):
        part = replace(whole.stretch(size, start), name=f"{whole.name} from sign {start + 1:,}")
        stretches[start] = replace(main, corpus=sample(part))
        _refuse_nonsense(stretches[start], 1, blocks=False)
    return stretches


def _with_gate(job: Measurement) -> list[Measurement]:
    """The job, then if its twins do not meet the writing rule on the way, one whose twins do."""
    gate = replace(job, context=1, estimator="plug-in", permutations=min(job.permutations, FEW_TWINS))
    return [job] if job.is_plug_in_pairs else [job, gate]


def _next_figures(job: Measurement, drawn: Iterator[Twins]) -> tuple[Figures, NDArray[np.float64]]:
    twins = [next(drawn) for _ in _with_gate(job)]
    return figures(job, twins[0].entropies, twins[-1].passing / len(twins[-1].entropies)), twins[0].entropies


def _blocks(job: Measurement, threads: int) -> "pl.DataFrame":
    import polars as pl

    core, draws = bounded(job.corpus, job.boundaries), (job.seed, 0, min(job.permutations, FEW_TWINS))
    observed = _core.sequence.block_entropies(core, job.estimator)
    twins = _core.sequence.block_null(core, job.null, job.estimator, draws, threads)
    found = {size: contrast(bits, twins[:, size - 1]) for size, bits in enumerate(observed, 1) if bits is not None}
    most = math.log2(len(core.counts))
    rows = [
        (size, block.entropy, block.entropy / most if most else None, block.null_mean, block.order_bits)
        for size, block in found.items()
    ]
    schema = {"size": int, "entropy": float, "relative_entropy": float, "null_mean": float, "order_bits": float}
    return pl.DataFrame(rows, schema, orient="row")


def _notes(job: Measurement, found: Figures, budget: int | None, unique: bool) -> Iterator[str]:
    if budget is not None and found.tokens < budget:
        yield f"The corpus has {found.tokens:,} signs, fewer than the budget of {budget:,}."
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
    if repeats := duplicates_note(job.corpus, found.duplicate_share, job.null, job.seed, unique=unique):
        yield repeats
    if flipped := marker_note(job, found.verdict):
        yield flipped
    if not job.is_plug_in_pairs:
        yield "C_r, U_r and the verdict use plain counts of pairs, as the rule was published."
    if job.estimator == "kneser-ney":
        *_, fell_back = _core.sequence.kneser_ney_discounts(bounded(job.corpus, job.boundaries), 1)
        if fell_back:
            yield "Too few pairs are rare to estimate the Kneser-Ney discounts, so they are 0.5, 1 and 1.5."
