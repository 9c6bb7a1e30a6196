"""Repeating a method for each group of texts: the keyword `by`."""

import functools
import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Generic, ParamSpec, Protocol, TypeAlias, TypeVar, cast, overload

import numpy as np

from symcore import checks, progress
from symcore.corpus import Corpus
from symcore.errors import InputError, option
from symcore.result import INLINE, Result
from symcore.text.documents import Documents

By: TypeAlias = str | Iterable[str] | None
Values: TypeAlias = Mapping[str, str | None]
P = ParamSpec("P")
R = TypeVar("R", bound=Result, covariant=True)


@dataclass(frozen=True)
class Group(Generic[R]):
    """One group's value in each column (`None` where its texts lack one), and its result."""

    group: Values
    result: R = field(metadata=INLINE)

    @property
    def label(self) -> str:
        return _label(self.group)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Grouped(Result, Mapping[Any, R]):
    """A result for each group of texts. It maps a group's value, or its tuple of values, to that group's result.

    Attributes:
        by: The columns of the metadata that form the groups.
        groups: The groups that the method could measure, in order of first appearance.
    """

    method: ClassVar[str] = "by_group"

    by: tuple[str, ...]
    groups: tuple[Group[R], ...]

    @functools.cached_property
    def _results(self) -> dict[tuple[str | None, ...], R]:
        return {tuple(each.group.values()): each.result for each in self.groups}

    def __getitem__(self, key: object) -> R:
        values = key if isinstance(key, tuple) else (key,)
        return self._results[tuple(None if value is None else str(value) for value in values)]

    def __iter__(self) -> Iterator[Any]:
        return (values if len(values) > 1 else values[0] for values in self._results)

    def __len__(self) -> int:
        return len(self.groups)


class Groupable(Protocol[P, R]):
    """A method that also takes `by`."""

    @overload
    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R: ...
    @overload
    def __call__(self, *args: Any, by: None, **kwargs: Any) -> R: ...
    @overload
    def __call__(self, *args: Any, by: str | Iterable[str], **kwargs: Any) -> Grouped[R]: ...


def groupable(method: Callable[P, R]) -> Groupable[P, R]:
    """Give the keyword `by` to a method whose first argument is a corpus, or documents with metadata."""
    signature = inspect.signature(method)

    @functools.wraps(method)
    def run(*args: Any, by: By = None, **kwargs: Any) -> R | Grouped[R]:
        if not (columns := _columns(by)):
            return method(*args, **kwargs)
        call = signature.bind(*args, **kwargs)
        call.apply_defaults()
        return _for_each_group(method, call, columns)

    keyword = inspect.signature(run, follow_wrapped=False).parameters["by"].replace(annotation=By)
    run.__signature__ = signature.replace(parameters=[*signature.parameters.values(), keyword])  # type: ignore[attr-defined]
    run.__doc__ = f"{inspect.getdoc(method)}\n\nWith `by`, columns of the metadata, each group gets its own result."
    return cast(Groupable[P, R], run)


def split(corpus: Corpus, by: By) -> list[Corpus]:
    """A corpus for each group, named as in "seals (site Harappa)". Without columns, the corpus itself."""
    return [part for _, part in _parts(corpus, columns)] if (columns := _columns(by)) else [corpus]


def _for_each_group(method: Callable[..., R], call: inspect.BoundArguments, columns: list[str]) -> Grouped[R]:
    arguments = call.arguments
    # Every group needs the same options, so iterators are read once and one seed is drawn.
    arguments.update({key: list(value) for key, value in arguments.items() if isinstance(value, Iterator)})
    if "rng" in arguments:
        arguments["rng"] = checks.seed(arguments["rng"])
    first, name = next(iter(arguments)), arguments.get("name")
    data = arguments[first]
    groups, refusals, done = [], [], 0
    for values, part in _parts(data, columns):
        arguments[first] = part
        if "name" in arguments:
            arguments["name"] = f"{name} ({_label(values)})" if name else part.name
        with progress.stage(done, len(part), len(data)):
            try:
                groups.append(Group(values, method(*call.args, **call.kwargs)))
            except InputError as error:
                refusals.append((values, error))
        done += len(part)
    if not groups:
        raise refusals[0][1]
    notes = [f"The group with {_label(values)} is left out: {error}." for values, error in refusals]
    if len(groups) > 1:
        notes.append(f"Each group is tested on its own: p-values are not corrected for the {len(groups):,} groups.")
    by = tuple(groups[0].group)
    return Grouped(by=by, groups=tuple(groups), conventions={"by": by}, seed=arguments.get("rng"), notes=tuple(notes))


def _parts(data: Any, columns: list[str]) -> Iterator[tuple[Values, Any]]:
    """Each group's values and texts. A group is built only when it is reached."""
    if not isinstance(data, Corpus | Documents) or not len(data):
        raise InputError(f"{option('by')} needs texts with metadata, such as those read from files")
    numbers, keys = data.group_numbers(columns)
    members = np.split(np.argsort(numbers, kind="stable"), np.cumsum(np.bincount(numbers))[:-1])
    for values, rows in zip(keys.iter_rows(named=True), members, strict=True):
        name = f"{data.name} ({_label(values)})"
        if isinstance(data, Corpus):
            yield values, replace(data.pieces(rows, data.offsets[rows], data.offsets[rows + 1]), name=name)
        else:
            part = data.subset(rows)
            part.name = name
            yield values, part


def _columns(by: By) -> list[str]:
    if not isinstance(by, Iterable | None):
        raise InputError(f"{option('by')} takes the name of a column, or several, not {by!r}")
    return [by] if isinstance(by, str) else [] if by is None else list(by)


def _label(values: Values) -> str:
    return ", ".join(f"no {column}" if value is None else f"{column} {value}" for column, value in values.items())
