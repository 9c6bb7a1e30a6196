import json
from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import symcore
from bench.reference import frequency as numpy_reference
from symcore import Corpus, InputError
from symcore.laws.rbt import rbt

SIGNS = np.random.default_rng(0).zipf(1.4, 3001) % 900
TEXT = Corpus.from_texts([SIGNS])


@pytest.fixture(scope="module")
def moby_dick(reference):
    corpus = symcore.read(reference / "books/en_melville_moby_dick.txt", signs="words", texts="file")
    return symcore.frequency(corpus, parts=[10, 100], permutations=2)


def test_figures_of_moby_dick(moby_dick):
    assert (moby_dick.tokens, moby_dick.types, moby_dick.k_max, moby_dick.hapaxes) == (212324, 17089, 14175, 7521)
    assert moby_dick.slope == pytest.approx(-0.97088, abs=1e-5)
    # The slope depends on its grid.
    every_k = np.arange(1, 14176)
    at_least = moby_dick.spectrum["at_least"].to_numpy()[np.searchsorted(moby_dick.spectrum["k"], every_k)]
    assert np.polyfit(np.log(every_k), np.log(at_least), 1)[0] == pytest.approx(-1.278, abs=1e-3)


@pytest.mark.parametrize(
    ("n", "k", "observed", "binomial", "exact", "rgf", "scaling"),
    [
        (10, 1, 4430.9, 4882.337, 4882.368, 4314.89, 2158),
        (10, 10, 272.4, 257.551, 257.551, 271.57, 234),
        (100, 1, 835.41, 948.145, 948.192, 866.79, 234),
        (100, 10, 31.52, 28.179, 28.179, 31.41, 28),
    ],
)
def test_parts_of_moby_dick(moby_dick, n, k, observed, binomial, exact, rgf, scaling):
    row = moby_dick.parts.filter(parts=n, k=k).row(0, named=True)
    assert (row["observed"], row["binomial"], row["exact"]) == pytest.approx((observed, binomial, exact), abs=1e-3)
    assert (row["rgf"], row["scaling"]) == pytest.approx((rgf, scaling), abs=0.01)
    assert row["scaling_error"] == pytest.approx(scaling / observed - 1)


def test_reference_files(cli, reference):
    found = cli("frequency", reference / "books/clauset_words.txt", "--counts", "--format", "json").json
    assert (found["tokens"], found["types"], found["k_max"]) == (209994, 18855, 14086)
    assert [found["rgf"][key] for key in ("gamma", "b", "a")] == pytest.approx([1.835927, 9.43546e-5, 0.546921], 4e-6)
    # The reference figures break words at this file's 175 soft hyphens. symcore reads through them.
    text = (reference / "books/hu_mikszath_szent_peter.txt").read_text("utf-8")
    for spelled, figures in ((text.replace("\xad", " "), (51685, 14675, 4375)), (text, (51685 - 175, 14543, 4375))):
        result = symcore.frequency(symcore.parse(spelled, signs="words").counts)
        assert (result.tokens, result.types, result.k_max) == figures


def test_parts_slopes_and_growth_by_plain_counting():
    result = symcore.frequency(TEXT, parts=[2, 7, 60])
    whole = np.unique(SIGNS, return_counts=True)[1]
    for n, size, k, observed, scaling in result.parts["parts", "size", "k", "observed", "scaling"].iter_rows():
        parts = [Counter(part) for part in SIGNS[: n * size].reshape(n, size).tolist()]
        assert observed == pytest.approx(sum(count >= k for part in parts for count in part.values()) / n)
        assert scaling == np.count_nonzero(whole >= n * k)
    assert result.slopes["slope"].to_list() == pytest.approx([numpy_reference.mean_slope(SIGNS, n) for n in (2, 7, 60)])
    assert result.slope == pytest.approx(numpy_reference.mean_slope(SIGNS, 1))
    assert result.growth["types"].to_list() == [len(set(SIGNS[:size])) for size in result.growth["tokens"]]


def test_the_rgf_prediction_is_the_transformation_of_its_spectrum():
    result = symcore.frequency(Corpus.from_texts([SIGNS[:3000]]), parts=10)
    counts = np.arange(1, 3001)
    sampled = rbt(counts, 300, types=result.rgf.spectrum(counts), exact=False)
    assert result.parts["rgf"].to_list() == pytest.approx([sampled[k:].sum() for k in result.parts["k"]])


def test_shuffled_growth_is_the_mean_of_all_orders():
    growth = symcore.frequency(Corpus.from_texts(["aaabbc"])).growth
    means = [np.mean([len(set(order[:size])) for order in permutations("aaabbc")]) for size in growth["tokens"]]
    assert growth["shuffled_types"].to_list() == pytest.approx(means)


def test_shuffled_slopes_agree_with_numpy_on_any_threads():
    one, two = (symcore.frequency(TEXT, parts=[3, 20], permutations=200, threads=n).slopes for n in (1, 2))
    assert one.equals(two)
    theirs = numpy_reference.shuffled_slopes(SIGNS, [3, 20], 200)
    gap = one["shuffled_slope"].to_numpy() - theirs.mean(axis=0)
    assert np.all(np.abs(gap) < 5 * theirs.std(axis=0) * np.sqrt(2 / 200))


def test_counts_and_figures_give_what_the_text_gives():
    text, counts = symcore.frequency(TEXT), Counter(SIGNS.tolist())
    for given_counts in (counts, [*counts.values(), 0], np.array(list(counts.values()), float)):
        result = symcore.frequency(given_counts)
        assert result.spectrum.equals(text.spectrum)
        assert (result.zipf_mandelbrot.a, result.parts) == (text.zipf_mandelbrot.a, None)
    assert symcore.frequency(counts).ranks.equals(text.ranks)
    assert symcore.frequency(figures=(text.tokens, text.types, text.k_max)).rgf.gamma == text.rgf.gamma


@given(st.lists(st.integers(0, 5) | st.integers(0, 200), min_size=1, max_size=150), st.sampled_from([None, 2]))
def test_any_text_gives_a_result_without_nan(signs, parts):
    result = symcore.frequency(Corpus.from_texts([signs]), parts=parts if len(signs) > 1 else None, permutations=2)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["tokens"] == len(signs)
    assert (result.rgf.status == "sound") != any("Random Group" in note for note in result.notes)


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"data": "a text"},
        {"data": ["a", "b"]},
        {"data": [0]},
        {"data": [3, 1], "parts": 2},
        {"data": TEXT, "parts": 1},
        {"data": TEXT, "parts": [3002]},
        {"data": TEXT, "min_expected": 0},
        {"data": TEXT, "figures": (100, 50, 10)},
        {"figures": (100, 50)},
    ],
)
def test_refuses(arguments):
    with pytest.raises(InputError):
        symcore.frequency(**arguments)


def test_the_example_is_labelled_and_drawn(cli, tmp_path):
    run = cli("frequency", "--plot", tmp_path / "plot.svg")
    assert "generated example" in run.out
    assert max(map(len, run.out.splitlines())) <= 80
    assert "Slope against length" in (tmp_path / "plot.svg").read_text()


@pytest.mark.parametrize(
    "result", [{"figures": (1000, 100, 11)}, {"data": [1]}, {"data": Corpus.from_texts(["ab" * 60], name="$^$")}]
)
def test_degenerate_input_is_shown_and_drawn(result, tmp_path):
    result = symcore.frequency(**result)
    assert "n/a" in repr(result)
    assert result.plot(tmp_path / "plot.svg").axes


def test_each_table_as_csv(cli, tmp_path):
    (file := tmp_path / "text.txt").write_text("=a b b c c c " * 20)
    ranks = cli("frequency", file, "--signs", "tokens", "--format", "csv", "--table", "ranks").out
    assert ranks.splitlines()[1:] == ["1,c,60,", "2,b,40,", "3,'=a,20,"]
    assert cli("frequency", file, "--format", "csv", "--table", "parts").out.startswith("parts,size,k,observed,")
    assert (
        "no table of parts" in cli("frequency", "--figures", 100, 50, 10, "--format", "csv", "--table", "parts").error
    )


@pytest.mark.parametrize(
    "content",
    [
        "1200\n3\n1\n",
        "count\r\n1200\r\n\r\n3\r\n1",
        "the 1200\n1851 3\nwhale 1\n",
        "   1200 the\n      3 of\n      1 whale\n",
        "the,1200\nof,3\nwhale,1\n",
        'rank,Word,Frequency\n1,the,"1,200"\n2,of,3\n3,"white whale",1\n',
        "word,count\nthe,1200\nof,3\nwhale,1\nTotal,1204\n",
        "word,count\nTotal,1204\nthe,1200\nof,3\nwhale,1\n",
        "book,word,count\nMoby,the,1200\nMoby,of,3\nMoby,whale,1\n",
        "Wort;Anzahl\nder;1.200\nund;3\nWal;1\n",
        "word\tcount\nthe\t1000\nof\t3\nthe\t200\nwhale\t1\n",
    ],
)
def test_lists_of_counts(cli, tmp_path, content):
    (file := tmp_path / "counts.txt").write_text(content)
    found = cli("frequency", file, "--counts", "--format", "json").json
    assert [row["count"] for row in found["ranks"]] == [1200, 3, 1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1 500\n2 100\n", "unclear"),
        ("k,types\n1,500\n2,100\n", "unclear"),
        ("rank,word\n1,the\n2,of\n", "unclear"),
        ("1\n" * 10 + "10\n", "sum of the others"),
        ("word,count\na,1.5\n", "not a count"),
        ("word,count\na,-2\n", "not a count"),
        ("Call me Ishmael.\nSome years ago\n", "unclear"),
    ],
)
def test_refuses_unclear_lists(cli, tmp_path, content, cause):
    (file := tmp_path / "counts.txt").write_text(content)
    error = cli("frequency", file, "--counts").error
    assert "counts.txt" in error
    assert cause in error


@pytest.mark.parametrize("content", ["1200\n3\n1\n", "the 1200\nof 3\nwhale 1\n", "word,count\nthe,9\nof,3\na,1\n"])
def test_counts_are_not_read_as_a_text(cli, tmp_path, content):
    (file := tmp_path / "counts.txt").write_text(content)
    assert "--counts" in cli("frequency", file).error


def test_clauses_are_not_counted_as_words(cli, tmp_path):
    (file := tmp_path / "text.txt").write_text("今天的天气非常好，我们一起去公园散步。", "utf-8")
    assert "--signs letters" in cli("frequency", file).error
    assert cli("frequency", file, "--signs", "letters", "--format", "json").json["tokens"] == 17
