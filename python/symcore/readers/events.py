"""Coded events, as ELAN and BORIS hold them: a text for each actor, in time order."""

from collections.abc import Sequence

import polars as pl

from symcore.corpus import Corpus
from symcore.errors import InputError, option
from symcore.readers.editing import broken, described, respelled
from symcore.readers.layouts import timed
from symcore.readers.options import Options
from symcore.readers.positions import Times


def event_corpus(
    table: pl.DataFrame,
    column: str,
    text_columns: Sequence[str],
    times: Times,
    options: Options,
    *,
    is_prose: bool = False,
) -> Corpus:
    """Like `timed`, but an event without a label is a gap, and prose is split into words."""
    corpus = timed(table, column, text_columns, times, options, has_blanks=True)
    if is_prose and options.signs == "words" and options.separator is None:
        corpus = described(respelled(corpus, options), "words", corpus.origin)
    return broken(corpus, {""})


def check_one_actor(actors: int, kind: str, options: Options) -> None:
    if actors > 1 and options.joins_texts:
        raise InputError(f"has several {kind}, whose events are not neighbours; leave out {option('texts', 'file')}")
