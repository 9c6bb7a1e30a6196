"""Raven selection tables: a text per recording and channel, in time order."""

import re
from dataclasses import replace

import polars as pl

from symcore.columns import comparable, find_column, listed, numbers
from symcore.corpus import Corpus
from symcore.errors import InputError, option
from symcore.readers import delimited
from symcore.readers.editing import described
from symcore.readers.layouts import timed
from symcore.readers.options import Options
from symcore.readers.positions import Times
from symcore.readers.source import EmptyError, Source

_START, _END = "Begin Time (s)", "End Time (s)"
# Raven's own columns. Its measurements carry their unit in brackets, if they have one.
_NOT_ANNOTATION = re.compile(
    r"selection|view|channel|(begin|end) (file|path|date|clock time|date time|hour|sample)|.*[)）]"
    r"|.* (rel\.?|relative)|pfc .*|sample length|score|confidence"
)


def read(source: Source, options: Options) -> Corpus:
    table = _table(source, options)
    if table.is_empty():
        raise EmptyError("holds no signs: it has no selections")
    names = {comparable(name): name for name in table.columns}
    signs = find_column(table, options.column or _annotation(table, options))
    recording = names.get("begin path") or names.get("begin file")
    # A selection is listed once for each view and channel that shows it.
    if "selection" in names:
        keys = {names["selection"], find_column(table, _START), signs, recording or signs}
        table = table.unique(list(keys), keep="first", maintain_order=True)
    starts, ends = (numbers(table[find_column(table, name)]) for name in (_START, _END))
    channel = names["channel"] if "channel" in names and table[names["channel"]].n_unique() > 1 else None
    usual = [] if options.texts == "file" else filter(None, [recording, channel])
    text_columns = list(dict.fromkeys(find_column(table, name) for name in options.text_columns or usual))
    corpus = timed(table, signs, text_columns, Times.between(starts, ends), options)
    return described(corpus, f"column {signs!r} in time order", corpus.origin)


def _table(source: Source, options: Options) -> pl.DataFrame:
    """Raven quotes nothing, but a spreadsheet that has saved its table may."""
    text, layout = source.text, Options(sort_by=_START, end_column=_END, quotes=options.quotes)
    try:
        return delimited.table(source, layout)
    except delimited.QuoteError:
        if options.quotes or "\t" not in text:
            raise
        source.text = text
        return delimited.table(source, replace(layout, quotes=False))


def _annotation(table: pl.DataFrame, options: Options) -> str:
    """The column `Annotation`, or the only one that the user has added and filled. It is the same in every file."""
    taken = set(map(comparable, options.text_columns))
    own = [name for name in table.columns if not _NOT_ANNOTATION.fullmatch(comparable(name))]
    filled = [name for name in own if comparable(name) not in taken and table[name].count()]
    # A column of fractions is a measurement.
    labels = [name for name in filled if not table[name].str.contains(r"^-?\d*[.,]\d+([eE][-+]?\d+)?$").any()]
    candidates = [name for name in filled if comparable(name) == "annotation"] or labels
    if len(candidates) != 1:
        raise InputError(f"say with {option('column')} which holds the signs: {listed(candidates or table.columns)}")
    first = options.seen.annotation = options.seen.annotation or candidates[0]
    if comparable(first) != comparable(candidates[0]):
        raise InputError(
            f"has its labels in {candidates[0]!r}, but an earlier file in {first!r}; choose with {option('column')}"
        )
    return candidates[0]
