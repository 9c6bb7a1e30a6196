import bz2
import gzip
import io
import lzma
import subprocess
import sys
import unicodedata

import pytest

import symcore
from symcore import InputError, machine, progress
from symcore.cli import reading
from symcore.readers import formats, read_documents, read_text, source

FRENCH = "déjà vu\nœuf à côté\n"
SIGNS = [["déjà", "vu"], ["œuf", "à", "côté"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_encodings_and_compression(texts, encoding, pack):
    assert texts("a [1].TXT", pack(FRENCH.encode(encoding))) == SIGNS


def test_a_named_encoding_is_obeyed_or_refused(texts, refusal):
    assert texts("a.txt", "да нет".encode("cp1251"), encoding="cp1251") == [["да", "нет"]]
    assert texts("a.txt", "a b".encode("utf-8-sig"), encoding="utf-8") == [["a", "b"]]
    assert "is not UTF-8" in refusal("a.txt", FRENCH.encode("cp1252"), encoding="utf-8")
    assert "not an encoding" in refusal("a.txt", "a", encoding="klingon")
    assert "encoding=" in refusal("a.txt", "あ、い。".encode("shift_jis"))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"", "empty"),
        ("a.txt", b"\xef\xbb\xbf", "empty"),
        ("a.csv", b" \n\n", "empty"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0", "binary"),
        ("a.txt", b"%PDF-1.7 a b", "binary"),
        ("a.txt", "a b".encode("utf-16-le"), "encoding="),
        ("a.txt", "a b".encode("utf-16")[:-1], "binary"),
        ("a.txt.gz", gzip.compress(b"a b c" * 99, mtime=0)[:-5], "cut short"),
        ("a.xlsx", b"PK\x03\x04 and no more", "cut short"),
        ("a.parquet", b"PAR1\x15 and no more", "cut short"),
        ("a.html", b"<p>a b</p>", "tags"),
    ],
)
def test_refusals_name_the_file_and_the_cause(refusal, name, content, cause):
    assert cause in refusal(name, content)


def test_missing_files_and_wrong_arguments(tmp_path):
    with pytest.raises(InputError, match=r"nothing\.txt: there is no such file"):
        symcore.read(tmp_path / "nothing.txt")
    with pytest.raises(InputError, match="no files"):
        symcore.read(tmp_path)
    for not_paths in [["a", "b"]], "a\0b", "", 7:
        with pytest.raises(InputError, match="give a path"):
            symcore.read(not_paths)


def test_an_option_without_effect_is_refused(refusal):
    assert "tier= has no meaning" in refusal("a.txt", "a b", tier="x")


@pytest.mark.parametrize("content", ["1 2 3", "M12 M13 P7", "+ - *"])
def test_codes_read_as_words_point_to_tokens(refusal, content):
    assert 'signs="tokens"' in refusal("a.txt", content, signs="words")


@pytest.mark.parametrize(
    "line", ["> a b", "[ a b ]", '" a , b "', "1\t2\t3", "1.10 1.1", "# a", '{ " a " : b', "[1] 2"]
)
def test_signs_that_look_like_another_format_are_signs(texts, line):
    assert texts("a.txt", f"{line}\n{line}\n") == [line.split()] * 2


def test_a_folder_is_its_data_files_in_natural_order(file, tmp_path):
    for name in "10.txt", "2.txt", "sub/1.txt", ".DS_Store", "README.md", "~$2.txt":
        file(f"seals/{name}", f"{name} x")
    corpus = symcore.read(tmp_path / "seals")
    assert list(corpus) == [["2.txt", "x"], ["10.txt", "x"], ["sub/1.txt", "x"]]
    assert (corpus.name, corpus.types) == ("seals", 4)
    file("seals/index.csv", "a,b\n1,2\n")
    with pytest.raises(InputError, match=r"index\.csv: is CSV, but .* plain text"):
        symcore.read(tmp_path / "seals")


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(b">x\nacgt\n"))))
    assert list(symcore.read("-")) == [list("ACGT")]


def test_gaps_break_drops_join_and_reversal_keeps_the_order_of_texts(texts):
    content = "? a b ? ? c x d\ne f ?\n"
    assert texts("a.txt", content, gap="?", drop=["x"]) == [["a", "b"], ["c", "d"], ["e", "f"]]
    assert texts("a.txt", content, gap=["?", "x"], reverse=True) == [["d"], ["c"], ["b", "a"], ["f", "e"]]
    assert texts("a.txt", "The cat the dog", signs="words", drop="THE") == [["cat", "dog"]]
    assert texts("a.txt", "a é b", gap="e\u0301") == [["a"], ["b"]]


def test_a_gap_that_words_would_hide_is_refused(refusal):
    assert 'signs="characters"' in refusal("a.txt", "ab ? cd", signs="letters", gap="?")


def test_documents_keep_empty_files_and_get_distinct_names(file, tmp_path):
    file("d/a/1.txt", unicodedata.normalize("NFD", FRENCH).replace("\n", "\r\n"))
    file("d/b/1.txt", "")
    file("d/b/2.txt.gz", gzip.compress(b"x"))
    assert read_documents(tmp_path / "d") == {"a/1": FRENCH, "b/1": "", "2": "x"}
    assert len(read_documents([tmp_path / "d/b/1.txt"] * 2)) == 2
    assert read_text(tmp_path / "d/a/1.txt") == FRENCH
    with pytest.raises(InputError, match="is FASTA"):
        read_documents(file("x.fa", ">x\nACGT"))


def test_the_first_note_says_what_was_read(file, capsys):
    reading.read_corpus([file("seals.txt", "é b ? b\n".encode("cp1252"))], gap=["?"], encoding="cp1252")
    assert capsys.readouterr().err == (
        "Read seals (plain text, Windows-1252, tokens, a text per line, broken at 1 of '?'): "
        "2 texts, 3 signs, 2 types. Commonest: b (2), é (1)\n"
    )


def test_plain_text_does_not_import_polars(file):
    code = "import sys, symcore; symcore.read(sys.argv[1]); print('polars' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code, file("a.txt", "a b")]).strip() == b"False"


def test_the_size_limit_counts_unpacked_bytes(texts, refusal, monkeypatch):
    monkeypatch.setattr(formats, "MAX_BYTES", 1000)
    monkeypatch.setattr(source, "_PIECE", 64)
    assert texts("a.gz", gzip.compress(b"a " * 500)) == [["a"] * 500]
    assert "limit" in refusal("a.gz", gzip.compress(b"a " * 501))
    assert "limit" in refusal("a.fa.gz", gzip.compress(b">x\n" + b"A" * 501))
    assert "limit" in refusal("a.gz", gzip.compress(b"a" * 501), signs="letters")


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.txt").open("wb") as sparse:
        sparse.truncate(source.MAX_BYTES + 1)
    with pytest.raises(InputError, match="more than 2 GB"):
        symcore.read(tmp_path / "huge.txt")


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("a.txt", "a b\n" * 100_000, {}),
        ("a.csv", "s,t\n" + "a,b\n" * 10_000, {"across": "s:"}),
        ("a.csv", "s,t\n" + '"a",b\nc\n' * 5_000, {"across": "s:"}),
        ("a.jsonl", '["a", "b"]\n' * 10_000, {}),
        ("a.fa", ">a\n" + "ACGT" * 100_000, {}),
        ("a.txt", "0.1\t0.2\ta\n" * 10_000, {}),
    ],
    ids=range(6),
)
def test_a_file_that_fits_in_memory_only_as_text_is_refused(texts, refusal, monkeypatch, name, content, options):
    assert texts(name, content, **options)
    monkeypatch.setattr(source, "_LITTLE_MEMORY", 0)
    monkeypatch.setattr(machine, "available_memory", lambda: 6 * len(content))
    assert "of memory, but only" in refusal(name, content, **options)


def test_reading_reports_its_progress_within_and_across_files(file):
    file("all/a.txt", "a b\n" * 200_000)
    shares = []
    with progress.listening(shares.append):
        symcore.read(file("all/b.txt", "a b").parent)
    assert shares == sorted(shares)
    assert 0 < shares[0] < shares[1] < 0.5
    assert shares[-1] == 1


def test_documents_are_cut_into_lines_or_paragraphs(tmp_path):
    (tmp_path / "a.txt").write_bytes("\r\nun\r\ndeux\r\n \r\n\r\nété\r\n".encode("utf-16"))
    assert symcore.read_documents(tmp_path, texts="line") == {"a:2": "un", "a:3": "deux", "a:6": "été"}
    paragraphs = symcore.read_documents(tmp_path / "a.txt", texts="paragraph")
    assert paragraphs == {"a:1": "un\ndeux", "a:2": "été"}
    assert (paragraphs.name, paragraphs.origin) == ("a", "plain text, UTF-16LE, a document per paragraph")


def test_a_table_is_read_with_its_options_and_noted(tmp_path, capsys):
    (tmp_path / "t.csv").write_text('a,b;"\nc,d;e\n')
    frame = reading.read_table(tmp_path / "t.csv", header=False, delimiter=";", quotes=False)
    assert frame.rows() == [("a,b", '"'), ("c,d", "e")]
    assert capsys.readouterr().err == "Read t (CSV, UTF-8): 2 rows, 2 columns.\n"


def test_a_gap_in_lower_case_breaks_every_fasta_file_of_a_folder(file, tmp_path):
    file("a.fa", ">a\nACrGT\n")
    file("b.fa", ">b\nTTRA\n")
    assert list(map("".join, symcore.read(tmp_path, gap="r"))) == ["AC", "GT", "TT", "A"]
