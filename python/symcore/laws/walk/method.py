"""Long-range correlation: how far a walk driven by a text strays, beside the walks of its shuffles."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from symcore import _core, checks
from symcore.corpus import Corpus
from symcore.errors import InputError
from symcore.laws.walk.coding import Coding, Steps, steps_of
from symcore.laws.walk.signs import Signs
from symcore.result import PYTHON_ONLY, Result

SHORTEST_LAG = 16
WINDOWS_AT_LONGEST_LAG = 50
FEWEST_LAGS = 3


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
    fluctuations: pl.DataFrame
    codes: pl.DataFrame | None = field(metadata=PYTHON_ONLY)


@dataclass(frozen=True)
class _Exponent:
    value: float | None = None
    shuffled: float | None = None
    shuffled_sd: float | None = None
    p_value: float | None = None
    note: str | None = None


def walk(
    data: str | Mapping[str, str] | Corpus | ArrayLike,
    *,
    signs: Signs = "auto",
    coding: Coding = "auto",
    up: Iterable[Hashable] | None = None,
    lags: Iterable[int] | None = None,
    degree: int = 1,
    block: int = 1,
    permutations: int = 99,
    name: str | None = None,
    rng: checks.Rng = 0,
    threads: int | None = None,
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
        block: How many signs stay together in a shuffle.
        permutations: How many shuffles to draw.
        name: What the result and errors call the data.
        rng: The seed.
        threads: By default all cores. The numbers do not depend on it.

    Examples:
        >>> result = symcore.walk([1, 1, -1, 1, -1, -1, 1, 1], lags=[1, 2, 3, 4])
        >>> result.fluctuations["dfa"].round(6)[-1]
        0.5
    """
    checks.choice("signs", signs, Signs)
    checks.choice("coding", coding, Coding)
    degree = checks.whole("degree", degree, 1, _core.walk.MAX_DEGREE)
    permutations = checks.whole("permutations", permutations, 1, _core.walk.MAX_TWINS)
    seed, threads = checks.seed(rng), checks.threads(threads)
    steps = steps_of(data, signs=signs, coding=coding, up=up, seed=seed, name=name)
    length = len(steps.items)
    block = checks.whole(f"{steps.name}: block", block, 1, max(length // 2, 1))
    sign_lags = _default_lags(length) if lags is None else _checked_lags(lags, steps)
    step_lags = sign_lags * steps.bits

    measured = np.empty(0)
    if len(step_lags):
        measured = _core.walk.fluctuations(
            steps.items, steps.bits, step_lags.astype(np.uintp), degree, block, permutations, seed, threads
        )
    plain, detrended = measured.reshape(permutations + 1, 2, len(step_lags)).swapaxes(0, 1)
    fits_window = step_lags >= degree + 2
    detrended[:, ~fits_window] = np.nan
    f = _exponent("F", step_lags, plain)
    dfa = _exponent("DFA", step_lags[fits_window], detrended[:, fits_window])

    reasons = [f.note, dfa.note]
    if lags is None and len(step_lags) < FEWEST_LAGS:
        needed = SHORTEST_LAG * 2 ** (FEWEST_LAGS - 1) * WINDOWS_AT_LONGEST_LAG
        reasons = [f"The exponents are undefined: three lags need at least {needed:,} {steps.unit}, not {length:,}."]
    if not fits_window.all():
        reasons.append(f"DFA of degree {degree} leaves out lags under {degree + 2} steps.")
    return Walk(
        name=steps.name,
        signs=length,
        bits=steps.bits,
        alpha=f.value,
        shuffled_alpha=f.shuffled,
        shuffled_sd=f.shuffled_sd,
        p_value=f.p_value,
        dfa_alpha=dfa.value,
        shuffled_dfa_alpha=dfa.shuffled,
        shuffled_dfa_sd=dfa.shuffled_sd,
        dfa_p_value=dfa.p_value,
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
            "block": block,
            "permutations": permutations,
        },
        seed=seed,
        notes=(*steps.notes, *filter(None, reasons)),
    )


def _default_lags(length: int) -> NDArray[np.int64]:
    return SHORTEST_LAG << np.arange((length // (WINDOWS_AT_LONGEST_LAG * SHORTEST_LAG)).bit_length(), dtype=np.int64)


def _checked_lags(lags: Iterable[int], steps: Steps) -> NDArray[np.int64]:
    if not isinstance(lags, Iterable):
        raise InputError(f"lags must be a list of whole numbers, not {lags!r}")
    distinct = {checks.whole(f"{steps.name}: each lag", lag, 1, len(steps.items)) for lag in lags}
    checks.whole("the number of lags", len(distinct), 1, _core.walk.MAX_LAGS)
    return np.array(sorted(distinct), np.int64)


def _exponent(what: str, lags: NDArray[np.int64], curves: NDArray[np.float64]) -> _Exponent:
    """The slope of the first of `curves`, among those of the others, which are its shuffles."""
    if len(lags) < FEWEST_LAGS:
        return _Exponent(note=f"The exponent of {what} is undefined: it needs three lags, not {len(lags)}.")
    sound = curves.min(axis=1) > 0
    if not sound[0]:
        return _Exponent(
            note=f"The exponent of {what} is undefined: {what} is 0 at some lag, as when the steps repeat."
        )
    centred = np.log(lags) - np.log(lags).mean()
    slopes = (np.log(curves[sound]) * centred).sum(axis=1) / np.square(centred).sum()
    slope, shuffled = float(slopes[0]), slopes[1:]
    note = None
    if not sound.all():
        note = f"{what} is 0 at some lag in {(~sound).sum():,} of the shuffles, which are left out of its baseline."
    if not len(shuffled):
        return _Exponent(slope, note=note)
    spread = float(shuffled.std(ddof=1)) if len(shuffled) > 1 else None
    # The tolerance keeps rounding from breaking ties.
    return _Exponent(slope, float(shuffled.mean()), spread, float((slopes >= slope - 1e-10).mean()), note)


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
