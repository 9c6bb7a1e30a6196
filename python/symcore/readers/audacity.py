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


def read(source: Source, options: Options) -> Corpus:
    # A row that starts with a backslash holds the frequencies of the label above it.
    lines = lines_of(source.text).filter(~pl.col("line").str.starts_with("\\"))
    # Other programs and editors put spaces where Audacity puts tabs.
    tabbed = lines["line"].str.replace(r"^([-\d.,]+)[ \t\xa0]+([-\d.,]+)(?: *\t|[ \xa0]+|$)", "${1}\t${2}\t")
    rows = tabbed.str.splitn("\t", 3).struct.rename_fields(["start", "end", "label"]).struct.unnest()
    if rows["end"].has_nulls():
        number = lines["number"].filter(rows["end"].is_null())[0]
        raise InputError(
            f"line {number:,} is not a start, an end and a label between tabs, as Audacity writes them, or is cut short"
        )
    starts, ends = numbers(rows["start"]), numbers(rows["end"])
    if len(backwards := lines["number"].filter(ends < starts)):
        as_text = option("input_format", "text")
        raise InputError(f"line {backwards[0]:,} ends before it starts; if these are signs, give {as_text}")
    corpus = timed(rows.select("label"), "label", [], Times.between(starts, ends), options)
    return described(corpus, "in time order", corpus.origin)
