"""Melodies from the music21 corpus, a piece a text and a MIDI pitch a sign."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

_SEMITONES = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
_FIFTHS = "FCGDAEB"
# How many sharps a mode has, beside the major key on the same note.
_MODES = {"lyd": 1, "mix": -1, "dor": -2, "m": -3, "min": -3, "phr": -4}
_ABC_KEY = re.compile(r"^K: *([A-G])(b?) *([A-Za-z]{0,3})", re.MULTILINE)
# Field lines, comments, annotations and grace notes.
_ABC_NOT_MELODY = re.compile(r'^[A-Zw]:(?!\|).*|%.*|"[^"\n]*"|\{[^}\n]*\}', re.MULTILINE)
_ABC_CHORD = re.compile(r"\[(?![\d|])")
_ABC_NOTE = re.compile(r"([_=^]*)([A-Ga-g])([,']*)")


def chorales(package: Path) -> list[str]:
    """The soprano of each four-part chorale."""
    scores = (_parts(file) for file in sorted((package / "music21/corpus/bach").glob("*.mxl")))
    return _distinct(musicxml_pitches(parts[0]) for parts in scores if len(parts) == 4)


def fiddle_tunes(package: Path) -> list[str]:
    files = sorted((package / "music21/corpus/ryansMammoth").glob("*.abc"))
    return _distinct(abc_pitches(file.read_text("latin-1")) for file in files)


def musicxml_pitches(part: ElementTree.Element) -> Iterator[int]:
    """The notes of a part as written, without grace notes. Tied notes are one."""
    for note in part.iter("note"):
        sounded = note.find("grace") is None and note.find("tie[@type='stop']") is None
        if sounded and (pitch := note.find("pitch")) is not None:
            step, octave, alter = (pitch.findtext(name, "0") for name in ("step", "octave", "alter"))
            yield _midi(step, int(octave), int(float(alter)))


def abc_pitches(tune: str) -> Iterator[int]:
    """The notes of a tune as written, without repeats; none if it has chords or changes key."""
    keys = _ABC_KEY.findall(tune)
    music = _ABC_NOT_MELODY.sub("", tune)
    if len(keys) != 1 or _ABC_CHORD.search(music):
        return
    signature = _signature(*keys[0])
    for bar in re.split(r"\||::", music):
        altered: dict[tuple[str, int], int] = {}
        for accidental, letter, marks in _ABC_NOTE.findall(bar):
            step, octave = letter.upper(), 4 + letter.islower() + marks.count("'") - marks.count(",")
            if accidental:
                altered[step, octave] = accidental.count("^") - accidental.count("_")
            yield _midi(step, octave, altered.get((step, octave), signature.get(step, 0)))


def _signature(tonic: str, flat: str, mode: str) -> dict[str, int]:
    sharps = _FIFTHS.index(tonic) - 1 - 7 * len(flat) + _MODES.get(mode.lower(), 0)
    return dict.fromkeys(_FIFTHS[:sharps], 1) if sharps >= 0 else dict.fromkeys(_FIFTHS[sharps:], -1)


def _midi(step: str, octave: int, alter: int) -> int:
    return 12 * (octave + 1) + _SEMITONES[step] + alter


def _parts(file: Path) -> list[ElementTree.Element]:
    with ZipFile(file) as archive:
        score = next(name for name in archive.namelist() if name.endswith("xml") and "/" not in name)
        return ElementTree.fromstring(archive.read(score)).findall("part")


def _distinct(melodies: Iterable[Iterable[int]]) -> list[str]:
    return list(dict.fromkeys(" ".join(map(str, melody)) for melody in melodies))
