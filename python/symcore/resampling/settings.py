"""The options that all tests on twins share."""

from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypeAlias

from symcore import checks
from symcore.corpus import Corpus
from symcore.errors import InputError, option
from symcore.resampling import sampling
from symcore.resampling.nulls import Fact, Null, NullName

Boundaries: TypeAlias = Literal["none", "markers"]
Budget: TypeAlias = int | Literal["full"] | None

_STATED = "permutations", "null", "block", "strata", "boundaries", "budget", "unique", "collapse_runs"


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Which signs to measure, and how to draw their twins.

    Attributes:
        threads: How many to use; with an executor, in each of its tasks.
        offered: The names of the options that the method has, which its result states.
    """

    permutations: int
    seed: int = 0
    null: Null = field(default_factory=Null)
    boundaries: Boundaries = "none"
    budget: int | None = None
    unique: bool = False
    collapse_runs: bool = False
    threads: int = 1
    executor: Executor | None = None
    offered: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        arguments: Mapping[str, Any],
        null: NullName = "corpus",
        twins: tuple[int, int] = (1, checks.MAX_PERMUTATIONS),
    ) -> Self:
        """Check the shared options among a method's `arguments`, which are its `locals()`.

        `null` is the method's default, and `twins` are the fewest and the most that it allows.
        """
        given: Any = {"boundaries": "none", **arguments}.get
        checks.choice("boundaries", given("boundaries"), Boundaries)
        executor, budget, collapses = given("executor"), given("budget"), bool(given("collapse_runs"))
        if executor is not None and not isinstance(executor, Executor):
            raise InputError("executor must be a concurrent.futures.Executor; for a Dask client, client.get_executor()")
        chosen = Null.of(given("null"), given("block"), given("strata"), "runs" if collapses else null)
        if collapses and not chosen.keeps(Fact.REPEATS):
            raise InputError(
                f"after {option('collapse_runs', True)} no sign follows itself, but in twins of the {chosen.name} "
                f"null some would, which would pass for order; use {option('null', 'runs')} or a Markov null"
            )
        return cls(
            permutations=checks.whole("permutations", given("permutations"), *twins),
            seed=checks.seed(given("rng")),
            null=chosen,
            boundaries=given("boundaries"),
            budget=None if budget is None or budget == "full" else checks.whole("budget", budget, 2),
            unique=bool(given("unique")),
            collapse_runs=collapses,
            threads=checks.threads(1 if executor and given("threads") is None else given("threads")),
            executor=executor,
            offered=tuple(name for name in _STATED if name in arguments),
        )

    @property
    def conventions(self) -> dict[str, object]:
        null = {"null": self.null.name, "block": self.null.block, "strata": list(self.null.strata) or None}
        return {name: (vars(self) | null)[name] for name in self.offered}

    def whole(self, corpus: Corpus) -> Corpus:
        """The corpus with runs collapsed and copies dropped, if that was asked for."""
        corpus = sampling.checked(corpus)
        corpus = sampling.collapsed(corpus) if self.collapse_runs else corpus
        return sampling.without_copies(corpus) if self.unique else corpus

    def cut(self, whole: Corpus) -> Corpus:
        """As many signs as the budget allows."""
        return whole if self.budget is None else whole.stretch(self.budget)

    def with_pairs(self, whole: Corpus) -> Corpus:
        """The same, refused unless they hold a pair."""
        if whole.tokens == whole.texts:
            raise InputError(
                f"{whole.name}: no text has two signs, so there are no pairs; if signs are not set apart by spaces, "
                f"try {option('signs', 'letters')} or {option('separator')}, and if each has its own line or row, "
                f"{option('texts', 'file')} or {option('text_column')}"
            )
        if (part := self.cut(whole)).tokens == part.texts:
            raise InputError(f"{whole.name}: its first {self.budget:,} signs hold no pair; raise {option('budget')}")
        return part

    def refuse_fixed(self, what: str, *depends_on: Fact, remedy: str = "") -> None:
        """Refuse a test in which every twin would equal the corpus."""
        if all(map(self.null.keeps, depends_on)):
            raise InputError(f"{self.null.why_fixed(what)}: choose another {option('null')}{remedy}")

    def notes(self, corpus: Corpus, moved: float | None) -> Iterator[str]:
        """What a reader must know about the sample, and about how little of it could move."""
        if self.budget is not None and corpus.tokens < self.budget:
            yield f"The corpus has {corpus.tokens:,} signs, fewer than the budget of {self.budget:,}."
        free = 1 - float(((corpus.counts / corpus.tokens) ** 2).sum())
        if moved is not None and moved < free / 2:
            yield (
                f"The {self.null.name} null moves only {moved:.0%} of the signs, where a free shuffle would move "
                f'{free:.0%}. What stays in place is not tested, so a large p means "cannot tell", not "no order".'
            )
