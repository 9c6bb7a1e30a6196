"""Long-range correlation: how far a walk driven by a text strays, beside the walks of its shuffles."""

from collections.abc import Hashable, Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from symcore import _core, checks
from symcore.by_group import groupable
from symcore.corpus import Corpus
from symcore.errors import InputError, option
from symcore.laws.walk.coding import Coding, steps_of
from symcore.laws.walk.signs import Signs
from symcore.resampling.comparison import Comparison, Floats, compare
from symcore.resampling.job import Job
from symcore.resampling.nulls import NullName
from symcore.resampling.runner import run
from symcore.resampling.settings import Settings
from symcore.resampling.statistic import Statistic
from symcore.result import PYTHON_ONLY, Result

SHORTEST_LAG = 16
WINDOWS_AT_LONGEST_LAG = 50
FEWEST_LAGS = 3
MAX_DEGREE, MAX_LAGS, MAX_TWINS = 4, 200, 100_000


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Walk(Result):
    """How the fluctuations of a walk grow with the lag. Independent steps give exponents of 0.5.

    Attributes:
        name: What was measured.
        signs: Its length in the unit that `conventions` names, which is also the unit of the lags.
        bits: The steps that each sign takes.
        alpha: The slope of ln F on ln lag.
        shuffled_alpha: Its mean over the shuffles, with their standard deviation `shuffled_sd`.
        p_value: The share of shuffles with at least this `alpha`, the original counted among them.
        dfa_alpha: The slope for detrended fluctuation analysis; the next three are as for `alpha`.
        moved: The mean share of places at which a shuffle differs from the original.
        fluctuations: For each `lag` (in signs; `steps` in steps): `f` and `dfa`, and for each the slope from the lag
            before (`f_slope`), and the shuffles' mean (`shuffled_f`) and central 95% (`shuffled_f_low`, `_high`).
        codes: Each `sign` with its `count` and `code`; `None` for a series of numbers. Not in JSON.
    """

    method: ClassVar[str] = "walk"

    name: str
    signs: int
    bits: int
    alpha: float | None
    shuffled_alpha: float | None
    shuffled_sd: float | None
    p_value: float | None
    dfa_alpha: float | None
    shuffled_dfa_alpha: float | None
    shuffled_dfa_sd: float | None
    dfa_p_value: float | None
    moved: float | None
    fluctuations: pl.DataFrame
    codes: pl.DataFrame | None = field(metadata=PYTHON_ONLY)


@dataclass(frozen=True)
class Fluctuations(Statistic):
    """F at each of `lags`, which are in steps, and then DFA at each. `values` and `bits` are those of `Steps`."""

    name = "fluctuations"

    values: ArrayLike
    bits: int
    lags: ArrayLike
    degree: int


@groupable
def walk(
    data: str | Mapping[str, str] | Corpus | ArrayLike,
    *,
    signs: Signs = "auto",
    coding: Coding = "auto",
    up: Iterable[Hashable] | None = None,
    lags: Iterable[int] | None = None,
    degree: int = 1,
    permutations: int = 99,
    null: NullName | None = None,
    block: int | None = None,
    strata: str | Iterable[str] | None = None,
    name: str | None = None,
    rng: checks.Rng = 0,
    threads: int | None = None,
    executor: Executor | None = None,
) -> Walk:
    """Measure long-range correlation by the fluctuation F(l) of a walk and by detrended fluctuation analysis (DFA).

    Args:
        data: A text, texts by name, a corpus, or a series of numbers. Several texts are joined in order.
        signs: What to walk over in a string: its "characters", or signs as in `symcore.parse`. "auto" takes tokens
            from a list of signs or numbers, and otherwise characters.
        coding: How signs become steps. "five-bit" folds a text to a-z, space, full stop and comma; "rank" writes each
            sign's frequency rank in binary; "random" draws the codes; "numbers" reads each sign as the size of its
            step. "auto" is "five-bit" for Latin-script prose, "numbers" for decimals, and otherwise "rank".
        up: In place of a coding, the signs that step up; all others step down. `["A", "G"]` gives the DNA walk.
        lags: In signs. By default 16, 32, 64 and so on, up to a fiftieth of the length.
        degree: Of the polynomial that DFA takes out of each window.
        name: What the result and errors call the data.

    Examples:
        >>> result = walk([1, 1, -1, 1, -1, -1, 1, 1], lags=[1, 2, 3, 4])
        >>> result.fluctuations["dfa"].round(6)[-1]
        0.5
    """
    settings = Settings.of(locals(), twins=(1, MAX_TWINS))
    checks.choice("signs", signs, Signs)
    checks.choice("coding", coding, Coding)
    degree = checks.whole("degree", degree, 1, MAX_DEGREE)
    steps = steps_of(data, signs=signs, coding=coding, up=up, seed=settings.seed, name=name)
    length, bits = steps.corpus.tokens, max(steps.bits, 1)
    checks.whole("block", settings.null.block or 1, 1, max(length // 2, 1))
    if settings.null.strata and not isinstance(data, Corpus):
        raise InputError(f"{option('strata')} needs a corpus of texts; prose is walked as one text")
    sign_lags = _default_lags(length) if lags is None else _checked_lags(lags, length)
    step_lags = sign_lags * bits

    measured, moved = np.empty(0), None
    if len(step_lags):
        job = Job.of(
            _to_shuffle(steps.corpus, settings), settings, Fluctuations(steps.values, steps.bits, step_lags, degree)
        )
        drawn = run(job, settings)
        measured, moved = np.vstack([*job.observe().rows, *drawn.rows]), drawn.moved
    plain, detrended = measured.reshape(settings.permutations + 1, 2, len(step_lags)).swapaxes(0, 1)
    fits_window = step_lags >= degree + 2
    detrended[:, ~fits_window] = np.nan
    f, f_note = _exponent("F", step_lags, plain)
    dfa, dfa_note = _exponent("DFA", step_lags[fits_window], detrended[:, fits_window])

    reasons = [f_note, dfa_note]
    if lags is None and len(step_lags) < FEWEST_LAGS:
        needed = SHORTEST_LAG * 2 ** (FEWEST_LAGS - 1) * WINDOWS_AT_LONGEST_LAG
        reasons = [f"The exponents are undefined: three lags need at least {needed:,} {steps.unit}, not {length:,}."]
    if not fits_window.all():
        reasons.append(f"DFA of degree {degree} leaves out lags under {degree + 2} steps.")
    return Walk(
        name=steps.corpus.name,
        signs=length,
        bits=bits,
        alpha=f.observed,
        shuffled_alpha=f.null_mean,
        shuffled_sd=f.null_sd,
        p_value=f.p_value,
        dfa_alpha=dfa.observed,
        shuffled_dfa_alpha=dfa.null_mean,
        shuffled_dfa_sd=dfa.null_sd,
        dfa_p_value=dfa.p_value,
        moved=moved,
        fluctuations=pl.DataFrame(
            {"lag": sign_lags, "steps": step_lags}
            | _curve("f", step_lags, plain)
            | _curve("dfa", step_lags, detrended),
            nan_to_null=True,
        ),
        codes=steps.codes,
        conventions={
            "signs": steps.unit,
            "coding": steps.coding,
            "lags": sign_lags.tolist() or None,
            "degree": degree,
            **settings.conventions,
            "block": settings.null.block or 1,
        },
        seed=settings.seed,
        notes=(*steps.notes, *settings.notes(steps.corpus, moved), *filter(None, reasons)),
    )


def _to_shuffle(corpus: Corpus, settings: Settings) -> Corpus:
    """Blocks are cut from the joined texts, as far as the strata allow. Rows of one sign each are one text too."""
    if settings.null.name != "blocks" and corpus.texts < corpus.tokens:
        return corpus
    strata = settings.null.for_core(corpus)[2].astype(np.int64)
    firsts = np.flatnonzero(np.diff(strata, prepend=-1)) if len(strata) else np.zeros(1, np.intp)
    lengths = np.diff(corpus.offsets[firsts], append=corpus.tokens).astype(np.uint32)
    core, _ = _core.number(corpus.signs, corpus.types, lengths)
    return replace(corpus, core=core, provenance=corpus[firsts].provenance if settings.null.strata else None)


def _default_lags(length: int) -> NDArray[np.int64]:
    return SHORTEST_LAG << np.arange((length // (WINDOWS_AT_LONGEST_LAG * SHORTEST_LAG)).bit_length(), dtype=np.int64)


def _checked_lags(lags: Iterable[int], length: int) -> NDArray[np.int64]:
    if not isinstance(lags, Iterable):
        raise InputError(f"lags must be a list of whole numbers, not {lags!r}")
    distinct = {checks.whole("each lag", lag, 1, length) for lag in lags}
    checks.whole("the number of lags", len(distinct), 1, MAX_LAGS)
    return np.array(sorted(distinct), np.int64)


def _exponent(what: str, lags: NDArray[np.int64], curves: Floats) -> tuple[Comparison, str | None]:
    """The slope of the first of `curves`, among those of the others, which are its shuffles; and any note."""
    if len(lags) < FEWEST_LAGS:
        return Comparison(None), f"The exponent of {what} is undefined: it needs three lags, not {len(lags)}."
    sound = curves.min(axis=1) > 0
    if not sound[0]:
        return Comparison(
            None
        ), f"The exponent of {what} is undefined: {what} is 0 at some lag, as when the steps repeat."
    centred = np.log(lags) - np.log(lags).mean()
    slopes = (np.log(curves[sound]) * centred).sum(axis=1) / np.square(centred).sum()
    note = None
    if not sound.all():
        note = f"{what} is 0 at some lag in {(~sound).sum():,} of the shuffles, which are left out of its baseline."
    return compare(slopes[0], slopes[1:], "greater"), note


def _curve(name: str, lags: NDArray[np.int64], curves: NDArray[np.float64]) -> dict[str, NDArray[np.float64]]:
    logs = np.log(np.where(curves[0] > 0, curves[0], np.nan))
    low, high = np.quantile(curves[1:], [0.025, 0.975], axis=0) if len(lags) else (logs, logs)
    return {
        name: curves[0],
        f"{name}_slope": np.diff(logs, prepend=np.nan) / np.diff(np.log(lags), prepend=np.nan),
        f"shuffled_{name}": curves[1:].mean(axis=0),
        f"shuffled_{name}_low": low,
        f"shuffled_{name}_high": high,
    }
