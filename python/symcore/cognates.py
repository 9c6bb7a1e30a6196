"""Which language has which root, from a 0/1 table or from a word list."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from symcore import _core
from symcore.columns import as_frame, as_text, comparable, listed
from symcore.errors import InputError

PRESENT, ABSENT, UNKNOWN = 1, 0, -1
MAX_CELLS = 200_000_000

# The names that each kind of column may have, in order of preference.
_LANGUAGE = ("doculect", "language", "language_id", "taxon", "taxa", "languages", "variety", "dialect", "branch")
_CONCEPT = ("concept", "parameter_id", "concept_id", "conceptid", "meaning", "gloss")
_COGNATE = ("cogid", "cognateset_id", "cognate_id", "cognate_set", "cognate_class", "cognacy", "cognate", "cogids")
_ROOT = ("root", "roots", "id", "no", "number", "character", "feature", "etymon", "lemma", "word", *_COGNATE, *_CONCEPT)
# Columns that describe roots. They may hold 0 and 1, but are not languages.
_FLAG = re.compile(r"(is_)?(loan(word)?s?|borrow(ed|ing)|doubt(ful)?|uncertain|total|sum|count|frequency)\??")

# Several ids in one cell. An id here ends in a digit or is one letter, so that a gloss with a comma stays whole.
_ID = r"\??(?:[\w-]*\d|\pL)\s*\??"
_IDS = rf"^(?:{_ID}(?:\s*[,;/|&+]\s*{_ID})+|-?\d+\??(?:\s+-?\d+\??)+)$"

_BLANK, _NO_MARK = -2, -3
_MARKS = {
    **dict.fromkeys(["1", "true", "t", "present", "yes", "y", "x", "+", "✓"], PRESENT),
    **dict.fromkeys(["0", "false", "f", "absent", "no", "n"], ABSENT),
    **dict.fromkeys(["?", "na", "n/a", "#n/a", "nan", "null", "none"], UNKNOWN),
    **dict.fromkeys(["", "-", "–", "—", "−"], _BLANK),
}


@dataclass(frozen=True, eq=False)
class Cognates:
    """Roots by languages.

    Attributes:
        languages: The names of the columns.
        cells: A row for each root: 1 where a language has it, 0 where it lacks it, -1 where that is unknown.
        origin: A few words on how the table was read.
        concepts: For a word list, a number or name for each root's concept.
    """

    languages: tuple[str, ...]
    cells: NDArray[np.int8]
    origin: str = "array"
    concepts: NDArray[Any] | None = None

    def __post_init__(self) -> None:
        languages, cells = tuple(map(str, self.languages)), np.asarray(self.cells)
        if cells.ndim != 2 or cells.shape[1] != len(languages):
            raise InputError("cells must have a row for each root and a column for each language")
        check_size(*cells.shape)
        if not ((cells == PRESENT) | (cells == ABSENT) | (cells == UNKNOWN)).all():
            raise InputError("a cell must be 1 (present), 0 (absent) or -1 (unknown)")
        if len(set(languages)) < len(languages):
            raise InputError(f"two languages are named {max(languages, key=languages.count)!r}; rename one")
        if self.concepts is not None:
            object.__setattr__(self, "concepts", np.array(self.concepts))
            if self.concepts.shape != cells.shape[:1]:
                raise InputError("concepts must have an entry for each root")
        object.__setattr__(self, "languages", languages)
        object.__setattr__(self, "cells", cells.astype(np.int8))
        self.cells.flags.writeable = False

    @classmethod
    def from_table(cls, table: Any) -> Self:
        """A Polars or pandas frame: a word list if it has columns of languages and cognate ids, else a 0/1 table."""
        frame = as_frame(table)
        if frame.is_empty():
            raise InputError("has no rows of data")
        language, concept, cognate = (_column(frame, names) for names in (_LANGUAGE, _CONCEPT, _COGNATE))
        if language is None or (cognate is None and concept is None):
            return cls(*_from_marks(frame, language))
        if cognate is None or not as_text(cognate).count():
            raise InputError(
                "is a word list without cognate ids; add a column COGID or, for a CLDF data set, give its metadata file"
            )
        entries = pl.DataFrame({"cognate": as_text(cognate)}).with_row_index("row", 1).drop_nulls()
        for role, column in ("language", language), ("concept", concept):
            names = pl.repeat("", frame.height, eager=True) if column is None else _one_spelling(as_text(column))
            entries = entries.with_columns(names.gather(entries["row"] - 1).alias(role))
            if column is not None and len(rows := entries.filter(pl.col(role).is_null())):
                raise InputError(f"column {column.name!r}, data row {rows['row'][0]}: the {role} is missing")
        if comparable(cognate.name) == "cogids":
            entries = entries.with_columns(pl.col("cognate").str.extract_all(r"\S+")).explode("cognate")
        return cls.from_entries(_coded(entries, cognate.name), f"word list, cognate ids from {cognate.name}")

    @classmethod
    def from_entries(cls, entries: pl.DataFrame, origin: str) -> Self:
        """Words, with the text columns `language`, `concept` and `cognate`, which is null for a loan.

        A root is a cognate id within one concept. It is unknown in a language that has no word for the concept, or
        whose word is marked in the optional column `doubtful`.
        """
        is_loan = entries["cognate"].is_null().to_numpy()
        languages, columns = _numbered(entries["language"])
        concepts, concept_of_entry = _numbered(entries["concept"])
        inherited = entries.filter(~is_loan)
        roots, rows = _numbered(inherited["concept"] + "\0" + inherited["cognate"])
        check_size(max(len(roots), len(concepts)), len(languages))
        coded = np.full((len(concepts), len(languages)), UNKNOWN, np.int8)
        coded[concept_of_entry, columns] = ABSENT
        concept_of_root = np.zeros(len(roots), np.intp)
        concept_of_root[rows] = concept_of_entry[~is_loan]
        cells = coded[concept_of_root]
        is_sure = ~inherited.get_column("doubtful", default=pl.repeat(False, len(rows), eager=True)).to_numpy()
        cells[rows, columns[~is_loan]] = UNKNOWN
        cells[rows[is_sure], columns[~is_loan][is_sure]] = PRESENT
        origin += f", {(~is_sure).sum():,} doubtful as unknown" * (not is_sure.all())
        origin += f", {is_loan.sum():,} loans left out" * bool(is_loan.any())
        return cls(tuple(languages), cells, origin, concept_of_root if len(concepts) > 1 else None)


def check_size(roots: int, languages: int) -> None:
    for count, limit, noun in (
        (languages, _core.subgroup.MAX_LANGUAGES, "languages"),
        (roots, _core.subgroup.MAX_ROOTS, "roots"),
        (roots * languages, MAX_CELLS, "cells of roots by languages"),
    ):
        if count > limit:
            raise InputError(f"has {count:,} {noun}, and the limit is {limit:,}; use a part of it")


def _column(frame: pl.DataFrame, names: Sequence[str]) -> pl.Series | None:
    columns = {_plain(name): name for name in frame.columns}
    return next((frame[columns[name]] for name in names if name in columns), None)


def _plain(name: str) -> str:
    return comparable(name).replace(" ", "_").replace("-", "_")


def _one_spelling(names: pl.Series) -> pl.Series:
    """Names that differ only in letter case, spaces, the shape of a mark or a final period are one name."""
    key = pl.first().str.normalize("NFKC").str.to_lowercase().str.replace_all(r"\s+", " ").str.strip_suffix(".")
    key = key.str.replace_many({"’": "'", "‘": "'", "–": "-", "—": "-"})
    return names.to_frame().select(pl.first().first().over(key)).to_series()


def _plain_numbers(cells: pl.Series) -> pl.Series:
    """Cells in which a whole number has one spelling, be it written as 07, 7.0 or 7.000e+00."""
    cells = cells.str.normalize("NFKC").str.replace("−", "-").str.replace(r"^\+?(-?\d+)(?:[.,]0{0,2}|\.0+)$", "${1}")
    value = (
        cells.str.extract(r"^([-+]?\d+(?:[.,]\d*)?[eE](?:[-+]\d+|0+))$")
        .str.replace(",", ".")
        .cast(pl.Float64, strict=False)
    )
    whole = value.cast(pl.Int64, strict=False)
    cells = whole.cast(pl.String).zip_with((whole == value).fill_null(False), cells)
    return cells.str.replace(r"^(-?)0+(\d+)$", "${1}${2}")


def _coded(entries: pl.DataFrame, column: str) -> pl.DataFrame:
    """A row for each id of each word. As in LingPy, 0 means not coded and a negative id marks a loan; ? marks doubt."""
    cognate = pl.col("cognate")

    def refuse(rows: pl.DataFrame, cause: str) -> None:
        if len(rows):
            raise InputError(f"column {column!r}, data row {rows['row'][0]}: {rows['cognate'][0][:40]!r} {cause}")

    entries = entries.with_columns(_plain_numbers(entries["cognate"]))
    refuse(
        entries.filter(cognate.str.contains(r"^-?\d{1,3}([, ]\d{3})+$")),
        "could be one id or several; write one without a separator, and several with ; between them",
    )
    items = pl.when(cognate.str.contains(_IDS)).then(cognate.str.extract_all(_ID)).otherwise(pl.concat_list(cognate))
    entries = entries.with_columns(items).explode("cognate").with_columns(doubtful=cognate.str.contains(r"^\?|\?$"))
    entries = entries.with_columns(_plain_numbers(entries["cognate"].str.strip_chars("? ")))
    entries = entries.filter(~cognate.str.contains(r"(?i)^(0|[–—-]?|#?n/a|na|nan|null)$"))
    strays = entries.filter(~cognate.str.contains(r"^-?\d+$"))
    # A mark such as (1) or 1*, or a spreadsheet's error, would make a root of its own.
    marked = strays.filter(cognate.str.contains(r"(?i)^(\W*\d+\W*|#[A-Z/0]+!?|-?inf(inity)?)$"))
    refuse(
        strays if len(strays) < len(entries) / 10 else marked,
        "is not a whole number, as other ids are; write 4, or 4;5 for two ids, 4? for a doubtful one and 0 for none",
    )
    return entries.with_columns(pl.when(~cognate.str.contains(r"^-\d+$")).then("cognate"))


def _numbered(names: pl.Series) -> tuple[list[str], NDArray[np.intp]]:
    distinct = names.unique(maintain_order=True)
    return distinct.to_list(), names.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(np.intp)


def _from_marks(frame: pl.DataFrame, language: pl.Series | None) -> tuple[tuple[str, ...], NDArray[np.int8], str]:
    """The arguments of `Cognates` for a 0/1 table, whose rows are languages if a column names them."""
    marks = _marks(frame)
    holds_data = np.array([_holds_data(column, marks[:, index], index == 0) for index, column in enumerate(frame)])
    # A language whose marks are all unknown to us must be refused, not passed over as a column of notes.
    inside = np.logical_or.accumulate(holds_data) & np.logical_or.accumulate(holds_data[::-1])[::-1]
    for index in np.flatnonzero(~holds_data & (marks == _NO_MARK).any(axis=0)):
        holds_data[index] = _has_other_marks(frame[:, int(index)], inside[index])
    if language is None:
        holds_data &= [not _FLAG.fullmatch(_plain(name)) for name in frame.columns]
    names = [name for name, is_data in zip(frame.columns, holds_data, strict=True) if is_data]
    others = [name for name, is_data in zip(frame.columns, holds_data, strict=True) if not is_data]
    if len(names) < 2:
        raise InputError(
            "is neither a table of 0 and 1 with a column for each language, nor a word list with the columns "
            f"DOCULECT, CONCEPT and COGID; its columns are {listed(frame.columns)}"
        )
    cells = marks[:, holds_data]
    if (cells == _NO_MARK).any():
        row, column = map(int, np.argwhere(cells == _NO_MARK)[0])
        cell = str(frame[row, names[column]])[:40]
        raise InputError(f"column {names[column]!r}, data row {row + 1}: {cell!r} is not 1, 0 or ? (unknown)")
    if sum(name.lower() in _MARKS or name.isdecimal() for name in names) == len(names) and language is None:
        raise InputError("needs a first row that names the languages, or a column of them named 'language'")
    if language is not None:
        if (unnamed := as_text(language).is_null()).any():
            raise InputError(f"column {language.name!r}, data row {unnamed.arg_true()[0] + 1}: the language is missing")
        cells, names = cells.T, as_text(language).to_list()
    elif others and len(names) > len(cells) and not any(_plain(name) in _ROOT for name in others):
        raise InputError(f"its rows could be roots or languages; rename the column {others[0]!r} 'root' or 'language'")
    origin = f"0/1 table, a {'column' if language is None else 'row'} for each language"
    if (blank := cells == _BLANK).any():
        has_zeros = (cells == ABSENT).any(axis=0)
        if has_zeros.any() and (unclear := blank.any(axis=0) & ~has_zeros).any():
            raise InputError(
                f"{names[unclear.argmax()]!r} has empty cells or dashes but no 0, unlike other languages; "
                "write 0 for absent and ? for unknown"
            )
        cells[blank] = UNKNOWN if has_zeros.any() else ABSENT
        origin += f", empty cells and dashes as {'unknown' if has_zeros.any() else 'absent'}"
    return tuple(names), cells, origin + (f", passing over {listed(others)}" if others else "")


def _marks(frame: pl.DataFrame) -> NDArray[np.int8]:
    # Stack the cells in one column: a wide table has thousands, and each Polars call has a fixed cost.
    text = pl.concat([column if column.dtype == pl.String else as_text(column) for column in frame]).fill_null("")
    distinct, numbers = _numbered(text)
    spelled = _plain_numbers(as_text(pl.Series(distinct, dtype=pl.String)).fill_null("")).str.to_lowercase()
    values = np.array([_MARKS.get(cell, _NO_MARK) for cell in spelled], np.int8)
    return values[numbers].reshape(frame.width, frame.height).T


def _has_other_marks(column: pl.Series, among_languages: bool) -> bool:
    cells = as_text(column).drop_nulls()
    if _plain(column.name) in _LANGUAGE + _ROOT or cells.n_unique() > min(3, len(cells) - 1):
        return False
    return bool(among_languages or cells.str.contains(r"^\W*(0|1|100)\W*$").all())


def _holds_data(column: pl.Series, marks: NDArray[np.int8], is_first: bool) -> bool:
    """Whether a column holds 0s and 1s, perhaps with some mistyped cells, and not labels or notes."""
    marked, stray = (marks >= ABSENT).sum(), (marks == _NO_MARK).sum()
    if not marked or not stray:
        return bool(marked)
    if _plain(column.name) in _LANGUAGE + _ROOT or (is_first and column.n_unique() == len(column)):
        return False
    return bool(4 * marked >= stray or (marks == ABSENT).sum() > 1)
