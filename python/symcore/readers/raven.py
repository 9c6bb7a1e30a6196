"""Raven selection tables: a text per recording, in time order."""

import re

import polars as pl

from symcore.columns import comparable, find_column, listed, numbers
from symcore.corpus import Corpus
from symcore.errors import InputError
from symcore.readers import delimited
from symcore.readers.editing import described
from symcore.readers.layouts import text_names, timed
from symcore.readers.options import Options
from symcore.readers.source import Source

# Raven's own columns, which carry their unit in brackets if they are measurements.
_NOT_ANNOTATION = re.compile(r"selection|view|channel|(begin|end) (file|path|date|clock time|date time|hour)|.*\)")


def read(source: Source, options: Options) -> Corpus:
    table = delimited.table(source, Options(delimiter="\t"))
    names = {comparable(name): name for name in table.columns}
    starts, ends = (numbers(table[find_column(table, f"{edge} Time (s)")]) for edge in ("Begin", "End"))
    signs = table[_annotation(table, options)]
    text_column = options.text_column or (names.get("begin path") or names.get("begin file"))
    if options.text_column is None and options.texts == "file":
        text_column = None
    texts = None if text_column is None else text_names(table, text_column)
    # A selection is listed once for each view of it.
    selections = pl.DataFrame([table[find_column(table, "Selection")], starts, ends]).with_columns(signs.alias("sign"))
    keep = selections.select(pl.struct(pl.all()).is_first_distinct()).to_series()
    corpus = timed(
        signs.filter(keep),
        starts.filter(keep),
        ends.filter(keep),
        None if texts is None else texts.filter(keep),
        options,
    )
    return described(corpus, f"column {signs.name!r} in time order", corpus.origin)


def _annotation(table: pl.DataFrame, options: Options) -> str:
    if options.column is not None:
        return find_column(table, options.column)
    taken = comparable(options.text_column or "")
    own = [name for name in table.columns if not _NOT_ANNOTATION.fullmatch(comparable(name))]
    own = [name for name in own if comparable(name) != taken]
    candidates = [name for name in own if table[name].count()] or own[:1]
    if len(candidates) != 1:
        raise InputError(f"say with --column which holds the signs: {listed(candidates or table.columns)}")
    return candidates[0]
