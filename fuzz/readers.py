"""A mutation fuzzer for the readers: `python fuzz/readers.py [FORMAT...] --seconds 600`.

Every format in the registry is a target. Its seeds are the files under tests/data that symcore takes for that format,
and those generated here. A case fails if it is slow, or gives anything but a sound corpus or a one-line `InputError`.
It is then saved with its options. If the process dies, the last case is the one left in the folder `running`.
"""

import argparse
import io
import json
import random
import re
import sys
import time
import traceback
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

import symcore
from symcore.readers.formats import FORMATS, format_of
from symcore.readers.options import Options
from symcore.readers.source import Source

ROOT = Path(__file__).parents[1]
SLOW_SECONDS = 2.0
LARGEST_SEED, LARGEST_CASE = 1 << 14, 1 << 18

TABLE = pl.DataFrame(
    {
        "id": ["x", "x", "y", "Total"],
        "start": [0.5, 1.5, 1.0, 3.0],
        "end": [1.0, None, 2.5, 3.5],
        "s": ["a b", 'é "?"', "007-c", "a"],
        "t": [True, False, True, None],
    }
)
NESTED = TABLE.with_columns(g=pl.concat_list(pl.struct(id="s"), pl.struct(id="id")), list=pl.col("s").str.split(" "))
LAYOUTS: list[dict[str, Any]] = [
    {"column": "s"},
    {"column": "s", "text_column": "id"},
    {"column": "s", "text_column": "id", "sort_by": "start", "end_column": "end", "max_pause": 1},
    {"column": "s", "sort_by": "start", "duration_column": "end"},
    {"column": "g.id"},
    {"column": "list", "where": "id=x"},
    {"across": "s:"},
    {"across": "1:", "header": False},
]
# Each is tried on any format that takes it.
CHOICES: dict[str, list[Any]] = {
    "signs": ["words", "letters", "characters"],
    "texts": ["paragraph", "file"],
    "gap": ["?", "", "a", "-"],
    "drop": ["b", "N", "_"],
    "map": [{"a": "c", "c": "1"}],
    "reverse": [True],
    "separator": ["-", [",", ";"]],
    "quotes": [True, False],
    "max_pause": [0.5],
    "tier": ["1", "2"],
    "loci": ["PLCR"],
}
FRAGMENTS = [
    *(mark.encode() for mark in "\"'\t\n\r ,;|.:-_?#>@&<[]{}()\\/=!%$\0\ufeff\xa0\u2028\u0301٣İ𒐀"),
    *b"0 -1 1e999 99999999999999999999 1,234 NaN null true NA Total 1:02:03 2024-05-31 \\ud800 \xff".split(),
]


@dataclass(frozen=True)
class Case:
    data: bytes
    options: dict[str, Any]


def generated(name: str) -> Iterator[bytes]:
    buffer = io.BytesIO()
    if name in ("csv", "tsv"):
        text = TABLE.write_csv(separator="," if name == "csv" else "\t")
        yield from (text.encode(), f"A title\n\n{text}".encode())
    elif name == "json":
        yield from (NESTED.write_json().encode(), NESTED.write_ndjson().encode())
        yield json.dumps(NESTED.to_dict(as_series=False)).encode()
    elif name == "parquet":
        NESTED.write_parquet(buffer, compression="uncompressed")
        yield buffer.getvalue()
    elif name == "excel":
        TABLE.write_excel(buffer)
        yield buffer.getvalue()
    elif name == "audacity":
        yield b"0.1\t0.5\ta\n\\\t100.0\t200.0\n0.9\t0.9\tb c\n"
    elif name == "textgrid":
        tiers = '2\n"IntervalTier"\n"a"\n0\n2\n2\n0\n1\n"x"\n1\n2\n""\n"TextTier"\n"b"\n0\n2\n1\n0.5\n"y"\n'
        yield f'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n2\n<exists>\n{tiers}'.encode()


def seeds_of(name: str) -> list[Case]:
    """Each seed under each set of options that reads it or, failing that, under none."""
    files = list(generated(name))
    for path in sorted((ROOT / "tests" / "data").rglob("*")):
        if path.is_file() and path.stat().st_size <= LARGEST_SEED and "recorded" not in path.parts:
            with suppress(symcore.InputError):
                if format_of(Source(path, None), Options()) == FORMATS[name]:
                    files.append(path.read_bytes())
    if not files:
        sys.exit(f"{name}: no seed; put a small file of this format under tests/data")
    layouts = [{}, *(layout for layout in LAYOUTS if FORMATS[name].is_table and FORMATS[name].options >= set(layout))]
    layouts += [{"column": field} for field in ("lemma", "upos") if name == "conllu"]
    layouts += [{"tier": tier} for tier in ("timed", "tags", "gesture") if name == "elan"]
    return [Case(data, options) for data in files for options in layouts]


def mutated(data: bytes, rng: random.Random, others: list[Case]) -> bytes:
    """A few small changes. Most of those to an archive go into one of its members, past the checksums."""
    if data.startswith(b"PK") and rng.random() < 0.9:
        buffer = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(buffer, "w") as new:
            chosen = rng.choice([name for name in old.namelist() if re.search("sheet|workbook|Strings|styles", name)])
            for name in old.namelist():
                new.writestr(name, mutated(old.read(name), rng, others) if name == chosen else old.read(name))
        return buffer.getvalue()
    for _ in range(rng.choice([1, 1, 2, 4])):
        if rng.random() < 0.6 and (units := list(re.finditer(rng.choice([rb"[\w.]+", rb".*\n"]), data))):
            start, stop = rng.choice(units).span()
        else:
            start = rng.randrange(len(data) + 1)
            stop = start + rng.choice([0, 0, 1, 1, 8, len(data)])
        other = rng.choice(others).data
        at = rng.randrange(len(other) + 1)
        long = rng.choice([data[start:stop][:200], rng.choice(FRAGMENTS)]) * rng.choice([2, 2, 2, 30, 30, 5000])
        pieces = [b"", rng.choice(FRAGMENTS), rng.choice(FRAGMENTS), rng.randbytes(1), other[at : at + 30], long]
        piece = rng.choice(pieces)
        # A binary file is full of offsets, so its length stays.
        stop = start + len(piece) if b"\0\0" in data and rng.random() < 0.9 else stop
        data = (data[:start] + piece + data[stop:])[:LARGEST_CASE]
    return data


def varied(name: str, options: dict[str, Any], rng: random.Random) -> dict[str, Any]:
    """Now and then the format is left to be recognised."""
    extra = {key: rng.choice(values) for key, values in CHOICES.items() if rng.random() < 0.12}
    fitting = {key: value for key, value in extra.items() if not Options(**{key: value}).beyond(FORMATS[name].options)}
    return fitting | options | ({"input_format": name} if rng.random() < 0.7 else {})


def outcome(path: Path, options: dict[str, Any]) -> str:
    """The word "read" or "refused", or what went wrong."""
    started, found = time.process_time(), "read"
    try:
        corpus = symcore.read(path, **options)
        assert corpus.tokens and all(label and isinstance(label, str) for label in corpus.labels), "an empty sign"
        assert corpus.metadata.height == corpus.texts, "metadata for other texts"
        assert corpus.durations is None or len(corpus.durations) == corpus.tokens, "durations for other signs"
    except symcore.InputError as error:
        found = f"a message of several lines: {error}" if "\n" in str(error) else "refused"
    except (Exception, pl.exceptions.PanicException):
        return traceback.format_exc()
    return "slow" if time.process_time() - started > SLOW_SECONDS else found


def fuzz(name: str, seed: int, seconds: float, folder: Path, most: int = sys.maxsize) -> Counter[str]:
    """How many cases were "read", "refused" or "failed". The first of each kind of failure is saved in `folder`."""
    rng, seeds = random.Random(f"{name} {seed}"), seeds_of(name)
    path = folder / "running" / name
    path.parent.mkdir(parents=True, exist_ok=True)

    def attempt(case: Case) -> str:
        path.write_bytes(case.data)
        path.with_suffix(".json").write_text(json.dumps(case.options))
        return outcome(path, case.options)

    # Mutations of what is read go further than those of what is refused.
    seeds += 9 * [case for case in seeds if attempt(case) == "read"]
    tally, kinds, stop = Counter[str](), set[str](), time.process_time() + seconds
    while time.process_time() < stop and tally.total() < most:
        parent = rng.choice(seeds)
        case = Case(mutated(parent.data, rng, seeds), varied(name, parent.options, rng))
        found = attempt(case)
        tally[found if found in ("read", "refused") else "failed"] += 1
        kind = "".join(re.findall(r'File ".*', found)) or found[:20]
        if found not in ("read", "refused") and kind not in kinds:
            kinds.add(kind)
            saved = folder / f"{name}-{seed}-{tally.total()}"
            saved.write_bytes(case.data)
            saved.with_suffix(".txt").write_text(f"{json.dumps(case.options)}\n{found}", "utf-8", "replace")
            print(f"{saved}: {found.strip().splitlines()[-1][:200]!a}", flush=True)
    path.unlink()
    path.with_suffix(".json").unlink()
    return tally


def main() -> int:
    parser = argparse.ArgumentParser(description="Feed mutated files to the readers.")
    parser.add_argument("formats", nargs="*", metavar="FORMAT", help=f"any of {', '.join(FORMATS)}; by default all")
    parser.add_argument("--seconds", type=float, default=15, help="CPU seconds for each format")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--failures", type=Path, default=ROOT / "build" / "fuzz", help="where to save failing cases")
    given = parser.parse_args()
    if unknown := set(given.formats) - set(FORMATS):
        parser.error(f"there is no format {min(unknown)!r}")
    failed = 0
    for name in given.formats or FORMATS:
        tally = fuzz(name, given.seed, given.seconds, given.failures)
        print(f"{name}: {tally['read']:,} read, {tally['refused']:,} refused, {tally['failed']:,} failed", flush=True)
        failed += tally["failed"]
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
