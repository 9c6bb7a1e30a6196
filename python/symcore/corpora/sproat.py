"""Richard Sproat's eight corpora of symbols, from one pinned archive."""

import hashlib
import io
import os
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np

from symcore.corpora.system import Class, System
from symcore.corpus import Corpus
from symcore.errors import InputError, option
from symcore.metadata import columns_of
from symcore.provenance import Provenance

NAME = "sproat"
REPOSITORY = "rwsproat/non-linguistic-symbols"
COMMIT = "44e1ee306df96c6c5f978ec9d36415515ab61eaf"
URL = f"https://raw.githubusercontent.com/{REPOSITORY}/{COMMIT}/corpora.zip"
SHA256 = "fb50ff5acb5221ba75e134cc7a36619e1d990b5680ad8681bcde5c447b6b8f73"
SIZE = 333_418
_PATIENCE_SECONDS = 20


class Member(NamedTuple):
    file: str
    class_: Class
    subject: str


MEMBERS = {
    "asian_emoticons": Member("AsianEmoticons", "not-writing", "Asian emoticons"),
    "barn_stars": Member("BarnStars", "not-writing", "Pennsylvania barn stars, after W. E. Farrell's slides"),
    "indus_bar_seals": Member("IndusBarSeals", "unknown", "Indus bar seals"),
    "kudurrus": Member("Kudurrus", "not-writing", "Deity symbols on kudurrus, after U. Seidl (1989)"),
    "pictish": Member("Pictish", "unknown", "Pictish stones, after the University of Strathclyde's database"),
    "totem_poles": Member("TotemPoles", "not-writing", "Totem poles, after Barbeau, Malin, Stewart and others"),
    "vinca": Member("Vinca", "unknown", "Vinča signs, after S. M. M. Winn (1981)"),
    "weather_icons": Member("WeatherIcons", "not-writing", "Forecast icons of Weather Underground"),
}


def systems(copy: str | os.PathLike[str] | None) -> list[System]:
    """The eight systems, from a local copy of the archive or else from a download."""
    content = _downloaded() if copy is None else _copied(Path(copy))
    if hashlib.sha256(content).hexdigest() != SHA256:
        if copy is None:
            raise _download_failed("it has the wrong checksum")
        raise InputError(f"{copy}: is not Sproat's archive (wrong checksum); use the file at {URL}, not unpacked")
    with ZipFile(io.BytesIO(content)) as archive:
        return [_system(name, member, archive.read(f"corpora/{member.file}.xml")) for name, member in MEMBERS.items()]


def _system(name: str, member: Member, xml: bytes) -> System:
    documents = ElementTree.fromstring(xml).iter("document")
    # Outside the emoticons, a ">" in a title is a slip in typing the markup.
    stray = "" if name == "asian_emoticons" else ">"
    # Not Corpus.from_texts, whose NFC would merge two signs that the emoticons keep apart (U+FA17 and U+76CA).
    numbers: dict[str, int] = {}
    signs, lengths, rows = [], [], []
    for document in documents:
        titles = ("_".join(title.replace(stray, "").split()) for title in _titles(document))
        text = [numbers.setdefault(title, len(numbers)) for title in titles if title]
        signs += text
        lengths.append(len(text))
        facts = document.attrib | {"description": document.findtext("description", "")}
        rows.append({key: " ".join(value.split()) or None for key, value in facts.items()})
    known = Provenance.of_lengths(columns_of(rows), np.array(lengths))
    corpus = Corpus.from_numbers(signs, lengths, list(numbers), name=name)
    return System(
        name=name,
        class_=member.class_,
        group="undeciphered" if member.class_ == "unknown" else "human-made",
        script=None,
        source=f"{NAME}-{name}",
        credit=f"{member.subject}, from Richard Sproat's corpora (Language 90(2), 2014)",
        terms=f"Apache-2.0. From {REPOSITORY} on GitHub, commit {COMMIT[:7]}.",
        embedded=False,
        corpus=replace(corpus, origin="Sproat's archive, a text per document", provenance=known),
    )


def _titles(element: ElementTree.Element) -> Iterator[str]:
    """The title of each symbol in document order, without other scholars' readings."""
    for child in element:
        if child.tag == "symbol":
            yield child.findtext("title", "")
        if child.tag != "alternative":
            yield from _titles(child)


def _copied(copy: Path) -> bytes:
    try:
        with copy.open("rb") as file:
            return file.read(SIZE + 1)
    except OSError as error:
        raise InputError(f"{copy}: cannot be read ({error.strerror}); {option('from')} takes corpora.zip") from error


class _Download(io.BytesIO):
    """Memory for the archive. pooch flushes after each chunk, which is where an endless answer is stopped."""

    def flush(self) -> None:
        if self.tell() > SIZE:
            raise _download_failed("it is larger than the archive")


def _downloaded() -> bytes:
    import pooch

    download = _Download()
    try:
        # pooch leaves the connection open when a download stops early.
        with ExitStack() as responses:
            hooks = {"response": lambda response, **_: responses.enter_context(response)}
            pooch.HTTPDownloader(timeout=_PATIENCE_SECONDS, hooks=hooks)(URL, download, None)
    except OSError as error:
        response = getattr(error, "response", None)
        cause = "no connection, or it broke" if response is None else f"the server answered {response.status_code}"
        raise _download_failed(cause) from error
    return download.getvalue()


def _download_failed(cause: str) -> InputError:
    return InputError(f"{URL}: the download failed ({cause}); try again, or save it and give it with {option('from')}")
