"""What a statistic is, on the Python side."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from symcore import _core
from symcore.corpus import Corpus
from symcore.errors import InputError
from symcore.resampling.nulls import Fact


@dataclass(frozen=True)
class Statistic:
    """A row of numbers that can be measured on a corpus and on its twins. A subclass's fields are its options.

    Attributes:
        name: The name of its meter in the Rust core's registry.
    """

    name: ClassVar[str]

    @property
    def depends_on(self) -> Fact:
        """What a null must keep for this statistic to be the same in every twin."""
        return Fact.ARRANGEMENT

    @property
    def label(self) -> str:
        """Its name, with the options that are not at their defaults, as in `entropy:context=2`."""
        changed = [f"{f.name}={value}" for f in fields(self) if (value := getattr(self, f.name)) != f.default]
        return f"{self.name}:{','.join(changed)}" if changed else self.name

    def keys(self, core: _core.Corpus) -> Sequence[int | str | None]:
        """What tells the numbers of its row apart, such as lags."""
        return [None]

    def settings(self, core: _core.Corpus) -> Mapping[str, Any]:
        """What its meter is given: text, numbers and lists of numbers."""
        return vars(self)


@dataclass(frozen=True)
class Function(Statistic):
    """A user's function from a corpus to a number."""

    function: Callable[[Corpus], float | None]

    @property
    def label(self) -> str:
        return str(getattr(self.function, "__name__", type(self.function).__name__))

    def of(self, corpus: Corpus) -> float:
        value = self.function(corpus)
        if value is not None and not isinstance(value, Real | np.bool_):
            raise InputError(f"{self.label} must return a number or None, not a {type(value).__name__}")
        return np.nan if value is None else float(value)
