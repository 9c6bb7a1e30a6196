"""The Lee-Jonathan-Ziman rule, run on dice."""

from dataclasses import dataclass, field
from itertools import product
from typing import ClassVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from symcore import _core, checks, progress
from symcore.result import PYTHON_ONLY, Result
from symcore.statistics.rule import VERDICTS, verdicts

READINGS = ("sum", "one-die", "ordered", "unordered", "product", "die-and-face")
TEXTS, SIGNS = 75, 638
SWEEP_SIZES = (6, 10, 20, 40, 80, 160, 320, SIGNS, 1250, 2500, 5000, 10_000)
MAX_ROLLS = _core.sequence.MAX_ROLLS

# Sproat, Computational Linguistics 36(3), 2010.
_PUBLISHED_C_R, _PUBLISHED_U_R = 12.64, 1.18


@dataclass(frozen=True, kw_only=True)
class PublishedRoll:
    """Sproat's single roll, and the shares of our rolls of the sum that reach each of its figures."""

    c_r: float
    u_r: float
    share_reaching_c_r: float
    share_reaching_u_r: float


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class DiceResult(Result):
    """The rule's verdicts on random corpora.

    Attributes:
        readings: A row for each reading of what a sign is, at the published size: `reading possible_signs signs rolls`,
            `share_writing` and the share of all rolls in each sort of writing, the mean, least and greatest C_r and
            U_r, and `pair_types_per_type`, the mean of C_r's first term.
        sweep: The same columns for each reading and size.
        published: Sproat's roll.
        rolls: `reading c_r u_r` of every roll at the published size.
    """

    method: ClassVar[str] = "dice"

    readings: pl.DataFrame
    sweep: pl.DataFrame
    published: PublishedRoll
    rolls: pl.DataFrame = field(metadata=PYTHON_ONLY)


def dice(*, rolls: int = 4000, sweep_rolls: int = 100, rng: checks.Rng = 0, threads: int | None = None) -> DiceResult:
    """Roll corpora of 75 texts and 638 signs with seven dice, and ask the rule whether they are writing.

    Args:
        rolls: How many corpora to roll for each of the six readings.
        sweep_rolls: How many to roll for each reading at each size from 6 to 10,000 signs; 0 leaves the sweep out.
    """
    rolls = checks.whole("rolls", rolls, 1, MAX_ROLLS)
    sweep_rolls = checks.whole("sweep_rolls", sweep_rolls, 0, MAX_ROLLS)
    seed, threads = checks.seed(rng), checks.threads(threads)
    shapes = [(SIGNS, rolls), *((signs, sweep_rolls) for signs in SWEEP_SIZES if sweep_rolls)]
    done, total = 0, len(READINGS) * sum(signs * count for signs, count in shapes)
    rows = []
    kept: dict[str, NDArray[np.float64]] = {}  # The first shape is the published one.
    for job, ((signs, count), reading) in enumerate(product(shapes, READINGS)):
        with progress.stage(done, signs * count, total):
            draws = seed, job * MAX_ROLLS, job * MAX_ROLLS + count
            possible, figures = _core.sequence.roll_dice(reading, signs, draws, threads)
        done += signs * count
        kept.setdefault(reading, figures)
        c_r, u_r, per_type = figures.T
        rejected, *sorted_as = np.bincount(verdicts(c_r, u_r), minlength=len(VERDICTS)).tolist()
        rows.append(
            {"reading": reading, "possible_signs": possible, "signs": signs, "rolls": count}
            | {"share_writing": (count - rejected) / count}
            | {f"share_{sort}": number / count for sort, number in zip(VERDICTS[1:], sorted_as, strict=True)}
            | _summary("c_r", c_r)
            | _summary("u_r", u_r[~np.isnan(u_r)])
            | {"pair_types_per_type": float(per_type.mean())}
        )
    table = pl.DataFrame(rows, infer_schema_length=None)
    c_r, u_r, _ = np.concatenate(list(kept.values())).T
    return DiceResult(
        readings=table[: len(READINGS)],
        sweep=table[len(READINGS) :],
        published=PublishedRoll(
            c_r=_PUBLISHED_C_R,
            u_r=_PUBLISHED_U_R,
            share_reaching_c_r=float(np.mean(c_r[:rolls] >= _PUBLISHED_C_R)),
            share_reaching_u_r=float(np.mean(u_r[:rolls] >= _PUBLISHED_U_R)),
        ),
        rolls=pl.DataFrame(
            {"reading": pl.Series(READINGS).gather(np.arange(len(c_r)) // rolls), "c_r": c_r, "u_r": u_r},
            nan_to_null=True,
        ),
        seed=seed,
        conventions={"rolls": rolls, "sweep_rolls": sweep_rolls},
        notes=(
            "Texts have 3 to 14 signs, and entropies are plug-in.",
            "U_r is undefined, and writing stays unsorted, unless there are more pair types than sign types.",
        ),
    )


def _summary(name: str, values: NDArray[np.float64]) -> dict[str, float | None]:
    return {f"{how}_{name}": float(getattr(values, how)()) if len(values) else None for how in ("mean", "min", "max")}
