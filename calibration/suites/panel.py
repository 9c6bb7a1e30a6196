"""The intervals of `panel`, on made-up figures for 40 writing systems from 30 sources and a few controls."""

from functools import partial
from statistics import NormalDist

import numpy as np
import polars as pl

from calibration.harness import LEVEL, Claim, Simulation
from symcore.panels import scoring


def _systems(seed: int, control_sources: int, shift: float, spread: float) -> pl.DataFrame:
    """Systems of one source share most of their noise, and that of the controls is `spread` times as large."""
    rng = np.random.default_rng(seed)
    sources = np.r_[np.arange(40) % 30, 30 + np.arange(control_sources + 1) % control_sources]
    is_writing = sources < 30
    noise = 0.8 * rng.normal(size=sources.max() + 1)[sources] + 0.6 * rng.normal(size=len(sources))
    score, twins = noise * np.where(is_writing, 1, spread) + shift * is_writing, rng.normal(4, 1, len(sources))
    columns = {"source": sources.astype(str), "class": np.where(is_writing, "writing", "not-writing")}
    return pl.DataFrame({**columns, "score": score, "null_mean": twins, "entropy": twins + 0.2 * score})


def _auc(control_sources: int, shift: float, seed: int) -> tuple[bool, ...]:
    systems = _systems(seed, control_sources, shift, 1)
    _, low, high = scoring.auc_interval(systems[:40], systems[40:])
    assert low is not None and high is not None
    return low <= NormalDist().cdf(shift / 2**0.5) <= high, low > 0.5


def _coefficient(shift: float, seed: int) -> tuple[bool, ...]:
    fit = scoring.regress(_systems(seed, 7, shift, 3))
    assert fit.low is not None and fit.high is not None and fit.p_value is not None
    return fit.low <= 0.2 * shift <= fit.high, fit.p_value <= LEVEL


def _auc_covers(controls: int, seed: int) -> tuple[bool, ...]:
    return _auc(controls, 1.5, seed)[:1]


_COVERS, _ABOVE = Claim("The AUC's interval holds the truth", "covers"), "It lies above 0.5"
_HOLDS, _DIFFER = Claim("The coefficient's interval holds the truth", "covers"), "The class matters"
SIMULATIONS = [
    Simulation(
        "panel", "An AUC of 0.5, with 7 control sources", partial(_auc, 7, 0), (_COVERS, Claim(_ABOVE, "false")), 1000
    ),
    Simulation("panel", "An AUC of 0.98, with 7", partial(_auc, 7, 3), (_COVERS, Claim(_ABOVE, "power")), 1000),
    *(
        Simulation("panel", f"An AUC of 0.86, with {count}", partial(_auc_covers, count), (_COVERS,), 1000)
        for count in (1, 2, 4)
    ),
    Simulation(
        "panel",
        "No effect of class, and controls 3 times as spread",
        partial(_coefficient, 0),
        (_HOLDS, Claim(_DIFFER, "false")),
        1000,
    ),
    Simulation(
        "panel",
        "An effect of twice the controls' spread",
        partial(_coefficient, 6),
        (_HOLDS, Claim(_DIFFER, "power")),
        1000,
    ),
]
