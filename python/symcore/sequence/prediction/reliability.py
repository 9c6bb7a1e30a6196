"""Turning a model's probabilities into the rates at which such candidates are right."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from symcore.resampling.comparison import Floats

# Candidates are pooled by at least so many, so that no rate rests on a handful.
_POOLED = 40
_BANDS = 10


def calibrated(shares: Floats, trial_shares: Floats, trial_hits: NDArray[np.bool_]) -> Floats:
    """For each row of candidates, how often those with a like share were right in the trials.

    This is isotonic regression: the closest rates that never fall as the share rises.
    """
    from scipy.optimize import isotonic_regression

    ranked = np.argsort(trial_shares, axis=None, kind="stable")
    starts = np.linspace(0, len(ranked), max(len(ranked) // _POOLED, 1), endpoint=False).astype(int)
    sizes = np.diff(starts, append=len(ranked))
    sums, hits = (
        np.add.reduceat(values.ravel()[ranked].astype(float), starts) for values in (trial_shares, trial_hits)
    )
    steps = isotonic_regression(hits / sizes, weights=sizes)
    # Half a hit and half a miss keep a step that never failed from claiming certainty.
    pooled = np.repeat(steps.weights, np.diff(steps.blocks))
    rates = np.maximum.accumulate((steps.x * pooled + 0.5) / (pooled + 1))
    found: Floats = np.interp(shares, sums / sizes, rates) * (shares > 0)
    found /= np.maximum(found.sum(axis=1, keepdims=True), 1)
    return found


def reliability(shares: Floats, hits: NDArray[np.bool_], folds: NDArray[np.intp]) -> pl.DataFrame:
    """The first choices in bands of probability, each calibrated on the half of the folds that it is not in."""
    stated = np.empty(len(shares))
    is_odd = np.unique(folds, return_inverse=True)[1] % 2 == 1
    for half in (is_odd, ~is_odd):
        stated[half] = calibrated(shares[half], shares[~half], hits[~half])[:, 0]
    band = (pl.col("probability") * _BANDS).floor().clip(0, _BANDS - 1).alias("band")
    trials = pl.DataFrame({"probability": stated, "accuracy": hits[:, 0]})
    return trials.group_by(band).agg(pl.len().alias("masks"), pl.all().mean()).sort("band").drop("band")
