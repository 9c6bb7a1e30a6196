"""Every known system beside its twins at one sample size, and the user's corpora among them."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from typing import ClassVar

import polars as pl

from symcore import checks, corpora
from symcore.corpora import System
from symcore.corpus import Corpus
from symcore.errors import InputError
from symcore.panels import findings, scoring
from symcore.panels.matching import budget_notes, matched_samples, own_systems
from symcore.result import PYTHON_ONLY, Result
from symcore.sequence.choices import Boundaries, Null
from symcore.sequence.conventions import Budget, budget_size
from symcore.sequence.figures import Figures, as_frame, figures, marker_note
from symcore.sequence.measurement import FEW_TWINS, Measurement
from symcore.sequence.order import OrderResult, order_result
from symcore.sequence.spread import draw_twins

_DESCRIPTION: dict[str, type] = dict.fromkeys(("name", "class", "group", "script", "source"), str)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class PanelResult(Result):
    """The panel's figures.

    Attributes:
        budget: The signs taken from each system; `None` if each was measured whole.
        findings: The main results in plain sentences.
        systems: What is known of each system that fills the budget, and the figures that `order` gives for it.
        too_small: The systems that do not fill it.
        added: The systems that were added to the embedded ones.
        own_size: The figures of every known system measured whole.
        auc: How well each measure ranks writing against each set of controls, at matched and own size.
        regression: Entropy against the twins' entropy.
        verdicts: The writing rule's verdicts, counted by known class and script.
        nearest: The known systems nearest to each of the user's corpora.
        own: The result of `order` for each of the user's corpora, at the budget.
    """

    method: ClassVar[str] = "panel"

    budget: int | None
    findings: tuple[str, ...]
    systems: pl.DataFrame
    too_small: tuple[str, ...]
    added: tuple[str, ...]
    own_size: pl.DataFrame
    auc: pl.DataFrame
    regression: scoring.Regression
    verdicts: pl.DataFrame
    nearest: pl.DataFrame
    own: tuple[OrderResult, ...] = field(metadata=PYTHON_ONLY)


def panel(
    *own_corpora: Corpus,
    permutations: int = 10_000,
    budget: Budget = 7000,
    null: Null = "corpus",
    boundaries: Boundaries = "none",
    unique: bool = False,
    added: bool = True,
    rng: checks.Rng = 0,
    threads: int | None = None,
    executor: Executor | None = None,
) -> PanelResult:
    """Measure the systems whose answer is known, and place `own_corpora` among them.

    Args:
        own_corpora: Corpora to show beside the known systems. They are never scored.
        permutations: How many twins to draw for each system at the budget. Whole systems get at most 1,000.
        budget: The signs to take from each system, lowered to the size of the smallest of `own_corpora`.
            With "full", each system is measured whole.
        null: As in `order`, but not `pairs`.
        boundaries: As in `order`.
        unique: As in `order`.
        added: Whether the systems added with `symcore.corpora.add` take part.
        rng: The seed. A system's figures are those that `order` gives with the same seed.
        threads: As in `order`.
        executor: As in `order`.
    """
    checks.choice("null", null, Null)
    checks.choice("boundaries", boundaries, Boundaries)
    if null == "pairs":
        raise InputError("the pairs null keeps every pair, so the panel's entropies cannot change: choose another")
    permutations, seed = checks.permutations(permutations), checks.seed(rng)
    known = corpora.systems(added=added)
    own = own_systems(own_corpora, known)
    size, parts = matched_samples(own, known, budget, unique)
    matched = [Measurement(part, permutations, seed, null, boundaries) for part in parts.values()]
    wholes = {} if size is None else matched_samples([], known, "full", unique)[1]
    unmatched = [Measurement(whole, min(permutations, FEW_TWINS), seed, null, boundaries) for whole in wholes.values()]

    jobs = [*matched, *unmatched]
    found: list[Figures] = []
    own_results: list[OrderResult] = []
    for job, (entropies, passing) in zip(jobs, draw_twins(jobs, threads, executor), strict=True):
        found.append(figures(job, entropies, passing / job.permutations))
        # The user's corpora come first, and only their twins are kept.
        if len(found) <= len(own):
            own_results.append(order_result(job, found[-1], entropies, budget=size, unique=unique))
    at_budget = dict(zip(parts, found[: len(parts)], strict=True))
    at_own_size = dict(zip(wholes, found[len(parts) :], strict=True))

    systems = _table([*own, *known], at_budget)
    by_size = {"own": systems} if size is None else {"matched": systems, "own": _table(known, at_own_size)}
    regression, auc = scoring.regress(systems, seed), scoring.auc_table(by_size, seed)
    neighbours = scoring.neighbours(systems)
    sentences = [sentence for result in own_results for sentence in findings.about_own(result, systems, neighbours)]
    result = PanelResult(
        budget=size,
        findings=(*sentences, *findings.about_panel(systems, regression, auc, next(iter(by_size)), permutations)),
        systems=systems,
        too_small=tuple(system.name for system in known if system.name not in parts),
        added=tuple(system.name for system in known if not system.embedded),
        own_size=by_size["own"],
        auc=auc,
        regression=regression,
        verdicts=scoring.verdict_table(systems),
        nearest=neighbours.filter(pl.col("name").is_in([system.name for system in own])),
        own=tuple(own_results),
        seed=seed,
        conventions={
            "permutations": permutations,
            "own_size_permutations": None if size is None else min(permutations, FEW_TWINS),
            "budget": size or "full",
            "null": null,
            "boundaries": boundaries,
            "unique": unique,
        },
    )
    known_jobs = list(zip(parts, matched, strict=True))[len(own) :]
    flipped = [name for name, job in known_jobs if marker_note(job, at_budget[name].verdict)]
    return replace(result, notes=tuple(_notes(result, budget_size(budget), flipped)))


def _table(systems: Sequence[System], found: dict[str, Figures]) -> pl.DataFrame:
    rows = [{**vars(s), "class": s.class_, **vars(found[s.name])} for s in systems if s.name in found]
    return as_frame(rows, Figures, _DESCRIPTION)


def _notes(result: PanelResult, asked: int | None, flipped: Sequence[str]) -> Iterator[str]:
    for own in result.own:
        yield from (f"{own.name}: {note}" for note in own.notes)
    yield from budget_notes(result.budget, asked, result.too_small, result.added)
    if flipped:
        yield f"The other choice of --boundaries would change the rule's verdict on {', '.join(flipped)}."
    if result.regression.coefficient is None:
        yield "Too few systems of each class fill the budget to fit the whole regression."
    if result.auc["auc"].has_nulls():
        yield "An AUC is undefined where no writing system or no control has that measure at that size."
    yield "Intervals resample sources. With few sources of controls they understate the uncertainty."
