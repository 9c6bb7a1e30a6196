"""The panel that ships with symcore: a manifest, credits, and each system's sign numbers and text lengths."""

import csv
import io
import tomllib
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import cast

import numpy as np

from symcore.corpora.system import Class, System
from symcore.corpus import Corpus

DATA = Path(__file__).with_name("data")
PANEL = DATA / "panel.npz"


@cache
def manifest() -> dict[str, dict[str, str]]:
    """The manifest's rows by name, each with the credit and terms of its source."""
    credits = tomllib.loads((DATA / "credits.toml").read_text("utf-8"))
    rows = csv.DictReader((DATA / "systems.csv").read_text("utf-8").splitlines())
    return {row["name"]: row | (credits.get(row["source"]) or credits[row["source"].split("-")[0]]) for row in rows}


@cache
def system(name: str) -> System:
    row = manifest()[name]
    arrays = _arrays()
    corpus = Corpus.from_numbers(arrays[f"{name}.signs"], arrays[f"{name}.lengths"], name=name)
    return System(
        name=name,
        class_=cast(Class, row["class"]),
        group=row["group"],
        script=row["script"] or None,
        source=row["source"],
        credit=row["credit"],
        terms=row["terms"],
        embedded=True,
        corpus=replace(corpus, origin="the embedded panel"),
    )


def packed(corpora: Iterable[Corpus]) -> bytes:
    """The content of a panel file that holds these corpora, without their labels."""
    arrays = {}
    for corpus in corpora:
        for part, values in ("signs", corpus.signs), ("lengths", corpus.lengths):
            arrays[f"{corpus.name}.{part}"] = values.astype(np.min_scalar_type(values.max()))
    content = io.BytesIO()
    np.savez_compressed(content, allow_pickle=False, **arrays)
    return content.getvalue()


@cache
def _arrays() -> np.lib.npyio.NpzFile:
    # From memory: an open file's position would be shared with forked processes.
    return np.lib.npyio.NpzFile(io.BytesIO(PANEL.read_bytes()))
