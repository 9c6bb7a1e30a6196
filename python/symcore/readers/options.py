"""How to read. Each keyword of `symcore.read` is declared here with its default, and described in that function."""

import functools
import inspect
import os
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, Concatenate, Literal, ParamSpec, TypeAlias, TypeVar, cast

from symcore import checks
from symcore.errors import InputError, option
from symcore.metadata import Conditions, Where, conditions_of, several
from symcore.text.tokenise import SINGLE_CHARACTERS, Signs, Texts

InputFormat: TypeAlias = Literal[
    "text", "csv", "tsv", "excel", "parquet", "json", "fasta", "conllu", "ivtff", "raven", "audacity", "textgrid",
    "atf", "epidoc", "elan", "boris",
]  # fmt: skip
Units: TypeAlias = Literal[Texts, "surface", "object"]

_EDITS = {"map", "gap", "drop", "keep", "reverse", "where"}
_FOR_EVERY_FORMAT = {"signs", "texts", "encoding", "input_format", "name"} | _EDITS

_Keywords = ParamSpec("_Keywords")
_Source = TypeVar("_Source")
_Read = TypeVar("_Read")


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """The keywords of every function that reads a table."""

    header: bool = True
    delimiter: str | None = None
    quotes: bool | None = None
    sheet: str | None = None
    encoding: str | None = None


class Seen:
    """What one call has found in its files so far, for the checks that concern all of them.

    Attributes:
        characters: About how often each occurs in the text that was split into words or letters.
        is_lowered: Whether any signs were put in lower case.
        annotation: The column that was taken for the signs of Raven tables.
    """

    def __init__(self) -> None:
        self.characters: Counter[str] = Counter()
        self.is_lowered = False
        self.annotation: str | None = None


@dataclass(frozen=True, kw_only=True)
class Options(TableOptions):
    """The keywords of `symcore.read`. Readers take the repeatable ones from the properties below."""

    signs: Signs = "tokens"
    texts: Units = "line"
    separator: str | Iterable[str] | None = None
    map: str | os.PathLike[str] | Mapping[Any, Any] | None = None
    gap: str | Iterable[str] | None = None
    drop: str | Iterable[str] | None = None
    keep: str | Iterable[str] | None = None
    reverse: bool = False
    where: Where | None = None
    column: str | None = None
    text_column: str | Iterable[str] | None = None
    sort_by: str | None = None
    end_column: str | None = None
    duration_column: str | None = None
    across: str | None = None
    max_pause: float | None = None
    tier: str | None = None
    loci: str | None = None
    transcriber: str | None = None
    edition: str | None = None
    input_format: InputFormat | None = None
    name: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "separator", several(self.separator) or None)
        checks.choice("signs", self.signs, Signs)
        checks.choice("texts", self.texts, Units)
        if self.input_format is not None:
            checks.choice("the input format", self.input_format, InputFormat)
        for field in fields(self):
            if field.type == str | None and not isinstance(value := getattr(self, field.name), str | None):
                raise InputError(f"{field.name} must be a string, not {value!r}")
        if not all(isinstance(name, str) for name in self.text_columns):
            raise InputError(f"text_column must be a string or a list of them, not {self.text_column!r}")
        if self.max_pause is not None and not (isinstance(self.max_pause, Real) and self.max_pause >= 0):
            raise InputError(f"{option('max_pause')} must be zero or more seconds, not {self.max_pause!r}")
        if both := set(self.gaps) & set(self.drops):
            raise InputError(f"{min(both)!r} is given to both {option('gap')} and {option('drop')}; choose one")
        if self.end_column is not None and self.duration_column is not None:
            raise InputError(f"{option('end_column')} and {option('duration_column')} both give durations; choose one")
        if self.across is not None and (self.column is not None or self.has_sign_per_row):
            other = next(name for name in self.beyond({"across", "sort_by"}) if name.endswith(("column", "pause")))
            raise InputError(f"{option('across')} reads a text per row, so it does not go with {option(other)}")

    @functools.cached_property
    def gaps(self) -> list[str]:
        return _sign_list(self.gap)

    @functools.cached_property
    def drops(self) -> list[str]:
        return _sign_list(self.drop)

    @functools.cached_property
    def named_signs(self) -> list[str]:
        """The signs of which the user has said what they are."""
        return self.gaps + self.drops + _sign_list(self.keep)

    @property
    def separators(self) -> list[str]:
        return several(self.separator)

    @functools.cached_property
    def seen(self) -> Seen:
        return Seen()

    @functools.cached_property
    def text_columns(self) -> list[str]:
        return several(self.text_column)

    @functools.cached_property
    def conditions(self) -> Conditions:
        return conditions_of(self.where)

    @property
    def columns(self) -> list[str]:
        """The names of columns that the header must hold."""
        named = [self.column, *self.text_columns, self.sort_by, self.end_column, self.duration_column]
        return [name for name in named + (self.across or "").split(":") if name]

    @property
    def has_sign_per_row(self) -> bool:
        return bool(self.text_columns or self.end_column or self.duration_column) or self.max_pause is not None

    @property
    def prose_texts(self) -> Texts:
        """`texts` for the formats other than ATF, which refuse surfaces and objects."""
        return cast(Texts, self.texts)

    @property
    def joins_texts(self) -> bool:
        """Whether all of a file is one text."""
        return self.texts == "file" and not self.text_columns and self.max_pause is None

    @property
    def takes_characters(self) -> bool:
        """Whether each sign is one character."""
        return self.signs in SINGLE_CHARACTERS

    @property
    def allows_blanks(self) -> bool:
        return "" in self.gaps + self.drops

    def beyond(self, meaningful: set[str]) -> list[str]:
        """The options that are given although a format does not take them."""
        values = vars(self) | {"text_column": self.text_columns or None}
        own = (field for field in fields(self) if field.name not in meaningful | _FOR_EVERY_FORMAT)
        return [field.name for field in own if values[field.name] != field.default]

    def refuse_all_but(self, meaningful: set[str], title: str) -> None:
        """Refuse an option that this format would ignore."""
        if self.texts in ("surface", "object") and "surfaces" not in meaningful:
            raise InputError(f"was read as {title}, but {option('texts', self.texts)} is for ATF; leave it out")
        if names := self.beyond(meaningful):
            value = getattr(self, names[0])
            given = option(names[0], value if isinstance(value, bool) else None)
            raise InputError(f"was read as {title}, where {given} has no meaning; leave it out")


def with_keywords(
    declared: Callable[_Keywords, TableOptions],
) -> Callable[[Callable[[_Source, Options], _Read]], Callable[Concatenate[_Source, _Keywords], _Read]]:
    """Turn `function(source, options)` into a function of the source and of the fields of `declared` as keywords."""
    parameters = inspect.signature(declared).parameters
    keywords = sorted(parameters.values(), key=lambda keyword: keyword.name in TableOptions.__annotations__)

    def decorate(function: Callable[[_Source, Options], _Read]) -> Any:
        @functools.wraps(function)
        def read(*source: Any, **given: Any) -> _Read:
            options = Options(**{name: given.pop(name) for name in parameters if name in given})
            return function(*source, **given, options=options)  # type: ignore[call-arg]

        own = inspect.signature(function)
        signature = own.replace(parameters=[next(iter(own.parameters.values())), *keywords])
        annotations = {name: parameter.annotation for name, parameter in signature.parameters.items()}
        read.__annotations__ = annotations | {"return": own.return_annotation}
        read.__signature__ = signature  # type: ignore[attr-defined]
        return read

    return decorate


def tidy_sign(sign: object) -> str:
    return unicodedata.normalize("NFC", str(sign)).strip()


def _sign_list(signs: object) -> list[str]:
    return list(dict.fromkeys(map(tidy_sign, several(signs))))
