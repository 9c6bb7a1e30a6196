"""Events exported from BORIS, aggregated or tabular: a text for each observation and subject, in time order."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import fastexcel
import numpy as np
import polars as pl

from symcore.columns import comparable, find_column
from symcore.corpus import Corpus
from symcore.errors import InputError, option, prefixing
from symcore.readers import delimited, excel
from symcore.readers.editing import described
from symcore.readers.events import check_one_actor, event_corpus
from symcore.readers.options import Options
from symcore.readers.positions import Times
from symcore.readers.source import EmptyError, Source, refusing_damage

_OBSERVATION, _SUBJECT, _BEHAVIOUR = "Observation id", "Subject", "Behavior"
_NO_SUBJECT = "No focal subject"
# Working columns. No cell, and so no column's name, has a space at its start.
_START, _END, _IS_LOST = " start", " end", " is lost"
_OF_ONE_EVENT = re.compile(
    r"time|(start|stop|duration) \(s\)|status|behavior type|(comment|image (index|file path))( \w+)?"
)
_DELIMITER = re.compile(r'(?i)\bSubject *"? *([\t,;|])')


def read(source: Source, options: Options) -> Corpus:
    tables = list(_tables(source, options))
    if not tables:
        raise InputError(
            "lacks the columns Subject, Behavior and Time or Start (s); export its events from BORIS again"
        )
    table = pl.concat(tables, how="diagonal")
    signs = find_column(table, options.column or _BEHAVIOUR)
    actors = [name for name in (_OBSERVATION, _SUBJECT) if name in table]
    text_columns = list(dict.fromkeys(actors + [find_column(table, name) for name in options.text_columns]))
    if signs in text_columns:
        raise InputError(f"column {signs!r} tells its texts apart; choose another with {option('column')}")
    check_one_actor(table.n_unique(actors), "subjects or observations", options)
    unpaired, events = int(table[_IS_LOST].sum()) + table[_END].null_count(), table.height
    table = _with_ties_apart(table, text_columns)
    ties = f"{table.height - events:,} gaps between events that start together" * (table.height > events)
    starts, ends = table[_START], table[_END]
    durations = None if ends.has_nulls() else (ends - starts).set(table[_IS_LOST], 0)
    table = table.with_columns(pl.when(~pl.col(_IS_LOST)).then(table[signs]).alias(signs))
    unwanted = [
        name
        for name in table.columns
        if name != signs and name not in text_columns and _OF_ONE_EVENT.fullmatch(comparable(name))
    ]
    times = Times(starts, ends.fill_null(starts), durations)
    corpus = event_corpus(table.drop(_START, _END, _IS_LOST, *unwanted), signs, text_columns, times, options)
    return described(
        corpus,
        f"column {signs!r} in time order",
        corpus.origin,
        ties,
        f"{unpaired:,} unpaired starts or stops" * (unpaired > 0),
    )


def _tables(source: Source, options: Options) -> Iterator[pl.DataFrame]:
    """The events of the file, or of each sheet: BORIS can give each observation its own."""
    if not source.data.startswith(b"PK\x03\x04"):
        if options.sheet is not None:
            raise InputError(f"is no workbook, so {option('sheet')} has no meaning; leave it out")
        found = _DELIMITER.search(source.text)
        yield from _events(delimited.table(source, Options(header=False, delimiter=found[1] if found else None)))
        return
    with refusing_damage("workbook"):
        names = fastexcel.read_excel(source.data).sheet_names
    for name in names if options.sheet is None else [options.sheet]:
        with suppress(EmptyError), prefixing(f"sheet {name!r}: "):
            yield from _events(excel.table(source, Options(header=False, sheet=name)))


def _events(cells: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """A row for each event, under each header. Up to version 7, tabular exports describe the observation above it."""

    def rows_with(*names: str) -> pl.Expr:
        return pl.any_horizontal(pl.all().str.to_lowercase().is_in(names).fill_null(False))

    is_header = cells.select(rows_with("subject") & rows_with("behavior") & rows_with("time", "start (s)")).to_series()
    headers = is_header.arg_true().to_list()
    # Exports that were joined end to end each start at their header or at their description.
    tops = np.flatnonzero((is_header | cells.to_series().eq_missing(_OBSERVATION)).to_numpy())
    stop = 0
    for header in headers:
        above = cells[stop:header]
        stop = int(tops[at]) if (at := np.searchsorted(tops, header, "right")) < len(tops) else cells.height
        usual = {comparable(name): name for name in (_OBSERVATION, _SUBJECT, _BEHAVIOUR)}
        names = [name and usual.get(comparable(name), name) for name in cells.row(header)]
        rows = cells[header + 1 : stop]
        # An independent variable may have the name of one of BORIS's own columns, which come later.
        columns = {name: column for name, column in zip(names, rows, strict=True) if name}
        facts = {
            name: pl.repeat(value, rows.height, dtype=pl.String, eager=True) for name, value in _description(above)
        }
        table = pl.DataFrame(facts | columns)
        if _OBSERVATION not in table and "Observation date" in table:
            table = table.with_columns(pl.col("Observation date").alias(_OBSERVATION))
        if _SUBJECT not in table or _BEHAVIOUR not in table:
            raise InputError("has a damaged header; export its events from BORIS again")
        yield _timed(table.with_columns(pl.col(_SUBJECT).fill_null(_NO_SUBJECT)))


def _description(rows: pl.DataFrame) -> Iterator[tuple[str, str]]:
    """The observation's id, date, independent variables and so on."""
    for name, value in rows[:, :2].iter_rows():
        if name and value and (name, value) != ("variable", "value"):
            yield name, value


def _timed(table: pl.DataFrame) -> pl.DataFrame:
    """Add each event's start and end. A point ends at its start; a state that was never stopped has no end."""
    names = {comparable(name): name for name in table.columns}
    kinds = table[name].str.to_uppercase() if (name := names.get("status") or names.get("behavior type")) else None
    if "start (s)" not in names:
        if kinds is None or not kinds.is_in(["START", "STOP", "POINT"]).fill_null(False).all():
            raise InputError("does not say START, STOP or POINT in every row, or is cut short; export it again")
        return _paired(table, _seconds(table[find_column(table, "time")]), kinds)
    starts, stops = _seconds(table[names["start (s)"]]), table[find_column(table, "Stop (s)")]
    is_open = stops.is_null() | stops.is_in(["NA", "UNPAIRED"])
    ends = _seconds(stops.set(is_open, "0")).set(is_open, None)
    if kinds is not None:
        ends = starts.zip_with(kinds.eq_missing("POINT"), ends)
    if len(early := (ends < starts).arg_true()):
        raise InputError(f"data row {early[0] + 1:,} stops before it starts, or is cut short; export it again")
    return table.with_columns(starts.alias(_START), ends.alias(_END), pl.lit(False).alias(_IS_LOST))


def _seconds(cells: pl.Series) -> pl.Series:
    """BORIS groups no thousands, so a comma is a spreadsheet's decimal mark."""
    times = cells.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    if len(bad := (~times.is_finite().fill_null(False)).arg_true()):
        raise InputError(
            f"column {cells.name!r}, data row {bad[0] + 1:,}: {(cells[bad[0]] or '')[:40]!r} is not a number of seconds"
        )
    return times


def _paired(table: pl.DataFrame, times: pl.Series, kinds: pl.Series) -> pl.DataFrame:
    """Each STOP ends the START of the same observation, subject, behaviour and, where it can, modifiers."""
    states = table.select(name for name in (_OBSERVATION, _SUBJECT, _BEHAVIOUR) if name in table).rows()
    modifiers = table.select(_BEHAVIOUR, pl.col("^(?i)modifier.*$")).rows()
    starts: list[float] = times.to_list()
    ends: list[float | None] = times.to_list()
    is_event, is_lost = [True] * table.height, [False] * table.height
    running: dict[object, dict[object, int]] = defaultdict(dict)
    kind, seen = kinds.to_list(), set[object]()
    for row in np.argsort(times.to_numpy(), kind="stable").tolist():
        begun = running[states[row]]
        if kind[row] == "START":
            begun[modifiers[row]], ends[row] = row, None
        elif kind[row] == "STOP" and begun:
            first = begun.pop(modifiers[row]) if modifiers[row] in begun else begun.popitem()[1]
            ends[first], is_event[row] = starts[row], False
        elif kind[row] == "STOP":
            if (states[row], modifiers[row]) in seen:
                raise InputError(f"data row {row + 1:,} stops a state that has stopped already; mend it in BORIS")
            # The state began before the stretch that was exported, at a time that the file does not tell.
            starts[row], is_lost[row] = -np.inf, True
        seen.add((states[row], modifiers[row]))
    return table.with_columns(
        pl.Series(_START, starts, pl.Float64),
        pl.Series(_END, ends, pl.Float64),
        pl.Series(_IS_LOST, is_lost, pl.Boolean),
    ).filter(pl.Series(is_event, dtype=pl.Boolean))


def _with_ties_apart(table: pl.DataFrame, text_columns: list[str]) -> pl.DataFrame:
    """Put a gap between events that start together: neither follows the other, and exports list them in any order."""
    is_tied = ~table.select(*text_columns, _START).to_struct().is_first_distinct()
    rows = np.repeat(np.arange(table.height), 1 + is_tied.to_numpy())
    is_added = pl.Series(np.diff(rows, append=-1) == 0)
    return table[rows].with_columns(pl.col(_IS_LOST) | is_added)
