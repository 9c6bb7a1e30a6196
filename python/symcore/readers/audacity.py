"""Audacity labels: a text per file, in time order."""

import polars as pl

from symcore.columns import numbers
from symcore.corpus import Corpus
from symcore.errors import InputError, option
from symcore.readers.editing import described
from symcore.readers.grid import lines_of
from symcore.readers.layouts import timed
from symcore.readers.options import Options
from symcore.readers.positions import Times
from symcore.readers.source import Source

# Other programs and editors put spaces where Audacity puts tabs.
_TIME = r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?"
_ROW = rf'^(?<quote>"?)(?<start>{_TIME})"?\s+"?(?<end>{_TIME})"?(?:\s(?<label>.*))?$'


def read(source: Source, options: Options) -> Corpus:
    # A row that starts with a backslash holds the frequencies of the label above it.
    lines = lines_of(source.text).filter(~pl.col("line").str.starts_with("\\"))
    rows = lines["line"].str.extract_groups(_ROW).struct.unnest()
    if len(others := lines["number"].filter(rows["start"].is_null())):
        raise InputError(f"line {others[0]:,} is not a start, an end and a label as in Audacity, or is cut short")
    # A spreadsheet that quotes the times has quoted the label too.
    unquoted = pl.col("label").str.replace(r'^"(.*)"\s*$', "${1}").str.replace_all('""', '"')
    rows = rows.with_columns(label=pl.when(pl.col("quote") == '"').then(unquoted).otherwise("label"))
    starts, ends = numbers(rows["start"]), numbers(rows["end"])
    if len(backwards := lines["number"].filter(ends < starts)):
        as_text = option("input_format", "text")
        raise InputError(f"line {backwards[0]:,} ends before it starts; if these are signs, give {as_text}")
    corpus = timed(rows.select("label"), "label", [], Times.between(starts, ends), options)
    return described(corpus, "in time order", corpus.origin)
