"""Twins as files for other programs, with the lost signs of each gap back in place."""

from collections.abc import Iterable, Iterator
from itertools import count, pairwise
from typing import Literal, TypeAlias

import numpy as np

from symcore.corpus import Corpus
from symcore.errors import InputError, option
from symcore.report.export import csv_of

TwinFormat: TypeAlias = Literal["text", "csv", "fasta"]

_FASTA_WIDTH = 70


class Spelling:
    """How to write the signs of a corpus so that they read back as the same signs.

    Attributes:
        separator: What stands between signs: a space, unless some sign holds one.
        blank: What stands for a lost sign that was an empty cell.
    """

    def __init__(self, corpus: Corpus, form: TwinFormat) -> None:
        labels = list(map(str, corpus.whole_texts().labels))
        self.blank = next(mark for mark in ("?" * length for length in count(1)) if mark not in labels)
        self.notes = [f"An empty cell that marks a gap is written as {self.blank}."] * ("" in labels)
        letters = "".join(labels)
        if form == "fasta":
            if wrong := [label for label in labels if len(label) > 1 or label.isspace() or label in (">", ";")]:
                raise InputError(f"FASTA has one letter a sign, and cannot hold {wrong[0][:20]!r}; write text or CSV")
            self.separator = ""
        elif not any(map(str.isspace, letters)):
            self.separator = " "
        elif "\n" in letters or not (free := [mark for mark in "|;,\t" if mark not in letters]):
            raise InputError("some signs hold line ends, or every separator, so a line of them could not be read back")
        else:
            self.separator = free[0]
            self.notes.append(f"Some signs hold spaces: read the twins with {option('separator', self.separator)}.")

    def lines(self, corpus: Corpus) -> list[str]:
        signs = np.array([str(label) or self.blank for label in corpus.labels], object)[corpus.signs].tolist()
        return [self.separator.join(signs[start:stop]) for start, stop in pairwise(corpus.offsets.tolist())]


def written(twins: Iterable[Corpus], form: TwinFormat, spelling: Spelling, *, several: bool) -> Iterator[str]:
    """The lines of each twin. Twins are told apart by a blank line in text, a column in CSV, and a remark in FASTA."""
    metadata = None
    for number, twin in enumerate((twin.whole_texts() for twin in twins), 1):
        lines = spelling.lines(twin)
        if form == "text":
            yield "\n" * (number > 1) + "\n".join(lines)
            continue
        metadata = twin.metadata if metadata is None else metadata
        if form == "csv":
            import polars as pl

            known = metadata.rename({name: f"{name} (metadata)" for name in ("twin", "signs")}, strict=False)
            frame = known.select(pl.lit(number).alias("twin"), pl.all(), pl.Series("signs", lines))
            yield csv_of(frame, with_header=number == 1)
            continue
        names = twin.known.metadata.column("id").gather(twin.wholes)
        headers = metadata.select(names, *({"description"} & {*metadata.columns})).rows()
        for words, line in zip(headers, lines, strict=True):
            name = " ".join(" ".join(filter(None, (*words, f"twin={number}" * several))).split())
            yield "\n".join([f">{name}", *(line[at : at + _FASTA_WIDTH] for at in range(0, len(line), _FASTA_WIDTH))])
