"""Raven selection tables: a text per recording, in time order."""

import re

import polars as pl

from symcore.columns import comparable, find_column, listed, numbers
from symcore.corpus import Corpus
from symcore.errors import InputError, option
from symcore.readers import delimited
from symcore.readers.editing import described
from symcore.readers.layouts import timed
from symcore.readers.options import Options
from symcore.readers.positions import Times
from symcore.readers.source import Source

_START, _END = "Begin Time (s)", "End Time (s)"
# Raven's own columns, which carry their unit in brackets if they are measurements.
_NOT_ANNOTATION = re.compile(r"selection|view|channel|(begin|end) (file|path|date|clock time|date time|hour)|.*[)）]")


def read(source: Source, options: Options) -> Corpus:
    table = delimited.table(source, Options(sort_by=_START, end_column=_END))
    names = {comparable(name): name for name in table.columns}
    signs = _annotation(table, options)
    # A selection is listed once for each view of it.
    if "selection" in names:
        table = table.unique(
            list({names["selection"], find_column(table, _START), signs}), keep="first", maintain_order=True
        )
    starts, ends = (numbers(table[find_column(table, name)]) for name in (_START, _END))
    recording = None if options.texts == "file" else names.get("begin path") or names.get("begin file")
    text_columns = [find_column(table, name) for name in options.text_columns or filter(None, [recording])]
    corpus = timed(table, signs, text_columns, Times.between(starts, ends), options)
    return described(corpus, f"column {signs!r} in time order", corpus.origin)


def _annotation(table: pl.DataFrame, options: Options) -> str:
    if options.column is not None:
        return find_column(table, options.column)
    taken = set(map(comparable, options.text_columns))
    own = [name for name in table.columns if not _NOT_ANNOTATION.fullmatch(comparable(name))]
    own = [name for name in own if comparable(name) not in taken]
    candidates = [name for name in own if table[name].count()] or own[:1]
    candidates = [name for name in candidates if comparable(name) == "annotation"] or candidates
    if len(candidates) != 1:
        raise InputError(f"say with {option('column')} which holds the signs: {listed(candidates or table.columns)}")
    return candidates[0]
