"""CoNLL-U: a text per sentence, of forms, lemmas or tags."""

import numpy as np
import polars as pl

from symcore.columns import as_text, find_name
from symcore.corpus import Corpus
from symcore.errors import InputError
from symcore.readers.editing import described, grouped, respelled
from symcore.readers.grid import lines_of
from symcore.readers.layouts import numbered
from symcore.readers.options import Options
from symcore.readers.source import Source

_FIELDS = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
_ALIASES = {"tag": "upos", "pos": "upos", "word": "form"}


def read(source: Source, options: Options) -> Corpus:
    name = (options.column or "form").lower()
    field = find_name(_FIELDS, _ALIASES.get(name, name), "column")
    line = pl.col("line")
    paragraph = line.str.contains(r"^#\s*new(par|doc)\b").cum_sum()
    rows = lines_of(source.text).with_columns(paragraph=paragraph).filter(~line.str.starts_with("#"))
    cells = line.str.strip_chars().str.split("\t")
    rows = rows.with_columns(cells=cells, id=cells.list.first())
    malformed = (pl.col("cells").list.len() != len(_FIELDS)) | ~pl.col("id").str.contains(r"^[0-9]{1,9}([.-][0-9]+)?$")
    if len(bad := rows.filter(malformed)):
        raise InputError(f"line {bad['number'][0]:,} is not a CoNLL-U row of ten fields between tabs, or is cut short")
    # A range (3-4) repeats the words below it, and an empty node (3.1) is not in the sentence.
    words = rows.with_columns(pl.col("id").cast(pl.Int64, strict=False)).drop_nulls("id")
    values = as_text(words["cells"].list.get(_FIELDS.index(field)))
    if values.has_nulls():
        raise InputError(f"line {words['number'].filter(values.is_null())[0]:,} has no {field}; CoNLL-U writes _ there")
    if field != "form" and len(values) and (values == "_").all():
        raise InputError(f"its column {field!r} is not filled in; choose another with --column")
    by_paragraph = options.texts == "paragraph" and (words["paragraph"] > 0).any()
    is_first = words["paragraph"].is_first_distinct() if by_paragraph else (words["id"].diff() <= 0).fill_null(True)
    corpus = numbered(values, np.diff(is_first.arg_true().to_numpy().astype(np.int64), append=len(values)))
    how = f"column {field!r}"
    if options.signs == "letters" or (options.signs == "words" and field in ("form", "lemma")):
        corpus, how = respelled(corpus, options), f"{options.signs} of {how}"
    return grouped(described(corpus, how), options, "paragraph" if by_paragraph else "sentence")
