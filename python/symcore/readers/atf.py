"""ATF, in which CDLI and Oracc transliterate cuneiform: a text per line, surface or object."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from symcore.corpus import Corpus
from symcore.errors import InputError, option
from symcore.metadata import columns_of
from symcore.readers.atf_signs import LOST, reports_loss, signs_of
from symcore.readers.editing import described, text_per
from symcore.readers.lacunae import with_lacunae
from symcore.readers.options import Options
from symcore.readers.source import Source
from symcore.text.tokenise import with_plain_line_ends

_PRIMES = "'’′´ˊ"
_TEXT_LINE = re.compile(rf"(?P<label>[^\s#$@&=|<>]\S{{,40}})\.(?:\s|$)|(?P<tight>\d{{1,9}}[{_PRIMES}]{{,9}})\.|==")
_OWN_LINE = re.compile(r"\d\S*\.\s|[@&#]\w|\$[\s(]")
_LINE_NUMBERS = re.compile(r"(\d{1,9})(?:[^-]*-(\d{1,9}))?")
_WITNESS = re.compile(r"[^\s:]+:(\s|$)")
_CATALOGUE_START = "Primary publication:"
_CATALOGUE_COLUMNS = {
    "Collection": "collection",
    "Museum no.": "museum_number",
    "Provenience": "provenience",
    "Period": "period",
    "Dates referenced": "dates",
    "Object type": "object_type",
    "Material": "material",
    "Language": "catalogue_language",
    "Genre": "genre",
    "Sub-genre": "subgenre",
}
_OBJECTS = {"tablet", "envelope", "prism", "bulla", "object"}
_SURFACES = {"obverse", "reverse", "left", "right", "top", "bottom", "edge", "face", "side", "surface", "docket"}
# What follows these does not continue what went before.
_BREAKS = {"fragment", "variant", "variants"}
_PLACES = {"object": 1, "surface": 2, "line": 4}


class Place(NamedTuple):
    object: str | None = None
    surface: str | None = None
    column: str | None = None
    line: str | None = None


class Line(NamedTuple):
    """A line of signs or, without a number of its own, a stretch of lost lines."""

    place: Place
    language: str | None
    content: str = LOST


class Entry(NamedTuple):
    """What stands under one & line."""

    facts: dict[str, str | None]
    rows: list[tuple[int, str]]


def read(source: Source, options: Options) -> Corpus:
    if options.signs not in ("tokens", "words"):
        raise InputError(
            f"transliterates signs, which have no {options.signs}; give {option('signs', 'tokens')} for the signs, "
            f"or {option('signs', 'words')}"
        )
    unit = options.texts if options.texts in _PLACES else "line"
    as_words, depth = options.signs == "words", _PLACES[unit]
    texts, facts, places, languages = [], [], [], []
    for entry in _entries(source.text):
        groups: dict[object, list[Line]] = {}
        for index, line in enumerate(_lines(entry)):
            # Lost lines matter only where lines are joined.
            if line.place.line is not None or unit != "line" or options.joins_texts:
                groups.setdefault(index if unit == "line" else line.place[:depth], []).append(line)
        for lines in groups.values():
            texts.append([sign for line in lines for sign in signs_of(line.content, line.language, as_words=as_words)])
            facts.append(entry.facts)
            places.append(lines[0].place[:depth])
            used = {line.language for line in lines if line.place.line is not None}
            languages.append(used.pop() if len(used) == 1 else None)
    ids = [":".join(filter(None, [own["text"], *place])) or None for own, place in zip(facts, places, strict=True)]
    where = {name: [place[index] for place in places] for index, name in enumerate(Place._fields[:depth])}
    corpus = with_lacunae(texts, LOST, {**columns_of(facts), **where, "language": languages}, ids)
    how = "words" if as_words else "signs"
    return described(corpus, how, text_per(unit, options), f"broken at lost {how}")


def _entries(text: str) -> list[Entry]:
    """The entries, each with the catalogue lines that CDLI's downloads put above it."""
    entries = [Entry({"text": None}, [])]
    catalogue: dict[str, str | None] = {}
    is_catalogue = False
    for number, row in _rows(text):
        if row.startswith(_CATALOGUE_START):
            catalogue, is_catalogue = {}, True
        if row.startswith("&"):
            name, _, title = row[1:].partition("=")
            entries.append(Entry({"text": name.strip(), "title": title.strip() or None} | catalogue, []))
            catalogue, is_catalogue = {}, False
        elif not is_catalogue:
            entries[-1].rows.append((number, row))
        elif (key := _CATALOGUE_COLUMNS.get(row.partition(":")[0])) and (value := row.partition(":")[2].strip()):
            catalogue[key] = value
    return entries


def _rows(text: str) -> Iterator[tuple[int, str]]:
    """The filled rows with their numbers. An indented row continues the one above, and a note runs to a blank row."""
    start, parts, is_note = 0, list[str](), False
    for number, written in enumerate(with_plain_line_ends(text).replace("\xa0", " ").split("\n"), 1):
        row = written.strip().strip("\ufeff\x1a")
        if parts and row and (is_note or written[0].isspace()) and not _OWN_LINE.match(row) and row[0] not in "#=":
            parts.append(row)
        elif row:
            if parts:
                yield start, " ".join(parts)
            start, parts = number, [row]
        is_note = bool(row) and parts[0].startswith(("#note:", "@note"))
    if parts:
        yield start, " ".join(parts)


def _lines(entry: Entry) -> Iterator[Line]:
    """The entry's lines, with the losses that $ lines and the line numbers show between them."""
    place, carrier, language = Place(), None, None
    previous, is_translation, is_score = "0", False, False
    for number, row in entry.rows:
        if row.startswith("@"):
            kind, name = _structure(row)
            is_score |= kind == "score"
            if kind in ("translation", "transliteration") or name.startswith("end translation"):
                is_translation = kind == "translation"
            elif is_translation:
                continue
            elif kind in _OBJECTS:
                place = Place(carrier := name)
            elif kind == "seal":
                # An impression is a text of its own, which does not continue the tablet's.
                place = Place(" ".join(filter(None, [carrier, name])), "seal")
            elif kind in _SURFACES:
                place = Place(carrier, name)
            elif kind == "column":
                place = place._replace(column=name)
            elif kind in _BREAKS:
                yield Line(place, language)
        elif is_translation:
            continue
        elif row.startswith("#"):
            if declared := re.match(r"#\s*atf:?\s+lang\s+(\S+)", row):
                language = declared[1]
            elif row.startswith("#project:"):
                entry.facts["project"] = row.partition(":")[2].strip()
        elif row.startswith("$"):
            if reports_loss(row):
                # "$ reverse missing" may stand under the obverse.
                other = re.match(r"\$[\s(]*(obverse|reverse)", row)
                yield Line(Place(carrier, other[1]) if other else place, language)
        elif found := _TEXT_LINE.match(row):
            if label := found["label"] or found["tight"]:
                if _skips(previous, label):
                    yield Line(place, language)
                previous = label
            content = row[found.end() :]
            shift = re.match(r"\s*%([a-z][\w-]*)", content)
            # An interlinear line (==) is written on the object, under the line whose number it shares.
            yield Line(place._replace(line=label or previous + "=="), shift[1] if shift else language, content)
        elif not (row.startswith(("=:", "={", "||", ">>", "<<")) or row == "." or (is_score and _WITNESS.match(row))):
            raise InputError(f"line {number:,} is not ATF; start it with a number and a full stop, or a comment with #")


def _structure(row: str) -> tuple[str, str]:
    """The keyword of an @ line, and what to call the part that it starts."""
    words = re.sub(r"[@#?!*]", " ", row).split() or [""]
    kind = words[0].lower()
    is_named = len(words) > 1 and kind in ("object", "surface", "column")
    return kind, " ".join(words[1:] if is_named else [kind, *words[1:]])


def _skips(previous: str, label: str) -> bool:
    """Whether the numbering shows lines missing: it jumps ahead, or starts again with primes, as after a break."""
    before, after = _LINE_NUMBERS.match(previous), _LINE_NUMBERS.match(label)
    if before is None or after is None:
        return False
    step, primes = int(after[1]) - int(before[2] or before[1]), _primes(label)
    if primes:
        return primes != _primes(previous) or step not in (0, 1)
    return step > 1 or (step < 0 and int(after[1]) > 1)


def _primes(label: str) -> int:
    last = label.rpartition("-")[2]
    return sum(map(last.count, _PRIMES)) + 2 * (last.count('"') + last.count("″"))
