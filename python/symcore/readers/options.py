"""How to read: the keywords of `symcore.read`, checked."""

from dataclasses import dataclass, fields
from numbers import Real
from typing import Literal, TypeAlias

from symcore import checks
from symcore.errors import InputError
from symcore.text.tokenise import Signs, Texts

InputFormat: TypeAlias = Literal[
    "text", "csv", "tsv", "excel", "parquet", "json", "fasta", "conllu", "ivtff", "raven", "audacity", "textgrid"
]

_FOR_EVERY_FORMAT = {"signs", "texts", "encoding", "input_format", "gap", "drop", "reverse"}


@dataclass(frozen=True, kw_only=True)
class Options:
    signs: Signs = "tokens"
    texts: Texts = "line"
    encoding: str | None = None
    input_format: InputFormat | None = None
    gap: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    reverse: bool = False
    separator: str | None = None
    column: str | None = None
    text_column: str | None = None
    sort_by: str | None = None
    end_column: str | None = None
    across: str | None = None
    max_pause: float | None = None
    header: bool = True
    delimiter: str | None = None
    quotes: bool | None = None
    sheet: str | None = None
    tier: str | None = None
    loci: str | None = None
    transcriber: str | None = None

    def __post_init__(self) -> None:
        checks.choice("signs", self.signs, Signs)
        checks.choice("texts", self.texts, Texts)
        if self.input_format is not None:
            checks.choice("the input format", self.input_format, InputFormat)
        for field in fields(self):
            if field.type == str | None and not isinstance(value := getattr(self, field.name), str | None):
                raise InputError(f"{field.name} must be a string, not {value!r}")
        if self.max_pause is not None and not (isinstance(self.max_pause, Real) and self.max_pause >= 0):
            raise InputError(f"--max-pause must be zero or more seconds, not {self.max_pause!r}")
        if both := set(self.gap) & set(self.drop):
            raise InputError(f"{min(both)!r} is given to both --gap and --drop; choose one")
        if self.across is not None and (self.column is not None or self.text_column is not None):
            raise InputError("--across reads a text per row, so it goes with neither --column nor --text-column")

    @property
    def columns(self) -> list[str]:
        """The names of columns that the header must hold."""
        named = [self.column, self.text_column, self.sort_by, self.end_column, *(self.across or "").split(":")]
        return [name for name in named if name]

    @property
    def allows_blanks(self) -> bool:
        return "" in self.gap + self.drop

    def beyond(self, meaningful: set[str]) -> list[str]:
        """The options that are given although a format does not take them."""
        given = (field.name for field in fields(self) if getattr(self, field.name) != field.default)
        return [name for name in given if name not in meaningful | _FOR_EVERY_FORMAT]

    def refuse_all_but(self, meaningful: set[str], title: str) -> None:
        """An option that would be ignored is a mistake."""
        if names := self.beyond(meaningful):
            flag = ("no-" if getattr(self, names[0]) is False else "") + names[0].replace("_", "-")
            raise InputError(f"was read as {title}, where --{flag} has no meaning; leave it out")
