"""The systems that the user has added, in one SQLite file.

Every change is one transaction. So runs that overlap take turns, and a run that is killed or finds the disk full
leaves the store as it was.
"""

import base64
import json
import os
import sqlite3
import time
import zlib
from collections.abc import Hashable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from symcore.corpora.system import System
from symcore.corpus import Corpus
from symcore.errors import InputError, option
from symcore.metadata import Input, Metadata
from symcore.provenance import WHOLE, Provenance

FORMAT = 2
_PATIENCE_SECONDS = 60
_SPELL_SECONDS = 0.2
_TABLE = "CREATE TABLE systems (name TEXT PRIMARY KEY, facts BLOB, signs BLOB, lengths BLOB)"
_FACTS = ("class_", "group", "script", "source", "credit", "terms")


def path() -> Path:
    if home := os.environ.get("SYMCORE_HOME"):
        return Path(home).expanduser().absolute() / "corpora.sqlite"
    import platformdirs

    return platformdirs.user_data_path("symcore", appauthor=False) / "corpora.sqlite"


def names() -> list[str]:
    with _reading() as database:
        return [name for (name,) in database.execute("SELECT name FROM systems ORDER BY name")]


def systems(name: str | None = None) -> list[System]:
    """All the systems, or the one with this name. They are sorted, so results do not depend on what came first."""
    with _reading() as database:
        rows = database.execute(
            "SELECT * FROM systems WHERE :name IS NULL OR name = :name ORDER BY name", {"name": name}
        )
        return [_decoded(*row) for row in rows]


def put(added: Sequence[System], *, replace: bool) -> None:
    """Store all of these systems, or none."""
    rows = [_encoded(system) for system in added]
    with _writing() as database:
        for row in rows:
            if not replace and database.execute("SELECT 1 FROM systems WHERE name = ?", row[:1]).fetchone():
                raise InputError(f"{row[0]}: is already added; choose another name, or use {option('replace', True)}")
            database.execute("INSERT OR REPLACE INTO systems VALUES (?, ?, ?, ?)", row)


def delete(unwanted: Sequence[str]) -> None:
    with _writing() as database:
        database.executemany("DELETE FROM systems WHERE name = ?", [(name,) for name in unwanted])


@contextmanager
def _reading() -> Iterator[sqlite3.Connection]:
    with _explained("read"):
        if path().exists():
            with _connection(path()) as database:
                database.execute("BEGIN")
                _take_lock(database, "PRAGMA user_version")
                if _is_set_up(database):
                    yield database
                    return
        # Reading makes no file, so the panel runs without a home folder.
        with _connection(":memory:") as empty:
            empty.execute(_TABLE)
            yield empty


@contextmanager
def _writing() -> Iterator[sqlite3.Connection]:
    with _explained("written"):
        path().parent.mkdir(parents=True, exist_ok=True)
        with _connection(path()) as database:
            _take_lock(database, "BEGIN EXCLUSIVE")
            # What is removed must not linger in the file.
            database.execute("PRAGMA secure_delete = ON")
            if not _is_set_up(database):
                database.execute(_TABLE)
            # A row of format 1 is a row of format 2 without `known`, so this is all of the migration.
            database.execute(f"PRAGMA user_version = {FORMAT}")
            yield database
            database.execute("COMMIT")


def _connection(file: Path | str) -> closing[sqlite3.Connection]:
    """A connection that rolls back, as it closes, whatever was not committed."""
    return closing(sqlite3.connect(file, timeout=_SPELL_SECONDS, isolation_level=None))


def _take_lock(database: sqlite3.Connection, statement: str) -> None:
    """Wait for other runs in short spells, since SQLite cannot see Ctrl-C. No later statement has to wait."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            database.execute(statement)
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise


def _is_set_up(database: sqlite3.Connection) -> bool:
    (found,) = database.execute("PRAGMA user_version").fetchone()
    if not 0 <= found <= FORMAT:
        raise InputError(
            f"{path()}: is in format {found}, and this symcore knows formats up to {FORMAT}; "
            "upgrade symcore, or set SYMCORE_HOME to another folder"
        )
    tables = [sql for (sql,) in database.execute("SELECT sql FROM sqlite_master WHERE sql IS NOT NULL")]
    if tables != ([_TABLE] if found else []) or database.execute("PRAGMA integrity_check").fetchone() != ("ok",):
        raise sqlite3.DatabaseError
    return bool(found)


@contextmanager
def _explained(action: str) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.OperationalError, sqlite3.DataError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise InputError(
            f"{path()}: cannot be {action} ({cause}); nothing has changed, and SYMCORE_HOME can name another folder"
        ) from error
    # SQLite's messages quote the damaged bytes, which need not be UTF-8.
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        raise InputError(f"{path()}: is damaged; delete it, and add your systems again") from error


def _encoded(system: System) -> tuple[str, bytes, bytes, bytes]:
    corpus = system.corpus
    facts = {fact: getattr(system, fact) for fact in _FACTS} | {
        "labels": _storable(corpus.labels),
        "origin": corpus.origin,
        "known": _encoded_known(corpus),
    }
    # zlib adds the checksum that SQLite lacks.
    return (
        system.name,
        zlib.compress(json.dumps(facts).encode(), 1),
        zlib.compress(corpus.signs.astype(_narrowest(corpus.types)).data, 1),
        zlib.compress(corpus.lengths.astype("<u4").data, 1),
    )


def _encoded_known(corpus: Corpus) -> dict[str, Any]:
    """The metadata, gaps and durations. The metadata of texts that are no longer in the corpus is left out."""
    known, table = corpus.known, corpus.known.table.copy()
    wholes, table[WHOLE] = np.unique(table[WHOLE], return_inverse=True)
    rows = known.metadata.frame[wholes]
    return {
        "metadata": {c.name: c[0] if c.n_unique() == 1 and c[0] is not None else c.to_list() for c in rows},
        "pieces": _packed(table, "<i4"),
        "lost": _packed(known.lost, _narrowest(len(known.lost_labels))),
        "lost_labels": known.lost_labels,
        "durations": None if corpus.durations is None else _packed(corpus.durations, "<f8"),
    }


def _with_known(corpus: Corpus, known: dict[str, Any]) -> Corpus:
    table, labels = _unpacked(known["pieces"], "<i4").reshape(5, -1), tuple(known["lost_labels"])
    metadata = Metadata((Input(known["metadata"], int(table[WHOLE].max()) + 1),))
    return replace(
        corpus,
        durations=None if known["durations"] is None else _unpacked(known["durations"], "<f8"),
        provenance=Provenance(metadata, table, _unpacked(known["lost"], _narrowest(len(labels))), labels),
    )


def _packed(array: NDArray[Any], dtype: DTypeLike) -> str:
    return base64.b64encode(array.astype(dtype).tobytes()).decode()


def _unpacked(text: str, dtype: DTypeLike) -> NDArray[Any]:
    return np.frombuffer(base64.b64decode(text), dtype)


def _storable(labels: Sequence[Hashable]) -> list[Hashable]:
    """Strings and integers as they are, and other labels as text, with primes where two would read the same."""
    stored, taken = list(labels), set(labels)
    for number, label in enumerate(labels):
        if not isinstance(label, str | int):
            text = str(label)
            while text in taken:
                text += "′"
            taken.add(text)
            stored[number] = text
    return stored


def _decoded(name: str, *parts: bytes) -> System:
    try:
        text, signs, lengths = map(zlib.decompress, parts)
    except (zlib.error, TypeError) as error:
        raise InputError(f"{path()}: its copy of {name} is damaged; remove that system, and add it again") from error
    facts = json.loads(text)
    labels, origin = facts.pop("labels"), facts.pop("origin")
    numbers = np.frombuffer(signs, _narrowest(len(labels)))
    corpus = Corpus.from_numbers(numbers, np.frombuffer(lengths, "<u4"), labels, name=name)
    if known := facts.pop("known", None):
        corpus = _with_known(corpus, known)
    return System(name=name, embedded=False, corpus=replace(corpus, origin=origin), **facts)


def _narrowest(types: int) -> np.dtype[np.generic]:
    return np.min_scalar_type(types).newbyteorder("<")
