"""CoNLL-U: a text per sentence, of forms, lemmas or tags."""

from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from symcore.columns import as_text, find_name
from symcore.corpus import Corpus
from symcore.errors import InputError, option
from symcore.provenance import Provenance
from symcore.readers.editing import broken, described, lowered, merged, relabelled, respelled, text_per, without
from symcore.readers.grid import lines_of
from symcore.readers.layouts import numbered
from symcore.readers.options import Options
from symcore.readers.source import Source
from symcore.text.tokenise import parse_each

_FIELDS = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
_ALIASES = {"tag": "upos", "pos": "upos", "word": "form"}
# In these, _ means that there is nothing to say. In the others it stands for a value that is not known.
_OPTIONAL = "feats", "deps", "misc"
_COMMENT = r"^#\s*(?<key>new(?:doc|par)(?: id)?|[\w:.-]+)\s*(?:=(?<value>.*))?$"


def read(source: Source, options: Options) -> Corpus:
    name = (options.column or "form").lower()
    field = find_name(_FIELDS, _ALIASES.get(name, name), "column")
    line = pl.col("line")
    paragraph = line.str.contains(r"^#\s*new(par|doc)\b").cum_sum()
    rows = lines_of(source.text).with_columns(paragraph=paragraph)
    comments, rows = rows.filter(line.str.starts_with("#")), rows.filter(~line.str.starts_with("#"))
    cells = line.str.strip_chars().str.split("\t")
    rows = rows.with_columns(cells=cells, id=cells.list.first())
    malformed = (pl.col("cells").list.len() != len(_FIELDS)) | ~pl.col("id").str.contains(r"^[0-9]{1,9}([.-][0-9]+)?$")
    if len(bad := rows.filter(malformed)):
        raise InputError(f"line {bad['number'][0]:,} is not a CoNLL-U row of ten fields between tabs, or is cut short")
    # A range (3-4) repeats the words below it, and an empty node (3.1) is not in the sentence.
    words = rows.with_columns(pl.col("id").cast(pl.Int64, strict=False)).drop_nulls("id")
    words = words.with_columns(sentence=(pl.col("id").diff() <= 0).fill_null(True).cum_sum())
    # Some taggers make a word of a run of white space.
    words = words.filter(~_field("form").str.contains(r"^\s+$"))
    values = as_text(words.select(_field(field)).to_series())
    if values.has_nulls():
        raise InputError(f"line {words['number'].filter(values.is_null())[0]:,} has no {field}; CoNLL-U writes _ there")
    if len(values) and (values == "_").all():
        raise InputError(f"its column {field!r} is not filled in; choose another with {option('column')}")
    is_wordy, lost = field in ("form", "lemma"), "_"
    is_written = words.select((_field("form") == "_") & _field("upos").is_in(["PUNCT", "SYM"])).to_series()
    if is_wordy and is_written.any():
        values = values.set((values == "_") & ~is_written, lost := "[_]")
    by_paragraph = options.texts == "paragraph" and (words["paragraph"] > 0).any()
    firsts = words["sentence"].is_first_distinct().arg_true().to_numpy().astype(np.int64)
    lengths = np.diff(firsts, append=len(values))
    columns = _comments(comments, words["number"].to_numpy()[firsts])
    corpus = replace(
        numbered(values, lengths), provenance=Provenance.of_lengths(columns, lengths, columns.get("sent_id"))
    )
    if by_paragraph:
        corpus = merged(corpus, words["paragraph"].to_numpy()[firsts])
    how = f"column {field!r}"
    # A lost sign goes through splitting as the empty one does.
    corpus = relabelled(corpus, ["" if label == lost and field not in _OPTIONAL else label for label in corpus.labels])
    if options.takes_characters:
        corpus, how = respelled(corpus, options), f"{options.signs} of {how}"
    elif options.signs == "words" and is_wordy:
        corpus, how = _as_words(corpus, options), f"words of {how}"
    if "" in corpus.labels:
        lost = "[_]" if "_" in corpus.labels else "_"
        corpus, how = (
            broken(relabelled(corpus, [label or lost for label in corpus.labels]), {lost}),
            f"{how}, broken at _",
        )
    return described(corpus, how, text_per("paragraph" if by_paragraph else "sentence", options))


def _field(name: str) -> pl.Expr:
    return pl.col("cells").list.get(_FIELDS.index(name))


def _as_words(corpus: Corpus, options: Options) -> Corpus:
    """Each sign whole and in lower case, without those that have no letter."""
    options.seen.is_lowered = True
    labels = list(map(str, corpus.labels))
    sizes = parse_each(labels, signs="words")[1]
    words = [lowered(label) if size or not label else None for label, size in zip(labels, sizes, strict=True)]
    return without(relabelled(corpus, words), {None})


def _comments(lines: pl.DataFrame, starts: NDArray[np.uint32]) -> dict[str, pl.Series]:
    """A column for each `# key = value`, with a row for each of the sentences that start at these line numbers."""
    found = lines["line"].str.extract_groups(_COMMENT).struct.unnest()
    found = found.with_columns(sentence=np.searchsorted(starts, lines["number"].to_numpy()))
    found = found.filter(pl.col("sentence") < len(starts), pl.col("key").is_not_null())
    columns = {}
    for (key,), rows in found.drop_nulls("value").partition_by("key", as_dict=True).items():
        column = pl.Series(key, [None], pl.String).new_from_index(0, len(starts))
        column.scatter(rows["sentence"], rows["value"])
        # What is said of a document or a paragraph holds until the next one starts.
        if key.startswith(("newdoc", "newpar", "meta::")):
            openings = found.filter(pl.col("key").str.contains("^new(doc|par)" if key == "newpar id" else "^newdoc"))
            unit = pl.lit(pl.Series(np.searchsorted(openings["sentence"], np.arange(len(starts)), "right")))
            column = column.to_frame().select(pl.first().forward_fill().over(unit)).to_series()
        columns[key] = column
    return columns
