"""A CLDF word list. pycldf interprets the metadata; the tables are read like any other, which is many times faster."""

import json
import warnings
from pathlib import Path
from typing import Any

import polars as pl

from symcore.cognates import Cognates
from symcore.columns import find_column
from symcore.errors import InputError, needing_extra
from symcore.readers.documents import read_table

_MALFORMED = (AssertionError, AttributeError, LookupError, RecursionError, TypeError, ValueError)


def metadata_in(folder: Path) -> Path:
    found = [*folder.glob("*-metadata.json"), *folder.glob("cldf/*-metadata.json")]
    if len(found) != 1:
        raise InputError(f"is a folder with {len(found) or 'no'} CLDF metadata files; name the file to read")
    return found[0]


def read(metadata: str, folder: Path, encoding: str | None) -> Cognates:
    dataset = _dataset(metadata)

    def table(component: str, **terms: str) -> pl.DataFrame:
        """The columns that have these CLDF terms, with a row for each item of a cell that holds a list."""
        columns = {name: dataset.get((component, term)) for name, term in terms.items()}
        if lacking := [terms[name] for name, column in columns.items() if column is None]:
            raise InputError(f"has no {component} with a column {lacking[0]}; give a word list with cognate judgements")
        cells = read_table(folder / str(dataset[component].url), encoding=encoding)
        frame = pl.DataFrame({name: cells[find_column(cells, column.header)] for name, column in columns.items()})
        for name, column in columns.items():
            if separator := column.inherit("separator"):
                frame = frame.with_columns(pl.col(name).str.split(str(separator))).explode(name)
            frame = frame.filter(~pl.col(name).is_in(list(map(str, column.inherit("null") or []))))
        return frame.drop_nulls()

    word = {"language": "languageReference", "concept": "parameterReference"}
    if dataset.get("CognateTable") is None and dataset.get(("FormTable", "cognatesetReference")) is not None:
        entries = table("FormTable", **word, cognate="cognatesetReference")
    else:
        judgements = table("CognateTable", form="formReference", cognate="cognatesetReference")
        entries = table("FormTable", **word, form="id").join(judgements, "form", maintain_order="left").drop("form")
    cognates = Cognates.from_entries(entries, "CLDF")
    if dataset.get(("LanguageTable", "name")) is None:
        return cognates
    named = dict(table("LanguageTable", id="id", name="name").iter_rows())
    names = [named.get(language, language) for language in cognates.languages]
    pairs = zip(names, cognates.languages, strict=True)
    return Cognates(
        tuple(f"{name} ({id})" if names.count(name) > 1 else name for name, id in pairs), cognates.cells, "CLDF"
    )


def _dataset(metadata: str) -> Any:
    with needing_extra("cldf", "reading CLDF"):
        from csvw import TableGroup  # type: ignore[import-untyped]
        from pycldf import Dataset  # type: ignore[import-untyped]

    try:
        description = json.loads(metadata)
        parts = [description, *description["tables"]]
        # The library would fetch whatever such a string names.
        if any(isinstance(part.get(key), str) for part in parts for key in ("tableSchema", "dialect")):
            raise ValueError("a schema or dialect lies outside the file")
        with warnings.catch_warnings(action="ignore"):
            return Dataset(TableGroup.fromvalue(description))
    except _MALFORMED as error:
        detail = " ".join(str(error).split())[:80]
        raise InputError(f"is not valid CLDF metadata ({detail}); check it with `cldf validate`") from error
