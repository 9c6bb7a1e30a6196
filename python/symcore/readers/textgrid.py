"""Praat TextGrids, long, short or chronological: a text per file, of one tier's labels in time order.

Praat reads a stream of numbers and quoted strings and takes all else for comment, and so does this module. The counts
in that stream show when a file is cut short, and times before zero keep their sign.
"""

import re
from collections.abc import Iterator
from itertools import islice

import polars as pl

from symcore.columns import as_text, find_name, listed, numbers
from symcore.corpus import Corpus
from symcore.errors import InputError, option
from symcore.readers.editing import described
from symcore.readers.layouts import timed
from symcore.readers.options import Options
from symcore.readers.positions import Times
from symcore.readers.source import Source

_VALUE = re.compile(r'"(?:[^"]++|"")*+"|(?<![^\s=])[-+]?[\d.][\d.,eE+-]*+(?![^\s!])|!.*')
_VALUES_PER_ENTRY = {'"IntervalTier"': 3, '"TextTier"': 2}
_DAMAGED = "is not a whole TextGrid; save it again from Praat as a text file"


def read(source: Source, options: Options) -> Corpus:
    tiers = list(_tiers(source.text))
    if not tiers:
        raise InputError(_DAMAGED)
    names = [name for name, _ in tiers]
    if options.tier is None:
        labelled = [index for index, (_, entries) in enumerate(tiers) if len(entries)]
        if len(labelled) > 1:
            raise InputError(f"say with {option('tier')} which to read: {listed([names[index] for index in labelled])}")
        index = labelled[0] if labelled else 0
    elif options.tier not in names and options.tier in map(str, range(1, len(tiers) + 1)):
        index = int(options.tier) - 1
    else:
        index = names.index(find_name(names, options.tier, "tier"))
        if names.count(names[index]) > 1:
            raise InputError(f"several tiers are named {names[index]!r}; give {option('tier')} its number")
    name, entries = tiers[index]
    times = Times.between(numbers(entries["start"]), numbers(entries["end"]))
    corpus = timed(entries.select("label", tier=pl.lit(name)), "label", [], times, options)
    return described(corpus, f"tier {name!r} in time order", corpus.origin)


def _tiers(text: str) -> Iterator[tuple[str, pl.DataFrame]]:
    """The name and the labelled entries of each tier. An interval without a label is silence."""
    values = (value for value in _VALUE.findall(text) if not value.startswith("!"))

    def take(count: int) -> list[str]:
        taken = list(islice(values, min(count, len(text))))
        if len(taken) < count:
            raise InputError(_DAMAGED)
        return taken

    is_chronological = "chronological" in take(1)[0]
    if not is_chronological and take(1) != ['"TextGrid"']:
        raise InputError(_DAMAGED)
    tiers: dict[str, tuple[str, int, list[str]]] = {}
    for number in range(1, _count(take(3)[2]) + 1):
        kind, name, _, _ = take(4)
        if kind not in _VALUES_PER_ENTRY:
            raise InputError(_DAMAGED)
        step = _VALUES_PER_ENTRY[kind]
        tiers[str(number)] = name, step, [] if is_chronological else take(step * _count(take(1)[0]))
    # In the chronological form the entries follow all the tiers, each after the number of its own.
    for tier in values:
        if not is_chronological or tier not in tiers:
            raise InputError(_DAMAGED)
        _, step, flat = tiers[tier]
        flat += take(step)
    for name, step, flat in tiers.values():
        labels = [_unquoted(label) for label in flat[step - 1 :: step]]
        columns = {"start": flat[::step], "end": flat[step - 2 :: step], "label": labels}
        entries = pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
        yield _unquoted(name), entries.filter(as_text(entries["label"]).is_not_null())


def _count(value: str) -> int:
    if not re.fullmatch(r"[0-9]{1,10}", value):
        raise InputError(_DAMAGED)
    return int(value)


def _unquoted(value: str) -> str:
    if not value.startswith('"'):
        raise InputError(_DAMAGED)
    return value[1:-1].replace('""', '"')
