"""Small tables that give a number for each word, or a group for each document."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

import polars as pl

from symcore.columns import comparable, find_column, listed, numbers
from symcore.errors import InputError, option
from symcore.readers.documents import read_table, table_with_origin
from symcore.readers.formats import format_of
from symcore.readers.options import Options
from symcore.readers.source import EmptyError, Source, files_of, naming, paths_of, stem
from symcore.readers.totals import without_totals

_COUNT_NAMES = "count", "counts", "frequency", "freq", "n"
_WORD, _GAP, _NUMBER = r'(?P<word>[^\s,;"]+)', r"[\s,;]+", r"(?P<number>[0-9]{1,15})"
_LINES = [re.compile(line) for line in (_NUMBER, _WORD + _GAP + _NUMBER, _NUMBER + _GAP + _WORD)]
_NOT_COUNTS = "rank", "id", "no", "no.", "index"
_HEAD = 1 << 14
_LARGEST_LIST = 100_000_000
_DIGIT = re.compile(r"\d")


def read_counts(
    paths: Sequence[Path], *, column: str | None = None, **table_options: Any
) -> tuple[dict[str, int] | list[int], str]:
    """Each word's count, added up over the rows that name it, or one file's bare counts; and how they were read."""
    totals: Counter[str] = Counter()
    origins: dict[str, None] = {}
    for path in paths:
        try:
            words, counts, origin = _words_and_numbers(path, column, _COUNT_NAMES, table_options)
        except EmptyError:
            if len(paths) == 1:
                raise
            continue
        if words is None:
            if len(paths) > 1:
                raise InputError(f"{path}: counts without words cannot be added to others; give one file")
            return counts, origin
        origins[origin] = None
        for word, count in zip(words, counts, strict=True):
            totals[word] += count
    return totals, "; ".join(origins)


def refuse_counts(path: Path, *, encoding: str | None = None) -> None:
    """Refuse a list of counts that is about to be read as a text. A pipe is not checked, as it can be read once."""
    if path.is_file() and 0 < path.stat().st_size <= _LARGEST_LIST:
        with naming(path):
            source = Source(path, encoding)
            if format_of(source, Options()).is_text:
                head = source.text[:_HEAD]
                found = _plain_list(head if head == source.text else head.rpartition("\n")[0])
                if found and len(found[1]) > 2:
                    counts, tokens = option("counts", True), option("signs", "tokens")
                    raise InputError(f"looks like a list of counts; give {counts} or, if it is a text, {tokens}")


def read_syllables(path: Path, *, encoding: str | None = None) -> dict[str, int]:
    """Each word's number of syllables."""
    words, counts, _ = _words_and_numbers(path, None, ("syllables",), {"encoding": encoding})
    if words is None:
        raise InputError(f"{path}: has no words; each row needs a word and its number of syllables")
    table: dict[str, int] = {}
    for word, count in zip(words, counts, strict=True):
        if table.setdefault(word, count) != count:
            raise InputError(f"{path}: gives {word!r} two different counts; keep one")
    return table


def _words_and_numbers(
    path: Path, column: str | None, usual_names: Sequence[str], table_options: dict[str, Any]
) -> tuple[list[str] | None, list[int], str]:
    options = Options(**table_options)
    if column is None and not options.beyond(set()):
        with naming(path):
            source = Source(path, options.encoding)
            if format_of(source, options, wants_table=True).is_text and (found := _plain_list(source.text)):
                cells = pl.DataFrame({"count": list(map(str, found[1]))} | ({"word": found[0]} if found[0] else {}))
                cells = without_totals(cells, source)
                origin = ", ".join(["a list", source.encoding_name, *source.remarks])
                return cells["word"].to_list() if found[0] else None, list(map(int, cells["count"])), origin
    frame, origin = table_with_origin(path, **table_options)
    with naming(path):
        wordy = [name for name in frame.columns if _holds_words(frame[name])]
        name = _number_column(frame, wordy, usual_names) if column is None else find_column(frame, column)
        # The words are in the column with most distinct values; others may hold a book or a part of speech.
        labels = max((frame[other] for other in wordy if other != name), key=pl.Series.n_unique, default=None)
        words = None if labels is None else labels.fill_null("").to_list()
        return words, _whole_numbers(frame[name]), f"{origin}, column {name!r}"


def _plain_list(text: str) -> tuple[list[str] | None, list[int]] | None:
    """Lines of a number, perhaps with a word before or after it, below at most one line of names."""
    lines = [line for line in map(str.strip, text.splitlines()) if line]
    if lines and not _DIGIT.search(lines[0]) and set(re.split(_GAP, lines[0].lower())).isdisjoint(_NOT_COUNTS):
        lines = lines[1:]
    fitting = [layout for layout in _LINES if lines and all(map(layout.fullmatch, lines))]
    if len(fitting) != 1:
        return None
    rows = [match.groupdict() for line in lines if (match := fitting[0].fullmatch(line))]
    return [row["word"] for row in rows] if "word" in rows[0] else None, [int(row["number"]) for row in rows]


def _holds_words(column: pl.Series) -> bool:
    return column.dtype == pl.String and 2 * column.str.contains(r"[^\d\s.,'+-]").sum() > len(column)


def _number_column(frame: pl.DataFrame, wordy: Sequence[str], usual_names: Sequence[str]) -> str:
    named = [name for name in frame.columns if comparable(name) in usual_names]
    candidates = named or [name for name in frame.columns if name not in wordy and comparable(name) not in _NOT_COUNTS]
    if len(candidates) != 1 or not any(map(str.isalpha, candidates[0])):
        raise InputError(
            f"it is unclear which of {listed(frame.columns)} holds the numbers; "
            f"put a row of names on top and call that column {usual_names[0]!r}"
        )
    return candidates[0]


def _whole_numbers(column: pl.Series) -> list[int]:
    # No count has decimals, so a mark before three digits groups thousands.
    grouped = pl.first().str.contains(r"^[1-9]\d{0,2}([.,]\d{3})+$")
    ungrouped = pl.when(grouped).then(pl.first().str.replace_all("[.,]", "")).otherwise(pl.first())
    values = numbers(column.to_frame().select(ungrouped).to_series() if column.dtype == pl.String else column)
    if (bad := (values < 0) | (values > 1e15) | (values != values.floor())).any():
        row = bad.arg_true()[0]
        raise InputError(f"column {column.name!r}, data row {row + 1}: {column[row]!r} is not a count")
    return values.cast(pl.Int64).to_list()


def files_without(paths: Sequence[Path], tables: Iterable[Path | None]) -> list[Path]:
    """The files in and below `paths`, less the tables that lie among them."""
    skipped = {table.resolve() for table in tables if table}
    return [file for path in paths_of(paths) for file in files_of(path) if file.resolve() not in skipped]


def read_groups(
    path: Path, names: Iterable[str], *, column: str | None = None, encoding: str | None = None
) -> dict[str, str]:
    """The group of each named document, from a table in which one column has their names or files."""
    frame = read_table(path, encoding=encoding).select(pl.col(pl.String))
    known = {comparable(name): name for name in names}

    def document(cell: str | None) -> str | None:
        file = PureWindowsPath(cell or "")
        bare = stem(Path(file.name)) if file.name else ""
        spellings = map(comparable, (cell or "", f"{file.parent.name}/{bare}", bare))
        return next((known[spelling] for spelling in spellings if spelling in known), None)

    with naming(path):
        documents = {name: list(map(document, frame[name])) for name in frame.columns}
        key = max(documents, key=lambda name: len(set(documents[name]) - {None}), default="")
        others = [name for name in frame.columns if name != key]
        if column is None and len(others) != 1:
            raise InputError(f"say with {option('group_by')} which column holds the groups: {listed(frame.columns)}")
        cells = frame[others[0] if column is None else find_column(frame, column)]
        groups: dict[str, str] = {}
        for name, group in zip(documents[key], cells, strict=True):
            if name and group and groups.setdefault(name, group) != group:
                raise InputError(f"puts {name!r} in two groups; keep one")
        if missing := [name for name in known.values() if name not in groups]:
            raise InputError(f"has no group for {listed(missing)}; give each file a row, below a row of names")
    return groups
