import math

import pytest

import symcore
from fuzz import readers as fuzzer
from symcore.readers.formats import FORMATS

FASTA = ">one a gene\nACgt\nnnNA-C\n\n>two\nGGT\n"
CONLLU = "".join(
    (line if line.startswith("#") or not line else "\t".join([*line.split("|"), *"______"])) + "\n"
    for line in [
        "# newpar",
        "1-2|Du|_|_",
        "1|De|de|ADP",
        "2|le|le|DET",
        '3|"|"|PUNCT',
        "",
        "1|#|#|SYM",
        "1.1|est|être|AUX",
        "2|New York|New York|PROPN",
        "",
        "# newpar",
        "1|Oui|oui|INTJ",
    ]
)
IVTFF = """#=IVTFF Eva- 2.0 M 5
<f1r>      <! $Q=A>
# a comment
<f1r.1,@P0>   <%>ab.[c:d]e,{f'g}<->h<!a.note>
<f1r.2,+P0>   @192;i./
/ ?j<$>
<f1r.3,@Lp>   label
<f1r.4,*P0>   <%>k<$>
"""
RAVEN = """Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)\tLow Freq (Hz)\tAnnotation
1\tWaveform 1\t1\t10.5\t11.0\t0.0\t007
1\tSpectrogram 1\t1\t10.5\t11.0\t200.0\t007
2\tSpectrogram 1\t1\t2.0\t9.0\t200.0\tlong call
3\tSpectrogram 1\t1\t3.0\t3.5\t200.0\tb
"""
AUDACITY = "0,8\t0,9\tb\n\\\t100,0\t200,0\n0,1\t0,5\t1\n0,9\t5,0\tSIL\n5,0\t5,0\tc\n"
TEXTGRID = '''File type = "ooTextFile"
Object class = "TextGrid"

xmin = -2
xmax = 9
tiers? <exists>
size = 2
item []:
    item [1]:
        class = "IntervalTier"
        name = "Notes"
        xmin = -2
        xmax = 9
        intervals: size = 4
        intervals [1]:
            xmin = -2
            xmax = -1
            text = "a"
        intervals [2]:
            xmin = -1
            xmax = 1e-05
            text = """b! 2"
        intervals [3]:
            xmin = 1e-05
            xmax = 8
            text = ""
        intervals [4]:
            xmin = 8
            xmax = 9
            text = "c"
    item [2]:
        class = "TextTier"
        name = "beats"
        xmin = -2
        xmax = 9
        points: size = 1
        points [1]:
            number = 0.5
            mark = "x"
'''
SAMPLES = {
    "fasta": (FASTA, {}),
    "conllu": (CONLLU, {}),
    "ivtff": (IVTFF, {}),
    "raven": (RAVEN, {"max_pause": 1}),
    "audacity": (AUDACITY, {}),
    "textgrid": (TEXTGRID, {"tier": "notes"}),
    "csv": ('id,at,s\n1,2,"a,b"\n1,1.5,c\n', {"column": "s", "text_column": "id", "sort_by": "at"}),
    "json": ('{"id": 1, "s": ["a", 7]}\n{"s": ["b"]}\n', {"column": "s"}),
}


def test_fasta(texts, refusal):
    assert texts("a.fa", FASTA) == [list("ACGT"), list("AC"), list("GGT")]
    assert texts("a.fa", FASTA, drop="g", texts="file", signs="words") == [list("ACT"), list("ACT")]
    assert texts("a.faa", ">p\nMNNLE*\n") == [list("MNNLE")]
    assert "cut short" in refusal("a.fa", FASTA + ">thr")
    assert "'%'" in refusal("a.fa", ">x\nAC%T")


def test_conllu(texts, refusal):
    assert texts("a.conllu", CONLLU) == [["De", "le", '"'], ["#", "New York"], ["Oui"]]
    assert texts("a.conllu", CONLLU, column="LEMMA")[0] == ["de", "le", '"']
    assert texts("a.conllu", CONLLU, signs="words", texts="file") == [["de", "le", "new york", "oui"]]
    tags = texts("a.conllu", CONLLU, column="tag", signs="words", texts="paragraph")
    assert tags == [["ADP", "DET", "PUNCT", "SYM", "PROPN"], ["INTJ"]]
    assert "line 12" in refusal("a.conllu", CONLLU[:-6])
    assert "line 4" in refusal("a.conllu", CONLLU.replace("2\tle", "٢\tle"))
    assert "not filled in" in refusal("a.conllu", CONLLU, column="xpos")


def test_ivtff(texts, refusal):
    assert texts("a.txt", IVTFF) == [["ab", "ce", "f'g", "h"], ["@192;i", "?j"], ["k"]]
    assert texts("a.txt", IVTFF, signs="letters", gap="?")[1:3] == [["@192;", "i"], ["j"]]
    assert [len(text) for text in texts("a.txt", IVTFF, texts="paragraph", loci="pl")] == [6, 1, 1]
    interlinear = "#=IVTFF\n<f1r.1,@P0;H> a!.b\n<f1r.1,@P0;C> a.c\n"
    assert "C, H; choose one with transcriber=" in refusal("a.txt", interlinear)
    assert texts("a.txt", interlinear, transcriber="H") == [["a", "b"]]


def test_raven_counts_a_selection_once_and_measures_pauses_from_the_latest_end(texts):
    assert texts("a.txt", RAVEN, max_pause=1.5, signs="words") == [["long call", "b", "007"]]
    assert texts("a.txt", RAVEN, max_pause=1.4) == [["long call", "b"], ["007"]]


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_raven_after_a_spreadsheet_has_saved_it(texts, name):
    rows = (";".join([*line.split("\t")[::-1], "Notes"]) for line in RAVEN.replace(".", ",").splitlines())
    assert texts(name, "\n".join(["Dawn chorus", *rows])) == [["long call", "b", "007"]]


def test_raven_keeps_recordings_apart(texts):
    rows = ["Selection\tBegin Time (s)\tEnd Time (s)\tBegin File\tCall", "1\t1\t2\tx.wav\ta", "2\t3\t4\ty.wav\tb"]
    assert texts("a.txt", "\n".join(rows)) == [["a"], ["b"]]


def test_audacity(texts, refusal):
    assert texts("a.txt", AUDACITY) == [["1", "b", "SIL", "c"]]
    assert texts("a.txt", AUDACITY, max_pause=0.3, drop="SIL") == [["1", "b"], ["c"]]
    assert 'gap=""' in refusal("a.txt", AUDACITY + "6,0\t7,0\t\n")
    assert texts("a.txt", "0\t0.5\ta\n0.5\t1.5\tb\n") == [["a", "b"]]
    assert 'input_format="text"' in refusal("a.txt", "1.2\t1.1\t1.3\n")
    assert "line 6" in refusal("a.txt", AUDACITY + "6,0")


def test_textgrid(texts, refusal):
    short = "\n".join(line.split("= ")[1] for line in TEXTGRID.splitlines() if "= " in line)
    for content in TEXTGRID, short, TEXTGRID.encode("utf-16"):
        assert texts("a.TextGrid", content, tier="notes", max_pause=1) == [["a", '"b! 2'], ["c"]]
        assert texts("a.TextGrid", content, tier="2") == [["x"]]
    assert "'Notes', 'beats'" in refusal("a.TextGrid", TEXTGRID)
    assert "not a whole TextGrid" in refusal("a.TextGrid", TEXTGRID[:600], tier="notes")


@pytest.mark.parametrize("format", SAMPLES)
def test_the_content_shows_the_format_however_the_file_was_saved(texts, format):
    content, options = SAMPLES[format]
    expected = texts("a", content, input_format=format, **options)
    for saved in content.replace("\n", "\r\n").encode("utf-16"), content.replace("\n", "\r"), f"\n{content}\n\n":
        assert texts("a.txt", saved, **options) == expected


@pytest.mark.parametrize("format", FORMATS)
def test_mutated_files_are_read_or_refused(tmp_path, monkeypatch, format):
    monkeypatch.setattr(fuzzer, "SLOW_SECONDS", math.inf)
    tally = fuzzer.fuzz(format, 0, math.inf, tmp_path, most=40)
    assert (tally.total(), tally["failed"]) == (40, 0)


def test_voynich_matches_the_reference_transliteration(reference):
    folder = reference / "voynich"
    assert list(symcore.read(folder / "ZL3b-n.txt")) == list(symcore.read(folder / "words.tokens.txt"))
    letters = symcore.read(folder / "ZL3b-n.txt", signs="letters")
    assert list(letters) == list(symcore.read(folder / "chars.tokens.txt", drop="_"))


@pytest.mark.parametrize(
    ("path", "options", "sizes"),
    [
        ("formats/fasta/NC_005816.fna", {}, (1, 9609, 4)),
        ("formats/fasta/NC_000932.faa", {}, (85, 26409, 20)),
        ("formats/conllu", {"column": "upos"}, (200, 4970, 15)),
        ("formats/raven", {}, (5, 740, 8)),
        ("formats/audacity", {}, (10, 641, 30)),
        ("formats/annotations/aud-bbox/spinetail.txt", {}, (1, 18, 2)),
        ("formats/annotations/textgrid/praatIO/bobby_phones_elan.TextGrid", {}, (1, 13, 12)),
        ("books/en_melville_moby_dick.txt", {"signs": "words", "texts": "file"}, (1, 212324, 17089)),
    ],
)
def test_reference_samples(reference, path, options, sizes):
    corpus = symcore.read(reference / path, **options)
    assert (corpus.texts, corpus.tokens, corpus.types) == sizes


@pytest.mark.parametrize("pattern", ["parselmouth/*", "praatIO/mary*file*", "praatIO/mary_with*"])
def test_every_form_of_a_reference_textgrid_gives_one_result(reference, pattern):
    texts = list(symcore.read(sorted((reference / "formats/annotations/textgrid").glob(pattern)), tier="1"))
    assert len(texts) > 1
    assert all(text == texts[0] for text in texts)
