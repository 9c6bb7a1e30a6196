"""Rao's curve: relative entropy among the commonest signs, as more of them are kept."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from symcore import _core, checks, corpora, progress
from symcore.corpus import Corpus
from symcore.errors import InputError
from symcore.panels.matching import budget_notes, matched_samples, own_systems
from symcore.result import Result
from symcore.sequence.conventions import Budget, budget_size

CurveEstimator = Literal["plug-in", "kneser-ney"]
CurveNull = Literal["corpus", "within", "position"]
Others = Literal["drop", "merge"]

_MAX_POINTS = 1000
_MAX_PERMUTATIONS = 100_000
_MAX_LARGEST = 100_000
_POINT = {"kept": pl.Int64, "pairs": pl.Int64, "entropy": pl.Float64, "relative_entropy": pl.Float64}
_TWINS = {"null_mean": pl.Float64, "null_sd": pl.Float64}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class CurveResult(Result):
    """The curves, a row for each point.

    Attributes:
        budget: The signs taken from each system; `None` if each was measured whole.
        own: The names of the user's corpora.
        curves: `name class group`; `kept`, the number of commonest signs; the `pairs` that count; their `entropy` in
            bits and `relative_entropy`; and the `null_mean` and `null_sd` of the twins' relative entropy.
        controls: Rao's `random` and `rigid` controls: `name kept pairs entropy relative_entropy`.
        too_small: The systems that do not fill the budget.
    """

    method: ClassVar[str] = "curve"

    budget: int | None
    own: tuple[str, ...]
    curves: pl.DataFrame
    controls: pl.DataFrame
    too_small: tuple[str, ...]


@dataclass(frozen=True)
class _Shape:
    step: int
    largest: int
    smoothed: bool
    merged: bool

    def of(self, core: _core.Corpus) -> tuple[list[int], bool, bool]:
        last = min(self.largest, len(core.counts))
        return [*range(self.step, last, self.step), last], self.smoothed, self.merged

    def points(self, core: _core.Corpus) -> list[dict[str, Any]]:
        points, types = [], len(core.counts)
        found = _core.sequence.curve_points(core, self.of(core))
        for kept, (pairs, entropy, fell_back) in zip(self.of(core)[0], found, strict=True):
            most = math.log2(kept + (self.merged and kept < types))
            relative = entropy / most if entropy is not None and most else None
            figures = {"kept": kept, "pairs": pairs, "entropy": entropy, "relative_entropy": relative}
            points.append(figures | {"most": most, "fell_back": fell_back})
        return points


def curve(
    *own_corpora: Corpus,
    panel: bool = True,
    estimator: CurveEstimator = "plug-in",
    others: Others = "drop",
    step: int = 20,
    largest: int = 400,
    permutations: int = 100,
    budget: Budget = 7000,
    null: CurveNull = "corpus",
    unique: bool = False,
    added: bool = True,
    rng: checks.Rng = 0,
    threads: int | None = None,
) -> CurveResult:
    """The curves of `own_corpora` and of the known systems, each with its twins', and Rao's two controls.

    Args:
        own_corpora: Corpora to show beside the known systems.
        panel: Whether to measure the known systems too.
        estimator: "plug-in", or "kneser-ney" to smooth as Rao et al. did.
        others: Whether to "drop" the pairs that have a rarer sign, or to "merge" all rarer signs into one.
        step: How many more signs each point keeps.
        largest: The most signs to keep. A system with fewer types ends with all of them.
        permutations: How many twins to draw for each system. A hundred fix their mean to a tenth of their spread.
        budget: The signs to take from each system, lowered to the size of the smallest of `own_corpora`.
            With "full", each system is measured whole.
        null: What twins keep: the corpus's sign counts, each text's own signs, or the signs at each position.
        unique: Whether to count each distinct text once.
        added: Whether the systems added with `symcore.corpora.add` take part.
        rng: The seed.
        threads: How many threads to use; by default one for each core.
    """
    checks.choice("estimator", estimator, CurveEstimator)
    checks.choice("others", others, Others)
    if str(null) == "pairs":
        raise InputError("the pairs null keeps every pair, so a curve cannot change: choose another")
    checks.choice("null", null, CurveNull)
    step, largest = checks.whole("step", step), checks.whole("largest", largest, 2, _MAX_LARGEST)
    if largest > step * _MAX_POINTS:
        raise InputError(f"a curve has at most {_MAX_POINTS:,} points: raise --step or lower --largest")
    if not panel and not own_corpora:
        raise InputError("without the panel there is nothing to measure: give a corpus")
    permutations = checks.whole("permutations", permutations, 1, _MAX_PERMUTATIONS)
    seed, threads = checks.seed(rng), checks.threads(threads)
    shape = _Shape(step, largest, estimator == "kneser-ney", others == "merge")

    known = corpora.systems(added=added) if panel else []
    own = own_systems(own_corpora, known)
    size, parts = matched_samples(own, known, budget, unique)
    rows, done, total = [], 0, sum(part.tokens for part in parts.values())
    for system in (*own, *known):
        if (part := parts.get(system.name)) is None:
            continue
        with progress.stage(done, part.tokens, total):
            twins = _core.sequence.curve_null(part.core, shape.of(part.core), null, (seed, 0, permutations), threads)
        done += part.tokens
        described = {"name": system.name, "class": system.class_, "group": system.group}
        for point, entropies in zip(shape.points(part.core), twins.T, strict=True):
            rows.append(described | point | _twin_figures(entropies, point["most"]))
    controls = [
        {"name": name} | point
        for name in ("random", "rigid")
        for point in shape.points(_core.sequence.curve_control(largest, name == "rigid", seed))
    ]
    too_small = tuple(system.name for system in known if system.name not in parts)
    return CurveResult(
        budget=size,
        own=tuple(system.name for system in own),
        curves=pl.DataFrame(rows, {**dict.fromkeys(("name", "class", "group"), pl.String), **_POINT, **_TWINS}),
        controls=pl.DataFrame(controls, {"name": pl.String, **_POINT}),
        too_small=too_small,
        seed=seed,
        conventions={
            "estimator": estimator,
            "others": others,
            "step": step,
            "largest": largest,
            "permutations": permutations,
            "budget": size or "full",
            "null": null,
            "unique": unique,
        },
        notes=(
            *budget_notes(size, budget_size(budget), too_small, [s.name for s in known if not s.embedded]),
            *_notes(rows + controls),
        ),
    )


def _twin_figures(entropies: NDArray[np.float64], most: float) -> dict[str, float | None]:
    """Of the twins that have a pair among the kept signs."""
    relative = entropies[~np.isnan(entropies)] / most if most else entropies[:0]
    return {
        "null_mean": float(relative.mean()) if len(relative) else None,
        "null_sd": float(relative.std(ddof=1)) if len(relative) > 1 else None,
    }


def _notes(points: list[dict[str, Any]]) -> Iterator[str]:
    if any(point["relative_entropy"] is None for point in points):
        yield "A point is undefined where it has no pair, or only one sign."
    if fallen := sum(point["fell_back"] for point in points):
        yield (
            f"At {fallen:,} of {len(points):,} points the counts give no sound Kneser-Ney discounts, "
            "so 0.5, 1 and 1.5 are used."
        )
    yield "Rao's controls have 10,000 texts of 20 signs, whatever the budget."
