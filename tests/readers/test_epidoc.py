import re
import unicodedata
from pathlib import Path

import pytest

import symcore

SAMPLE = Path(__file__).parents[1] / "data" / "formats" / "stone.xml"


def tei(body):
    return f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body>{body}</body></text></TEI>'


def edition(content, attributes=""):
    return f'<div type="edition" {attributes}><ab>{content}</ab></div>'


def written(corpus, between=" "):
    """Each piece, with ~ at an end that is a break."""
    pieces = zip(corpus, corpus.gap_before, corpus.gap_after, strict=True)
    return " ".join("~" * bool(b) + between.join(t) + "~" * bool(a) for t, b, a in pieces)


@pytest.mark.parametrize(
    ("content", "letters", "tokens"),
    [
        ("A<unclear>B</unclear> C, D.", "abcd", "AB C D"),
        ('a b<supplied reason="lost">c d</supplied>e f', "ab~ ~ef", "a~ ~f"),
        ('a<supplied reason="lost">b </supplied>c', "a~ ~c", "~c"),
        ('a <supplied reason="omitted">b</supplied> c', "a~ ~c", "a~ ~c"),
        ('a <supplied reason="subaudible">b</supplied> c', "ac", "a c"),
        ("<gap/>a b <gap><desc>name</desc></gap>", "~ab~", "~b~"),
        ('<w>a</w><gap/><w part="F">b</w><w>c</w>', "a~ ~bc", "a~ ~c"),
        ('a<lb/>b\n <lb break="no"/>c <w>d\n<lb/>e</w>', "abcde", "a bc de"),
        ('<name>a </name>\n<lb break="no"/> <hi>b</hi><space/>c', "abc", "ab c"),
        ("<expan><abbr>co</abbr><ex>n</ex><abbr>s<am>s</am></abbr><ex>ules</ex></expan>", "coss", "coss"),
        ("a<choice> <corr>b</corr> <sic>c</sic> </choice>d", "acd", "acd"),
        ("<choice><reg>ae</reg><orig>e</orig></choice> <choice><expan>et</expan><abbr>t</abbr></choice>", "et", "e t"),
        ("a<choice><unclear>b</unclear><unclear>c</unclear></choice>", "ab", "ab"),
        ("<app><rdg>a</rdg><lem>b</lem></app> <app><rdg>c</rdg><rdg>d</rdg></app>", "bc", "b c"),
        ("a<corr>b</corr>c d", "a~ ~cd", "~d"),
        ("<subst><del>a</del><add>b</add></subst> <del>c</del> <surplus>d</surplus>", "bcd", "b c d"),
        ('a <add place="margin">b</add> c', "a~ ~b~ ~c", "a~ ~b~ ~c"),
        ("a<note>sic</note><!-- b -->c", "ac", "ac"),
        ('a<g ref="x.xml#fork"/>b<g type="interpunct">·</g>c <g type="chirho">☧</g>', "a{fork}bc☧", "a{fork}b c ☧"),
        ("a(nno) b[c] d ... e", "ab~ ~d~ ~e", "a~ ~d~ ~e"),
        ("Ἡρῴδης é", "ηρωδησé", "Ἡρῴδης é"),
    ],
)
def test_what_is_on_the_stone(file, content, letters, tokens):
    path = file("a.xml", tei(edition(content)))
    assert written(symcore.read(path, signs="letters"), "") == letters
    assert written(symcore.read(path)) == tokens
    assert written(symcore.read(path, signs="words")) == tokens.lower()


def test_characters_are_as_the_editor_spells_them(texts):
    assert texts("a.xml", tei(edition("Ἡ+ς, <gap/>2")), signs="characters") == [["Ἡ", "+", "ς"], ["2"]]


def test_the_sample_and_its_metadata():
    corpus = symcore.read(SAMPLE)
    assert written(corpus) == "D M Iulia bixit~ ~XX~ ~{leaf} ave~ χαῖρε φίλη"
    assert corpus.metadata.select("id", "language").rows() == [("S1", "la")] * 3 + [("S1:c", "grc")]
    columns = "title", "place", "date", "not_before", "not_after", "material", "object_type"
    row = "Made-up stone", "Nowhere", "2nd century", "0101", "0200", "Marble", "Stele"
    assert corpus.metadata.select(columns).row(0) == row


def test_one_edition_is_read(texts):
    editions = tei(edition("b", 'subtype="transliteration"') + edition("a", 'subtype="ogham"') + edition("c"))
    assert texts("a.xml", editions) == [["a"]]
    assert texts("a.xml", editions, edition="Transliteration") == [["b"]]


def test_inscriptions_on_one_object_are_texts_of_their_own(file):
    parts = "".join(f'<div type="textpart" subtype="inscription" n="{n}"><ab>{n} z</ab></div>' for n in "ab")
    one = tei(f'<div type="edition">{parts}</div>')
    assert written(symcore.read(file("a.xml", f"<teiCorpus>{one}{tei(edition('c'))}</teiCorpus>"))) == "a z b z c"
    assert symcore.read(file("a.xml", one)).metadata["part"].to_list() == ["a", "b"]


def test_a_folder_may_hold_editions_without_signs(file):
    for name, content in ("a", "x y"), ("b", ""), ("c", "<gap/>"), ("d", "z"):
        folder = file(f"all/{name}.xml", tei(edition(content))).parent
    assert symcore.read(folder).metadata["id"].to_list() == ["a", "d"]


def test_known_by_content_in_the_encoding_that_it_declares(texts):
    content = '<?xml version="1.0" encoding="{}"?><!-- a <b> --><!DOCTYPE TEI SYSTEM "tei.dtd">' + tei(edition("é"))
    for encoding in "ISO-8859-1", "UTF-16":
        assert texts("download", content.format(encoding).encode(encoding)) == [["é"]]
    assert texts("a.xml", content.format("UTF-8").encode("cp1252"), encoding="cp1252") == [["é"]]


def test_refusals(refusal, file):
    assert "marked-up text" in refusal("a.xml", tei("<p>a novel</p>"))
    assert "not whole XML" in refusal("a.xml", tei(edition("a"))[:-9])
    assert "too deeply" in refusal("a.xml", tei(edition("<hi>" * 5000 + "</hi>" * 5000)))
    assert "column= has no meaning" in refusal("a.xml", tei(edition("a")), column="a")
    entity = f'<!DOCTYPE TEI [<!ENTITY other SYSTEM "{file("other.txt", "b").as_uri()}">]>'
    assert "undefined entity" in refusal("a.xml", entity + tei(edition("a &other;")))


@pytest.mark.parametrize("project", ["iospe", "ogham"])
def test_letters_agree_with_deleting_the_markup(reference, project):
    def bare(text):
        letters = unicodedata.normalize("NFD", text).lower().replace("ς", "σ")
        return "".join(filter(str.isalpha, letters))

    folder = reference / "formats" / "epidoc" / project
    corpus = symcore.read(folder, signs="letters")
    found = {path.name: [] for path in folder.iterdir()}
    for name, text in zip(corpus.metadata["file"], corpus, strict=True):
        found[name].append(bare("".join(sign for sign in text if not sign.startswith("{"))))
    for path in folder.iterdir():
        xml = re.sub(r"(?s)<!--.*?-->", "", path.read_text("utf-8"))
        xml = re.search(r'(?s)<div type="edition".*?(?=<div type="(?!textpart)|</body>)', xml)[0]
        xml = re.sub(r"(?s)(<choice><unclear>.</unclear>).*?</choice>", r"\1", xml)
        for _ in range(2):
            xml = re.sub(r"(?s)<(supplied|ex|corr|note|rdg)\b[^>]*>(?:(?!<\1\b).)*?</\1>", "", xml)
        letters, pieces = bare(re.sub(r"<[^>]*>", "", xml)), found[path.name]
        assert sorted("".join(pieces)) == sorted(letters), path.name
        assert all(piece in letters for piece in pieces), path.name
