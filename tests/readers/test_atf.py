import pickle
import re
from collections import Counter
from pathlib import Path

import pytest

import symcore

SAMPLE = Path(__file__).parents[1] / "data" / "formats" / "letters.atf"


def written(corpus):
    """Each piece, with ~ at an end that is a break."""
    pieces = zip(corpus, corpus.gap_before, corpus.gap_after, strict=True)
    return ["~" * bool(b) + " ".join(t) + "~" * bool(a) for t, b, a in pieces]


@pytest.fixture
def tablet(file):
    return lambda body, **options: written(symcore.read(file("a.atf", f"&P000001 = A\n{body}\n"), **options))


@pytest.mark.parametrize(
    ("line", "pieces"),
    [
        ("{disz}{d}en-lil2 larsa{ki}-ma AN{+e}", ["disz d en lil2 larsa ki ma AN e"]),
        ("a#-na? ki!* ⸢szu⸣ _e2 gal_ $AN ~DU", ["a na ki szu e2 gal AN DU"]),
        ("{1}{d}AG--PAP E₂.GAL-MEŠ mu:un", ["1 d AG PAP E₂ GAL MEŠ mu un"]),
        ("s,i-it, 1/2(disz) 3(gesz'u)# 4(ban2)@v 1,30", ["s,i it, 1/2(disz) 3(gesz'u) 4(ban2)@v 1,30"]),
        (
            "|GA2x(ME.EN)|# mudx(|ZI&ZI.A|)? |M157+M131| 2(N01@f)",
            ["|GA2x(ME.EN)| mudx(|ZI&ZI.A|) |M157+M131| 2(N01@f)"],
        ),
        ("a-ki!?(DI) ba!(|UD.KIB|)#", ["a DI |UD.KIB|"]),
        ("KI/DI-bi", ["KI bi"]),
        ("[a-na] be-li2 x", ["~be li2~"]),
        ("a [b c]-d ... e X f n(disz) g n h", ["a~", "~d~", "~e~", "~f~", "~g~", "~h"]),
        ("a [x (x)]+x# b (c) d", ["a~", "~b~", "~d"]),
        ("a lu[gal e]n b", ["a~", "~b"]),
        ("a [1(disz)] 2(u) [{d}]utu {[d]}en", ["a~", "~2(u)~", "~utu~", "~en"]),
        ("a-<na> b <<c>> d <(e)> f", ["a~", "~b c d~", "~f"]),
        ("%a MIN<(mu-u2)> du3{{mu-un}} {(1(u))} ba", ["MIN du3 ba"]),
        ("a ($ blank space $) b (#note#) c ($ broken $) d", ["a b c~", "~d"]),
        ("1(N01) , GAL ,!sv a = b & c ; d // e", ["1(N01) GAL a b c d e"]),
        ("* a : b :. c / d *(u) e", ["* a : b :. c / d *(u) e"]),
        ("a %n šarru rabû %g b", ["a~", "~b"]),
        ("a b] c [d e", ["~c~"]),
        ("a-na\n   be-li2", ["a na be li2"]),
    ],
)
def test_the_signs_of_a_line(tablet, line, pieces):
    assert tablet(f"1. {line}") == pieces


def test_a_damaged_word_is_no_word(tablet):
    pieces = tablet("1. _{d}utu#_ a-[na] E2.GAL-lim larsa{ki} x-ma", signs="words")
    assert pieces == ["{d}utu~", "~E2.GAL-lim larsa{ki}~"]


@pytest.mark.parametrize(
    ("between", "number", "is_broken"),
    [
        ("", "2", False),
        ("$ single ruling", "2", False),
        ("$ 1 line blank\n#lem: u\n# broken?\n>>Q000001 1\n|| A 1\n=: b a\n={ c", "2", False),
        ("@column 2", "1", False),
        ("@reverse", "1", False),
        ("#note: a note\nthat runs on\n", "2", False),
        ("$ about 3 lines broken", "2", True),
        ("$ (Rest destroyed)", "2", True),
        ("$ (two lines not copied)", "2", True),
        ("$ traces of seal impression", "2", True),
        ("@fragment b", "1", True),
        ("", "5", True),
        ("", "1'", True),
        ("@reverse", "1’", True),
    ],
)
def test_lost_lines_break_joined_lines_only(tablet, between, number, is_broken):
    body = f"@obverse\n1. a\n{between}\n{number}. b"
    assert tablet(body) == ["a", "b"]
    for texts in "object", "file":
        assert tablet(body, texts=texts) == (["a~", "~b"] if is_broken else ["a b"])


def test_a_loss_belongs_to_its_own_surface(tablet):
    assert tablet("@obverse\n1. a\n@reverse\n$ beginning broken\n1'. b\n2'. c", texts="surface") == ["a", "~b c"]
    assert tablet("@obverse\n1. a\n$ reverse missing", texts="surface") == ["a"]


def test_seals_and_envelopes_do_not_continue_the_tablet(tablet):
    body = "@tablet\n@obverse\n1. a\n@seal 1\n1. s\n@reverse\n1. b\n@envelope\n1. e"
    assert tablet(body, texts="object") == ["a b", "s", "e"]


def test_interlinear_lines_and_scores(file, tablet):
    corpus = symcore.read(file("a.atf", "&X1 = A\n#atf: lang sux\n1. an\n== %sb AN-e\n"))
    assert (list(corpus), corpus.metadata["language"].to_list()) == ([["an"], ["AN", "e"]], ["sux", "sb"])
    assert tablet("@score matrix parsed\n1. a b\nA_o_1: a [b]\nB: a c") == ["a b"]
    assert tablet("#atf: lang uga\n1. b-n") == ["b n"]


def test_the_sample_and_its_metadata():
    corpus = symcore.read(SAMPLE, texts="surface", where="text=X000001")
    assert written(corpus) == [
        *("a na d utu ba ni qi2~", "~ma 1/2(disz) gin2 ku3 babbar~", "~s,i bi it~"),
        *("szu bi lam", "dumu e2 a", "kiszib3 |GA2xAN|"),
    ]
    first = pickle.loads(pickle.dumps(corpus)).metadata.row(0, named=True)
    wanted = {"id": "X000001:tablet:obverse", "title": "Made-up letter", "provenience": "Nowhere", "language": "akk"}
    assert first.items() >= wanted.items()
    assert symcore.read(SAMPLE, where="language=qpc").metadata["provenience"].to_list() == [None, None]
    assert written(symcore.read(SAMPLE, where="line=6", reverse=True)) == ["~it bi s,i~"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_known_by_content(texts, encoding):
    assert texts("download.txt", SAMPLE.read_text("utf-8").encode(encoding)) == list(symcore.read(SAMPLE))


def test_refusals(refusal, cli):
    assert "line 3 is not ATF" in refusal("a.atf", "&P1 = A\n1. a\nb c\n")
    assert 'signs="tokens"' in refusal("a.atf", "1. a", signs="letters")
    assert "separator= has no meaning" in refusal("a.atf", "1. a", separator="-")
    assert "is for ATF" in refusal("a.txt", "a b", texts="surface")
    assert "holds no signs" in refusal("a.atf", "&P1 = A\n$ broken\n")
    assert "a text per object" in cli("order", SAMPLE, "--texts", "object").err


def test_cdli_letters_agree_with_a_count_by_deletion(reference):
    path = reference / "formats" / "atf" / "AbB-primary.atf"
    text, counts = path.read_text("utf-8"), Counter()
    for line in re.findall(r"(?m)^\d+'*\. (.*)", text):
        line = re.sub(r"\(\$.*?\$\)|<<|>>|[_#?*]", "", line)
        line = re.sub(r"[\w,']+!\((.*?)\)", r"\1", line).replace("!", "")
        line = re.sub(r"\[.*?\]|<.*?>|(?<!\w)\(.*?\)", " ", line)
        counts.update(sign for sign in re.split(r"[\s{}-]", line) if sign not in ("", "x", "...", "n", "n(bur3)"))
    for texts in "line", "surface", "object":
        corpus = symcore.read(path, texts=texts)
        assert dict(corpus.commonest(corpus.types)) == counts
    assert set(corpus.metadata["text"]) <= set(re.findall(r"(?m)^&(P\d+)", text))


def test_punctuation_is_a_word_of_its_own(texts):
    assert texts("a.atf", "&X1 = A\n1. a-na : be-li :. ma\n", signs="words") == [["a-na", ":", "be-li", ":.", "ma"]]
