"""The nulls, each described by what its twins keep of the corpus."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Flag, auto
from typing import Literal, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from symcore import _core, checks
from symcore.corpus import Corpus
from symcore.errors import InputError, option

_Markov: TypeAlias = Literal["markov-1", "markov-2", "markov-3", "markov-4", "markov-5"]
NullName: TypeAlias = Literal["corpus", "within", "position", "interior", "pairs", "runs", _Markov, "blocks"]


class Fact(Flag):
    """What a null may keep, and a statistic may depend on. Every null keeps the sign counts and the text lengths."""

    SIGN_COUNTS = 0
    TEXT_SIGNS = auto()
    # How often each sign follows itself.
    REPEATS = auto()
    GRAMS_2 = auto()
    GRAMS_3 = auto()
    GRAMS_4 = auto()
    GRAMS_5 = auto()
    GRAMS_6 = auto()
    # No null keeps this.
    ARRANGEMENT = auto()

    @classmethod
    def grams(cls, length: int) -> "Fact":
        """The counts of the n-grams of up to this length."""
        if length == 1:
            return cls.SIGN_COUNTS
        return cls[f"GRAMS_{length}"] | cls.grams(length - 1) | cls.REPEATS if length <= 6 else cls.ARRANGEMENT


class Kind(NamedTuple):
    keeps: Fact
    description: str


NULLS: dict[str, Kind] = {
    "corpus": Kind(Fact.SIGN_COUNTS, "the corpus's sign counts"),
    "within": Kind(Fact.TEXT_SIGNS, "each text's own signs"),
    "position": Kind(Fact.SIGN_COUNTS, "the signs at each position, among texts of one length"),
    "interior": Kind(Fact.TEXT_SIGNS, "each text's own signs, with its first and last in place"),
    "pairs": Kind(Fact.TEXT_SIGNS | Fact.grams(2), "each text's first sign and pairs of neighbours"),
    "runs": Kind(Fact.TEXT_SIGNS | Fact.REPEATS, "each text's runs of one sign"),
    **{f"markov-{k}": Kind(Fact.grams(k + 1), f"the counts of all {k + 1}-grams") for k in range(1, 6)},
    "blocks": Kind(Fact.TEXT_SIGNS, "each text's consecutive blocks of signs"),
}


@dataclass(frozen=True)
class Null:
    """A null hypothesis: that all arrangements which keep the same things are equally likely.

    Attributes:
        name: One of `NULLS`.
        block: The signs in a block, for the null "blocks".
        strata: Columns of the metadata. Signs move only among texts that agree in them.
        distinct: Whether a twin's texts must all differ. That matters to "corpus" and "position" alone.
    """

    name: NullName = "corpus"
    block: int | None = None
    strata: tuple[str, ...] = ()
    distinct: bool = False

    @classmethod
    def of(
        cls, name: NullName | None, block: int | None, strata: str | Iterable[str] | None, default: NullName
    ) -> Self:
        """From a user's options. A block of several signs implies the null "blocks"."""
        block = None if block is None else checks.whole("block", block, 1, _core.MAX_SIGNS)
        name = name or ("blocks" if block and block > 1 else default)
        checks.choice("null", name, NullName)
        if name == "blocks" and block is None:
            raise InputError(f"the blocks null needs {option('block')}, the number of signs that stay together")
        if name != "blocks" and block and block > 1:
            raise InputError(f"{option('block', block)} goes with {option('null', 'blocks')}, not with the {name} null")
        columns = () if strata is None else [strata] if isinstance(strata, str) else strata
        return cls(name, block if name == "blocks" else None, tuple(columns))

    def keeps(self, facts: Fact) -> bool:
        return facts in NULLS[self.name].keeps

    def why_fixed(self, what: str) -> str:
        return f"the {self.name} null keeps {NULLS[self.name].description}, so {what} cannot change"

    def for_core(self, corpus: Corpus) -> tuple[str, int, NDArray[np.uint32], bool]:
        strata = corpus.group_numbers(self.strata)[0] if self.strata else np.zeros(0, np.uint32)
        return self.name, self.block or 0, strata if strata.any() else strata[:0], self.distinct
