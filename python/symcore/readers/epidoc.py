"""EpiDoc, the TEI of inscriptions and papyri: a text per inscription, of what can be read on the object.

An edition is first written out as one string, in which control characters, which XML cannot hold, stand for its markup.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import chain
from xml.etree.ElementTree import Element

from symcore.corpus import Corpus
from symcore.errors import InputError
from symcore.metadata import columns_of
from symcore.readers.editing import described, text_per
from symcore.readers.lacunae import with_lacunae
from symcore.readers.options import Options
from symcore.readers.source import Source
from symcore.readers.xml_tree import root_of
from symcore.text.tokenise import parse_each

LOST = "[...]"

# Lost letters; a line end inside a word; a word that the editor calls incomplete; and both ends of a symbol's name.
_GAP, _JOIN, _INCOMPLETE, _SYMBOL = "\1\2\3\4"
_BETWEEN_PARTS = f" {_GAP} "
_PIECE = re.compile(f"{_GAP}|{_SYMBOL}[^{_SYMBOL}]*{_SYMBOL}|[^{_GAP}{_INCOMPLETE}{_SYMBOL}]+")
# Some editions keep Leiden's brackets and dots in place of markup.
_TYPED_LACUNA = re.compile(r"\[[^\[\]]*\]|[\[\]…]|\.{2,}|[-–]{2,}")
_TYPED_EXPANSION = re.compile(r"\([^()]*\)")
_PUNCTUATION = re.compile(r"[.,:;!?\u037e\u0387·«»“”\"|]")
_GREEK_MARKS = re.compile(r"(?<=[Α-ω])[\u0300-\u036f]+")
_DIVIDER = re.compile(r"(?i)punct|middot|divider")
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"

_EDITORS_OWN = {"ex", "note", "head", "desc", "certainty", "figure", "bibl", "witDetail", "listApp"}
_BREAKS = {"lb", "cb", "pb", "milestone"}
_UNITS = {"ab", "p", "l", "lg", "item", "cell", "space", "pc"}
# Of the alternatives that these hold, what is on the object; otherwise the first.
_READINGS = {"choice": ("sic", "orig", "abbr", "am"), "app": ("lem",), "rdgGrp": ("lem",)}
_MARGINS = {"margin", "left", "right", "top", "bottom"}
_HEADER = {
    "title": "titleStmt/title",
    "place": "origPlace",
    "date": "origDate",
    "object_type": "objectType",
    "material": "material",
}


def read(source: Source, options: Options) -> Corpus:
    root = root_of(source, options)
    if root.find(".//div[@type='edition']") is None:
        raise InputError(
            'is marked-up text without the <div type="edition"> of EpiDoc, and its tags would be counted as signs; '
            "save its text as a .txt"
        )
    written, facts, ids = [], [], []
    try:
        for document in _documents(root):
            if (edition := _edition(document, options.edition)) is None:
                continue
            shared = _header(document) | {"edition": edition.get("subtype")}
            for part, language, text in _inscriptions(edition, _main_language(document)):
                written.append(_words(text))
                facts.append(shared | {"part": part, "language": language})
                name = shared["inscription"]
                ids.append(f"{name}:{part}" if name and part else name)
    except RecursionError as error:
        raise InputError("nests its elements too deeply to be an edition") from error
    corpus = with_lacunae(_signs(written, options), LOST, columns_of(facts), ids)
    which = "the first edition" if options.edition is None else f"edition {options.edition!r}"
    return described(corpus, f"{options.signs} of {which}", text_per("inscription", options), "broken at lacunae")


def _documents(element: Element) -> Iterator[Element]:
    """The file's one document, or each of a corpus."""
    if element.find("text") is not None:
        yield element
    else:
        for child in element:
            yield from _documents(child)


def _edition(document: Element, subtype: str | None) -> Element | None:
    """One edition only, since the others mostly repeat it: by default the first that is no transliteration."""
    editions = document.findall("text//div[@type='edition']")
    if subtype is not None:
        return next((each for each in editions if each.get("subtype", "").casefold() == subtype.casefold()), None)
    ranks = {"primary": -1, "transliteration": 1}
    return min(editions, key=lambda each: ranks.get(each.get("subtype", ""), 0), default=None)


def _inscriptions(edition: Element, language: str | None) -> list[tuple[str | None, str | None, str]]:
    """The number, language and text of each inscription. Fragments, faces and columns of one have gaps between them."""
    found: dict[tuple[str | None, str | None], list[str]] = {}

    def visit(division: Element, path: tuple[str, ...], part: str | None, language: str | None) -> None:
        language = division.get(_LANGUAGE) or division.get("lang") or language
        out = [_plain(division.text, False, False)]

        def close() -> None:
            if (text := "".join(out)).strip():
                found.setdefault((part, language), []).append(text)
            out.clear()

        for number, child in enumerate(division, 1):
            if child.tag == "div":
                close()
                inner = (*path, child.get("n") or str(number))
                is_own = child.get("subtype") in ("inscription", "text") or child.get(_LANGUAGE, language) != language
                visit(child, inner, ".".join(inner) if is_own else part, language)
            else:
                _write(child, out, is_lost=False, in_word=False)
            out.append(_plain(child.tail, False, False))
        close()

    visit(edition, (), None, language)
    return [
        (part if len(found) > 1 else None, language, _BETWEEN_PARTS.join(texts))
        for (part, language), texts in found.items()
    ]


def _write(element: Element, out: list[str], *, is_lost: bool, in_word: bool) -> None:
    """Add an element to `out`. `is_lost` holds inside a restoration, and `in_word` inside a <w>."""
    tag, space = element.tag, "" if in_word else " "
    is_comment = tag == "supplied" and element.get("reason") in ("explanation", "subaudible")
    # A block of the type "list" repeats the text in short, for lists of inscriptions.
    if tag in _EDITORS_OWN or is_comment or (tag == "ab" and element.get("type") == "list"):
        return
    if tag in _BREAKS:
        out.append(_JOIN if element.get("break") == "no" or element.get("type") in ("worddiv", "inWord") else space)
    elif tag == "gap":
        out.append(_GAP)
    elif tag == "g":
        out.append(_symbol(element, space, is_lost=is_lost))
    elif tag in _READINGS or tag == "subst":
        for reading in _readings(element):
            _write(reading, out, is_lost=is_lost, in_word=in_word)
    else:
        # A correction that is given without what it corrects hides the object's own letters.
        is_lost |= tag in ("supplied", "corr", "reg")
        edge = space if tag in _UNITS or tag == "w" else ""
        if tag == "div" or (tag == "add" and element.get("place") in _MARGINS):
            edge = _BETWEEN_PARTS
        in_word |= tag == "w"
        is_incomplete = tag in ("w", "seg", "name") and element.get("part", "N") != "N"
        is_bare = tag == "supplied" and not len(element) and not (element.text or "").strip()
        out.append(edge + _INCOMPLETE * is_incomplete + _GAP * is_bare + _plain(element.text, is_lost, in_word))
        for child in element:
            _write(child, out, is_lost=is_lost, in_word=in_word)
            out.append(_plain(child.tail, is_lost, in_word))
        out.append(edge)


def _readings(element: Element) -> list[Element]:
    if element.tag == "subst":
        return [child for child in element if child.tag != "del"]
    offered = [child for child in element if child.tag not in _EDITORS_OWN]
    return ([child for child in offered if child.tag in _READINGS[element.tag]] or offered)[:1]


def _symbol(glyph: Element, space: str, *, is_lost: bool) -> str:
    """A <g> as its own character or else its name in braces. One that only divides words is a space."""
    name = (glyph.get("ref") or glyph.get("type") or "g").rpartition("#")[2]
    if _DIVIDER.search(name):
        return space
    shown = "".join("".join(glyph.itertext()).split()) or "{" + "_".join(name.split()) + "}"
    return _GAP if is_lost else _SYMBOL + shown.replace(LOST, "") + _SYMBOL


def _plain(text: str | None, is_lost: bool, in_word: bool) -> str:
    """Text without the editor's punctuation. Inside a word, white space only lays out the XML."""
    text = _PUNCTUATION.sub(" ", _TYPED_EXPANSION.sub("", _TYPED_LACUNA.sub(_GAP, text or "")))
    text = "".join(text.split()) if in_word else text
    return re.sub(r"\S+", _GAP, text) if is_lost else text


def _words(text: str) -> list[str]:
    return "".join(line.strip() for line in text.split(_JOIN)).split()


def _signs(texts: list[list[str]], options: Options) -> list[list[str]]:
    """Each text's words as signs. What is left of a damaged word is no word, but its letters are letters."""

    def pieces(word: str) -> list[str]:
        if options.takes_characters:
            return _PIECE.findall(word)
        if _GAP in word or _INCOMPLETE in word:
            return [_GAP]
        return [_SYMBOL + word.replace(_SYMBOL, "") if _SYMBOL in word else word]

    split = [list(chain.from_iterable(map(pieces, words))) for words in texts]
    runs = [piece for piece in dict.fromkeys(chain.from_iterable(split)) if piece[0] not in (_GAP, _SYMBOL)]
    parsed, lengths = parse_each(map(_as_cut, runs) if options.signs == "letters" else runs, signs=options.signs)
    spelled = dict(zip((run for run, length in zip(runs, lengths, strict=True) if length), parsed, strict=True))

    def signs(piece: str) -> Iterator[str]:
        if piece == _GAP:
            yield LOST
        elif piece[0] != _SYMBOL:
            yield from map(str, spelled.get(piece, ()))
        elif name := piece.strip(_SYMBOL):
            yield name.lower() if options.signs in ("words", "letters") else name

    return [list(chain.from_iterable(map(signs, text))) for text in split]


def _as_cut(letters: str) -> str:
    """Greek without what the editor adds: accents, breathings, iota subscript and the final form of sigma."""
    return _GREEK_MARKS.sub("", unicodedata.normalize("NFD", letters)).lower().replace("ς", "σ")


def _header(document: Element) -> dict[str, str | None]:
    names = document.findall("teiHeader//publicationStmt/idno[@type='filename']")
    facts = {"inscription": _said(names)}
    facts |= {column: _said(document.findall(f"teiHeader//{path}")) for column, path in _HEADER.items()}
    if (date := document.find("teiHeader//origDate")) is not None:
        for column, name in ("not_before", "notBefore"), ("not_after", "notAfter"):
            facts[column] = next(filter(None, map(date.get, (name, name + "-custom", "when", "when-custom"))), None)
    return facts


def _main_language(document: Element) -> str | None:
    said = document.find("teiHeader//textLang")
    return None if said is None else said.get("mainLang")


def _said(elements: list[Element]) -> str | None:
    """What the first of these says: in English if the header has several languages, and without notes."""
    if not elements:
        return None
    first = elements[0]
    versions = [child for child in first if child.tag == "seg" and child.get(_LANGUAGE)] or elements
    chosen = next((each for each in versions if each.get(_LANGUAGE) == "en"), versions[0])
    return " ".join("".join(_prose(chosen)).split()).strip(" .,") or None


def _prose(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if child.tag not in ("note", "geo"):
            yield from _prose(child)
        yield child.tail or ""
