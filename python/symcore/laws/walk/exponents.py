"""The fluctuations of a walk and of its twins, and their slopes."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from symcore import progress
from symcore.corpus import Corpus
from symcore.resampling.comparison import Comparison, Floats, adjusted_p_values, compare
from symcore.resampling.job import Job
from symcore.resampling.runner import run
from symcore.resampling.settings import Settings
from symcore.resampling.statistic import Statistic

FEWEST_LAGS = 3


@dataclass(frozen=True)
class Fluctuations(Statistic):
    """F at each of `lags`, which are in steps, and then DFA at each. `values` and `bits` are those of `Steps`."""

    name = "fluctuations"

    values: NDArray[np.float64 | np.int64]
    bits: int
    lags: NDArray[np.int64]
    degree: int


@dataclass(frozen=True)
class Curves:
    """A fluctuation at each of `lags`: the walk's in the first of `rows`, and a twin's in each other."""

    title: str
    lags: NDArray[np.int64]
    rows: Floats

    @property
    def slopes(self) -> Floats:
        """The exponent of each row, or NaN."""
        used = ~np.isnan(self.rows[0])
        if used.sum() < FEWEST_LAGS:
            return np.full(len(self.rows), np.nan)
        centred = np.log(self.lags[used]) - np.log(self.lags[used]).mean()
        logs = np.log(np.where(self.rows > 0, self.rows, np.nan)[:, used])
        return np.asarray((logs * centred).sum(axis=1) / np.square(centred).sum())

    @property
    def exponent(self) -> Comparison:
        slopes = self.slopes
        return Comparison(None) if np.isnan(slopes[0]) else compare(slopes[0], slopes[1:], "greater")

    @property
    def note(self) -> str | None:
        what, undefined = self.title, np.isnan(self.slopes)
        if (lags := np.count_nonzero(~np.isnan(self.rows[0]))) < FEWEST_LAGS:
            return f"The exponent of {what} is undefined: it needs three lags, not {lags}."
        if undefined[0]:
            return f"The exponent of {what} is undefined: {what} is 0 at some lag, as when the steps repeat."
        if undefined.any():
            return (
                f"{what} is 0 at some lag in {undefined.sum():,} of the shuffles, which are left out of its baseline."
            )
        return None

    @property
    def columns(self) -> dict[str, Floats]:
        name, own, twins = self.title.lower(), self.rows[0], self.rows[1:]
        logs = np.log(np.where(own > 0, own, np.nan))
        low, high = np.quantile(twins, [0.025, 0.975], axis=0) if len(own) else (logs, logs)
        return {
            name: own,
            f"{name}_slope": np.diff(logs, prepend=np.nan) / np.diff(np.log(self.lags), prepend=np.nan),
            f"shuffled_{name}": twins.mean(axis=0),
            f"shuffled_{name}_low": low,
            f"shuffled_{name}_high": high,
        }


@dataclass(frozen=True)
class Measured:
    """Both fluctuations of a walk and of its twins, and how much those `moved`."""

    f: Curves
    dfa: Curves
    moved: float | None

    @classmethod
    def of(cls, corpus: Corpus, statistic: Fluctuations, settings: Settings) -> Self:
        lags, rows, moved = statistic.lags, np.empty(0), None
        if len(lags):
            job = Job.of(corpus, settings, statistic)
            with progress.stage(0, 1, settings.permutations + 1):
                observed = job.observe()
            with progress.stage(1, settings.permutations, settings.permutations + 1):
                drawn = run(job, settings)
            rows, moved = np.vstack([*observed.rows, *drawn.rows]), drawn.moved
        plain, detrended = rows.reshape(settings.permutations + 1, 2, len(lags)).swapaxes(0, 1)
        detrended[:, lags < statistic.degree + 2] = np.nan
        return cls(Curves("F", lags, plain), Curves("DFA", lags, detrended), moved)

    @property
    def joint_p_value(self) -> float | None:
        """The smaller p-value of the two exponents, corrected for having looked at both."""
        slopes = np.column_stack([self.f.slopes, self.dfa.slopes])
        both = adjusted_p_values(slopes[0], slopes[1:], "greater")
        return None if np.isnan(both).all() else float(np.nanmin(both))

    def table(self, lags: NDArray[np.int64]) -> pl.DataFrame:
        """A row for each lag, which is given here in signs."""
        return pl.DataFrame({"lag": lags, "steps": self.f.lags} | self.f.columns | self.dfa.columns, nan_to_null=True)
