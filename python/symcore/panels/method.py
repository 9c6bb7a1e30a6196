"""Every known system beside its twins at one sample size, and the user's corpora among them."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from typing import ClassVar

import polars as pl

from symcore import checks, corpora, progress
from symcore.by_group import By
from symcore.corpora import System
from symcore.corpus import Corpus
from symcore.errors import option
from symcore.panels import findings, scoring
from symcore.panels.matching import budget_notes, matched_samples, own_systems, settings_for
from symcore.resampling.nulls import NullName
from symcore.resampling.runner import run, run_all
from symcore.resampling.settings import Boundaries, Budget, Sample, Settings
from symcore.result import PYTHON_ONLY, Result
from symcore.sequence.order.ladder import Rung, rung_jobs
from symcore.sequence.order.method import OrderResult, order_result
from symcore.sequence.order.numbers import FEW_TWINS, Numbers, as_frame, jobs_for, marker_note, next_numbers
from symcore.statistics.entropy import Entropy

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
    permutations: int | None = None,
    budget: Budget = 7000,
    sample: Sample = "random",
    null: NullName | None = None,
    block: int | None = None,
    strata: str | Iterable[str] | None = None,
    boundaries: Boundaries = "none",
    unique: bool | None = None,
    collapse_runs: bool = False,
    by: By = None,
    added: bool = True,
    rng: checks.Rng = 0,
    threads: int | None = None,
    executor: Executor | None = None,
) -> PanelResult:
    """Measure the systems whose answer is known, and place `own_corpora` among them.

    Args:
        own_corpora: Corpora to show beside the known systems. They are never scored.
        permutations: How many twins to draw for each system at the budget. Whole systems get at most 1,000.
        budget: The signs to take from each system, lowered to the size of your smallest corpus. With "full", each
            system is measured whole.
        by: Place each group of your texts that share their value in this column as a system of its own.
        added: Whether the systems that you have added take part.
    """
    asked = Settings.of(locals())
    asked.refuse_fixed("the panel's entropies", Entropy().depends_on)
    known = corpora.systems(added=added)
    own = own_systems(own_corpora, by, known)
    by_name = {system.name: system for system in (*own, *known)}
    settings, parts = matched_samples(own, known, asked)
    size, seed, permutations = settings.budget, settings.seed, settings.permutations
    wholes = {} if size is None else matched_samples([], known, replace(settings, budget=None))[1]
    matched, unmatched = (
        {name: jobs_for(part, settings_for(by_name[name], settings), Entropy(), most) for name, part in samples.items()}
        for samples, most in ((parts, None), (wholes, FEW_TWINS))
    )

    drawn = run_all([job for jobs in (*matched.values(), *unmatched.values()) for job in jobs], settings)
    at_budget, own_results = {}, []
    for name, jobs in matched.items():
        at_budget[name], twins = next_numbers(jobs, drawn)
        # The user's corpora come first, and only their twins are kept.
        if len(at_budget) <= len(own):
            with progress.listening(lambda _share: None):
                rungs = [Rung.of(job, run(job, settings)) for job in rung_jobs(parts[name], settings, Entropy())]
                own_results.append(order_result(jobs[0], settings, at_budget[name], twins, rungs))
    at_own_size = {name: next_numbers(jobs, drawn)[0] for name, jobs in unmatched.items()}

    systems = _table([*own, *known], at_budget)
    by_size = {"own": systems} if size is None else {"matched": systems, "own": _table(known, at_own_size)}
    regression, auc = scoring.regress(systems), scoring.auc_table(by_size)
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
            **settings.conventions,
            "own_size_permutations": None if size is None else min(permutations, FEW_TWINS),
            "budget": size or "full",
        },
    )
    flipped = [name for name in list(matched)[len(own) :] if marker_note(matched[name][0], at_budget[name].verdict)]
    return replace(result, notes=tuple(_notes(result, asked.budget, flipped)))


def _table(systems: Sequence[System], found: dict[str, Numbers]) -> pl.DataFrame:
    rows = [{**vars(s), "class": s.class_, **vars(found[s.name])} for s in systems if s.name in found]
    return as_frame(rows, Numbers, _DESCRIPTION)


def _notes(result: PanelResult, asked: int | None, flipped: Sequence[str]) -> Iterator[str]:
    for own in result.own:
        yield from (f"{own.name}: {note}" for note in own.notes)
    yield from budget_notes(result.budget, asked, result.too_small, result.added)
    if flipped:
        yield f"The other choice of {option('boundaries')} would change the rule's verdict on {', '.join(flipped)}."
    if result.regression.coefficient is None:
        yield "Too few systems of each class fill the budget to fit the whole regression."
    if result.auc["auc"].has_nulls():
        yield "An AUC is undefined where no writing system or no control has that measure at that size."
