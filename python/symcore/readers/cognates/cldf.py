"""A CLDF word list, read by pycldf."""

import csv
import json
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import product
from pathlib import Path
from zipfile import BadZipFile

import polars as pl

from symcore.cognates import Cognates
from symcore.errors import InputError, needing_extra

_MALFORMED = (AssertionError, AttributeError, LookupError, RuntimeError, TypeError, ValueError, BadZipFile, csv.Error)


def metadata_in(folder: Path) -> Path:
    found = [*folder.glob("*-metadata.json"), *folder.glob("cldf/*-metadata.json")]
    if len(found) != 1:
        raise InputError(f"is a folder with {len(found) or 'no'} CLDF metadata files; name the file to read")
    return found[0]


def read(metadata: str, folder: Path) -> Cognates:
    with needing_extra("cldf", "reading CLDF"):
        from csvw import TableGroup  # type: ignore[import-untyped]
        from pycldf import Dataset  # type: ignore[import-untyped]

    with _refusing_malformed("is not valid CLDF metadata"):
        description = json.loads(metadata)
        parts = [description, *description["tables"]]
        # The library would fetch whatever such a string names.
        if any(isinstance(part.get(key), str) for part in parts for key in ("tableSchema", "dialect")):
            raise ValueError("a schema or dialect lies outside the file")
        dataset = Dataset(TableGroup.fromvalue(description))

    def table(component: str, **terms: str) -> pl.DataFrame:
        """The columns that have these CLDF terms, with a row for each item of a cell that holds a list."""
        columns = [dataset.get((component, term)) for term in terms.values()]
        if lacking := [term for term, column in zip(terms.values(), columns, strict=True) if column is None]:
            raise InputError(f"has no {component} with a column {lacking[0]}; give a word list with cognate judgements")
        # A path keeps the library from fetching a table whose address is a URL.
        path, names = folder / str(dataset[component].url), [column.header for column in columns]
        with _refusing_malformed(f"its table {path.name} cannot be read"):
            rows = dataset[component].iterdicts(fname=path)
            cells = [items for row in rows for items in product(*(_items(row[name]) for name in names))]
        return pl.DataFrame(cells, dict.fromkeys(terms, pl.String), orient="row")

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
    return replace(cognates, languages=tuple(f"{name} ({id})" if names.count(name) > 1 else name for name, id in pairs))


def _items(cell: object) -> list[str]:
    return [str(item) for item in (cell if isinstance(cell, list) else [cell]) if item is not None]


@contextmanager
def _refusing_malformed(cause: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except OSError as error:
        raise InputError(f"{cause} ({error.strerror}); keep the tables beside the metadata file") from error
    except _MALFORMED as error:
        detail = " ".join(str(error).split())[-100:]
        raise InputError(f"{cause} ({detail}); check it with `cldf validate`") from error
