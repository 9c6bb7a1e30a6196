"""Files that invite a misreading: first a sample of each kind through the command line, then its relatives."""

import json
import re
import shlex
from pathlib import Path

import polars as pl
import pytest

import symcore
from symcore import InputError

SAMPLES = Path(__file__).parents[1] / "data" / "misread"
RAVEN = "Selection\tView\tChannel\tBegin Time (s)\tEnd Time (s)"
QUICK = {"order": ["--permutations", "19", "--threads", "1"], "frequency": []}


def run(cli, line):
    command, name, *options = shlex.split(line)
    return cli(command, SAMPLES / name, *options, *QUICK[command])


@pytest.mark.parametrize(
    ("line", "sizes"),
    [
        ("order case_digits.txt --signs characters", (6, 84, 4)),
        ("order gap_case.txt --signs characters --gap Y", (3, 24, 4)),
        ("order cuneiform_numerals.txt --signs letters", (5, 20, 4)),
        ("order turkish.txt --signs words", (1, 4, 2)),
        ("frequency compound.conllu --column lemma", (1, 4, 4)),
        ("order two_word_labels.csv --column call --sort-by start --texts file", (1, 4, 3)),
        ("order v101.ivtff", (1, 4, 4)),
        ("order damage.ivtff --gap ?", (2, 6, 2)),
        ("order windows_1251.txt --encoding cp1251", (2, 8, 6)),
        ("order bout_restarts.csv --column call --text-column animal --text-column bout --sort-by start", (4, 24, 6)),
        ("order two_separators.txt --separator - --separator .", (3, 13, 6)),
        ("order grouped_by_label.csv --column name --texts file --sort-by start_seconds", (1, 400, 4)),
        ("order open_quote.tsv --column text --no-quotes", (4, 8, 8)),
        ("order r_row_names.tsv --across t1:", (3, 9, 2)),
        ("order last_named_sum.csv --column signs", (3, 7, 3)),
        ("order raven_channels.txt", (2, 4, 4)),
        ("order hyphen.fa --gap -", (2, 8, 4)),
        ("order upper_root.conll", (1, 2, 2)),
        ("order labels_with_spaces.txt", (1, 4, 3)),
        ("order comment_first.seq", (2, 16, 4)),
        ("order unavailable.fasta", (3, 78, 4)),
        ("order raven_one_empty --column Species", (1, 2, 2)),
        ("order raven_quote.txt", (1, 3, 2)),
        ("order chronological.TextGrid", (1, 3, 2)),
        ("order space_token.conllu", (1, 2, 2)),
        ("order last_empty.fasta", (1, 6, 4)),
        (
            "order point_event.tsv --column Behavior --text-column Subject --sort-by 'Start (s)' "
            "--end-column 'Stop (s)' --max-pause 5",
            (1, 3, 3),
        ),
        ("order nested.json --column graphemes.id", (2, 4, 2)),
    ],
    ids=lambda value: value.split()[1] if isinstance(value, str) else "",
)
def test_texts_signs_and_types(cli, line, sizes):
    done = run(cli, line)
    assert done.status == 0, done.err
    assert tuple(map(int, re.search(r"(\d+) texts?, (\d+) signs, (\d+) types", done.err).groups())) == sizes


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("order case_digits.txt --signs letters", "--signs characters"),
        ("order gap_case.txt --signs letters --gap Y", "--signs characters"),
        ("frequency codes_with_damage.txt", "--signs tokens"),
        ("order windows_1251.txt", "--encoding, such as cp1252"),
        ("order grouped_by_label.csv --column name --texts file", "--sort-by start_seconds"),
        ("order open_quote.tsv --column text", "--no-quotes"),
        ("order undeclared_damage.txt", '--gap "?" if it stands for lost signs, or --keep "?"'),
        ("order joined.fasta", "FASTA"),
        ("order raven_two_columns", "--column"),
        ("order raven_unlabelled.txt", "--column"),
    ],
)
def test_refusals_name_the_way_out(cli, line, advice):
    assert advice in run(cli, line).error


def test_characters_are_taken_as_they_are_written():
    corpus = symcore.read(SAMPLES / "case_digits.txt", signs="characters")
    assert corpus.labels == tuple("aAb1")
    assert corpus[0] == list("aAb1" * 4)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("می\u200cخواهم میخواهم", ["میخواهم"] * 2),
        ("𓀀\U00013430𓀁 a\u200eb", ["𓀀𓀁", "ab"]),
        ("col·lecció senatvs·popvlvs", ["col·lecció", "senatvs", "popvlvs"]),
        ('צה"ל צה״ל ג׳ק "שם" a"b', ["צה״ל", "צה״ל", "ג׳ק", "שם", "a", "b"]),
        ("I\u0307ki \ue000\ue001", ["iki", "\ue000\ue001"]),
    ],
)
def test_what_belongs_to_a_word(text, words):
    assert list(symcore.parse(text, signs="words")) == [words]
    assert symcore.parse(text, signs="letters")[0] == list(re.sub("[ ·״׳]", "", "".join(words)))


@pytest.mark.parametrize("signs", ["words", "letters"])
def test_splitting_may_not_drop_much_of_a_corpus(refusal, texts, file, signs):
    for content in "ab ♠♣ ba ♥♦♠ ab ♣\n", "a# b% a& b! a* b@\n":
        assert 'signs="characters"' in refusal("a.txt", content, signs=signs)
    assert "would drop" in refusal("a.csv", "id,s\n1,ab ♠♣\n2,ba ♥♦♠\n", column="s", signs=signs)
    assert texts("a.txt", "Title\n==========\n1 In the beginning, he said: no!\n", signs=signs)
    file("news/a.txt", "the match was long and dull\n" * 20)
    assert symcore.read(file("news/b.txt", "home 10 away 20, home 31 away 14\n").parent, signs=signs).texts == 21


@pytest.mark.parametrize("mark", ["?", "???", "[...]", "[…]", "...", "[---]", "[x]", "(?)"])
def test_common_damage_must_be_declared(texts, refusal, mark):
    content = f"a b {mark} c\n" * 5
    assert "keep=" in refusal("a.txt", content)
    assert "keep=" in refusal("a.json", json.dumps([["a", mark]] * 5))
    assert texts("a.txt", content, keep=mark)[0] == ["a", "b", mark, "c"]
    assert texts("a.txt", content, gap=mark)[:2] == [["a", "b"], ["c"]]


def test_question_marks_in_tokenised_prose_are_signs(texts):
    assert texts("a.txt", "well , who ? me .\n" * 5)[0][3] == "?"


def conllu(*rows):
    return "".join("\t".join([*row.split("|"), *"______"]) + "\n" if row else "\n" for row in rows)


def test_an_unspecified_value_in_conllu_is_a_gap_but_a_written_underscore_is_not(texts):
    content = conllu("1|A|a|X", "2|B|_|_", "3|C|c|X", "4|_|_|SYM", "", "1| | |SPACE", "2|D|d|X", "", "1|E|e|X")
    assert texts("a.conllu", content, column="lemma") == [["a"], ["c", "_"], ["d"], ["e"]]
    assert texts("a.conllu", content, column="upos")[:2] == [["X"], ["X", "SYM"]]
    assert texts("a.conllu", content, column="upos", drop="_")[0] == ["X", "X", "SYM"]
    for signs in "words", "letters":
        assert texts("a.conllu", content, column="lemma", signs=signs, texts="file") == [["a"], list("cde")]


def test_labels_with_spaces_stay_whole_or_are_asked_about(texts, refusal):
    rows = "at,call\n1,short trill\n2,buzz\n3,short trill\n"
    assert "one sign or several" in refusal("a.csv", rows, column="call", texts="file")
    expected = [["short trill", "buzz", "short trill"]]
    assert texts("a.csv", rows, column="call", texts="file", separator="|") == expected
    assert texts("a.csv", rows.replace("at", "Onset (s)"), column="call", texts="file", signs="words") == expected


@pytest.mark.parametrize("name", ["start", "Start (s)", "onset_s", "Begin Time (s)", "time", "StartTime", "t_start"])
def test_rows_out_of_time_order_are_refused_in_every_layout(texts, refusal, name):
    frame = pl.DataFrame({"bird": ["x", "x", "x", "y"], name: [1.0, 3.0, 2.0, 0.5], "call": list("aabc")})
    for file, content in ("a.tsv", frame.write_csv(separator="\t")), ("a.jsonl", frame.write_ndjson()):
        assert "sort_by=" in refusal(file, content, column="call", text_column="bird")
    assert texts("a.csv", frame[[0, 2, 1, 3]].write_csv(), column="call", text_column="bird") == [list("aba"), ["c"]]


def test_r_row_names(texts, refusal):
    assert texts("a.tsv", '"n"\t"s"\n"1"\t2\t"a b"\n"2"\t1\t"c"\n', column="s") == [["a", "b"], ["c"]]
    assert texts("a.csv", "t1,t2\n1,2,1\n2,1,1\n", across="t1:") == [["2", "1"], ["1", "1"]]
    assert texts("a.tsv", "id\tsigns\nx\ta\tb\ny\tb\ta\n", across="signs:") == [["a", "b"], ["b", "a"]]
    assert "one cell shorter" in refusal("a.csv", "s1,s2\na,b,c\nb,c,a\n", across="s1:")


def test_a_row_of_totals_is_announced_and_never_takes_signs_with_it(file, refusal):
    corpus = symcore.read(file("a.csv", "seal,s,n\nx,a,2\ny,b,5\nTotal,,7\n"), column="s")
    assert "without its row 'Total'" in corpus.origin
    assert "sum of the others" in refusal("a.csv", "seal,s\nx,2\ny,5\nsum,7\n", column="s")
    assert "sum of the others" in refusal("a.csv", "s,n\na,2\nb,5\nTotal,7\n", column="s", texts="file")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("0 1500000 sil\n1500000 2000000 long a\n", [["sil", "long a"]]),
        ("0.5 0.9 1\n1.5 1.9 2\n", [["1", "2"]]),
        ('"5.0E-01"\t"9.0E-01"\t"a ""b"""\n"1.5E+00"\t"1.9E+00"\t"c"\n', [['a "b"', "c"]]),
        ("1 1 In it\n1 2 And so\n1 3 Then\n", [["1", "1", "In", "it"], ["1", "2", "And", "so"], ["1", "3", "Then"]]),
        ("1 2 3\n4 5 6\n", [["1", "2", "3"], ["4", "5", "6"]]),
        ("1.1 1.2 1.3\n2.1 2.2 1.1\n", [["1.1", "1.2", "1.3"], ["2.1", "2.2", "1.1"]]),
        (">a\nSequence unavailable\n>b\nACGT\n", [list("ACGT")]),
        (">a\n;note\nACGT\n", [list("ACGT")]),
        (">a\n1 acgtacgtac gt\n", [list("ACGTACGTACGT")]),
    ],
)
def test_near_misses_are_read_as_what_they_are(texts, content, expected):
    assert texts("a.txt", content) == expected


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "start end label\n0.1 0.2 a\n0.3 0.4 b\n", "Audacity"),
        ("a.txt", "# sent_id = 1\n1 Sing sing VERB VB _ 0 root _ _\n", "CoNLL-U"),
        ("a.txt", ">a\nACGTACGTAC>b\nACGT\n", "FASTA"),
        ("a.txt", "@r1\nACGTACGTAC\n+\nIIIIIIIIII\n", "FASTQ"),
        ("a.fa", ">a\nACGT\n>b\nNo sequence found\n", "words"),
        ("a.fa", ">a\n" + "ACGT" * 10 + "\n>b\nMKLEPQ\n", "no base"),
    ],
)
def test_near_misses_are_refused_by_name(refusal, name, content, cause):
    assert cause in refusal(name, content)


@pytest.mark.parametrize(
    ("name", "full", "bare", "options"),
    [
        ("txt", "0.1\t0.2\ta\n0.3\t0.4\tb\n", "\ufeff\n", {}),
        ("txt", f"{RAVEN}\tCall\n1\tS\t1\t1\t2\ta\n2\tS\t1\t3\t4\tb\n", RAVEN, {}),
        ("csv", "id,s\n1,a b\n", "id\n", {"column": "s"}),
        ("json", '[{"s": "a b"}]', "[]", {"column": "s"}),
        ("ivtff", "#=IVTFF\n<f1r.1,@P0> a.b\n", "#=IVTFF\n<f1r>\n", {}),
        ("conllu", conllu("1|a|a|X", "2|b|b|X"), "# newdoc\n", {}),
    ],
)
def test_empty_files_never_stop_a_folder(file, name, full, bare, options):
    file(f"all/1.{name}", "")
    file(f"all/2.{name}", bare)
    corpus = symcore.read(file(f"all/3.{name}", full).parent, **options)
    assert list(corpus) == [["a", "b"]]
    assert re.match(r"3 files, [12] of them empty", corpus.origin)


def test_an_event_without_an_end_ends_at_its_start(file):
    path = file("a.csv", "at,to,s\n0:00:01,0:00:02,a\n0:00:03,,b\n0:00:09,0:00:10,c\n")
    corpus = symcore.read(path, column="s", sort_by="at", end_column="to", max_pause=5)
    assert (list(corpus), corpus.durations.tolist()) == ([["a", "b"], ["c"]], [1, 0, 1])


def test_nested_fields(texts, refusal):
    seals = [
        {"at": {"site": "H"}, "lines": [{"signs": [{"id": 1.10}, {"id": "b"}]}, {"signs": [{"id": "c"}]}]},
        {"at": {"site": "L"}, "lines": [{"signs": [{"id": "d"}, {}, {"id": "e"}]}]},
    ]
    content = json.dumps(seals)
    assert texts("a.json", content, column="lines.signs.ID", gap="", where="at.site=H") == [["1.1", "b"], ["c"]]
    assert texts("a.json", json.dumps(seals[1]), column="lines.signs.id", gap="") == [["d"], ["e"]]
    assert 'gap=""' in refusal("a.json", content, column="lines.signs.id")
    assert "the fields are 'id'" in refusal("a.json", content, column="lines.signs.name")
    assert "name their field" in refusal("a.json", content, column="lines")
    assert texts("a.json", '[{"a.b": "x", "a": {"b": "y"}}]', column="a.b") == [["x"]]
    assert list(symcore.read(pl.DataFrame({"g": [[{"id": 1}, {"id": 2}]]}), column="g.id")) == [["1", "2"]]


def test_several_separators():
    assert list(symcore.parse("a b,c;d", separator=[",", ";"])) == [["a b", "c", "d"]]
    assert list(symcore.parse("a b,c-d->e", separator=[",", "-", "->"])) == [list("abcde")]
    with pytest.raises(InputError, match="separator"):
        symcore.parse("a-b", signs="characters", separator="-")
