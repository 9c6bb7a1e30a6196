import math
from collections import Counter
from itertools import pairwise

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import symcore
from bench.reference import estimators as reference
from symcore import Corpus, InputError
from symcore.resampling.job import Job
from symcore.resampling.settings import Settings
from symcore.sequence.estimators import entropy, nsb_deviation
from symcore.statistics.blocks import Blocks
from symcore.statistics.entropy import Entropy

NDD_COUNTS = [4, 12, 4, 5, 3, 1, 5, 1, 2, 2, 2, 2, 11, 3, 4, 12, 12, 1, 2]
FROM_COUNTS = ["plug-in", "miller-madow", "chao-shen", "nsb"]
small_texts = st.lists(st.text("abcde", min_size=1, max_size=12), min_size=1, max_size=8)


@pytest.mark.parametrize(
    ("estimator", "nats"),
    [("plug-in", 1.522955067531), ("miller-madow", 1.745177289754), ("chao-shen", 1.876547670672)],
)
def test_values_of_other_packages(estimator, nats):
    assert entropy([1, 2, 3, 2, 1], estimator=estimator, base=math.e) == pytest.approx(nats, abs=1e-12)
    assert entropy(Counter("abbcccdde") | {"f": 0}, estimator=estimator) == pytest.approx(nats / math.log(2))
    assert entropy([7.0], estimator=estimator) == 0


def test_nsb_is_near_the_value_in_the_readme_of_ndd():
    assert entropy(NDD_COUNTS, estimator="nsb", possible=100, base=math.e) == pytest.approx(2.8061, abs=5e-5)
    assert nsb_deviation(NDD_COUNTS, possible=100, base=math.e) == pytest.approx(0.1195, abs=5e-5)


def integrated_nsb(spectrum, possible, knots):
    """The posterior's mean and deviation by Gauss-Legendre panels in ln β, from the textbook formulas."""
    total = sum(count * types for count, types in spectrum.items())
    classes = {**spectrum, 0: possible - sum(spectrum.values())}
    sums = mp.matrix(3, 1)
    for low, high in pairwise(knots):
        for node, width in zip(*np.polynomial.legendre.leggauss(12), strict=True):
            beta = mp.exp((low + high + node * (high - low)) / 2)
            mass = total + possible * beta
            prior = beta * (possible * mp.psi(1, possible * beta + 1) - mp.psi(1, beta + 1))
            evidence = mp.fprod(mp.rf(beta, c) ** n for c, n in spectrum.items()) / mp.rf(possible * beta, total)
            raised = [(c + beta, n, mp.psi(0, c + beta + 1) - mp.psi(0, mass + 2)) for c, n in classes.items()]
            linear = mp.fsum(n * a * d for a, n, d in raised)
            own = mp.fsum(
                n * (a * (a + 1) * ((d + 1 / (a + 1)) ** 2 + mp.psi(1, a + 2)) - (a * d) ** 2) for a, n, d in raised
            )
            moments = [1, -linear / mass - 1 / (mass + 1), (linear**2 + own) / mass / (mass + 1) - mp.psi(1, mass + 2)]
            sums += mp.matrix(moments) * width * (high - low) * prior * evidence
    mean = sums[1] / sums[0]
    return float(mean), float(mp.sqrt(sums[2] / sums[0] - mean**2))


@pytest.mark.parametrize(
    ("spectrum", "possible", "knots"),
    [
        (Counter(NDD_COUNTS), 100, [-7, -4, -3, -2, -1, 1]),
        ({5: 1}, 2, [-28, -16, -8, -4, -1, 2, 6, 14, 26]),
        ({1: 3000, 2: 400, 7: 30, 2000: 1}, 900**6, [-33.6, -32.9, -32.7, -32.5, -32.3, -31.6]),
        ({1: 500}, 3000**6, [-41, -38, -35, -31, -22, -12, -5, -1, 3, 10, 24]),
        ({1_000_000: 2, 1_001_000: 2}, 4, [-6, -1, 3, 8, 12, 15, 19, 28]),
    ],
    ids=["ndd", "one outcome seen", "sparse blocks", "nothing repeats", "nearly uniform"],
)
def test_nsb_agrees_with_integration_at_high_precision(spectrum, possible, knots):
    counts = np.repeat(list(spectrum), list(spectrum.values()))
    with mp.workdps(35):
        mean, deviation = integrated_nsb(spectrum, possible, knots)
    assert entropy(counts, estimator="nsb", possible=possible, base=math.e) == pytest.approx(mean, rel=1e-8)
    assert nsb_deviation(counts, possible=possible, base=math.e) == pytest.approx(deviation, rel=1e-6)


@given(st.lists(st.integers(1, 10**11) | st.integers(1, 3), min_size=1, max_size=9), st.integers(0, 99))
def test_nsb_stays_between_zero_and_the_most_possible(counts, power):
    possible = len(counts) + 10**power - 1
    assert 0 <= entropy(counts, estimator="nsb", possible=possible) <= math.log2(possible) + 1e-9


@pytest.mark.parametrize(
    ("counts", "options", "cause"),
    [
        *[(bad, {}, "whole numbers") for bad in ([], [0], [0.5, 0.5], [-1, 2], [[1]], [[1], 2], "ab", [math.nan])],
        ([10**12, 1], {}, "add up to"),
        ([1, 2], {"estimator": "nsb"}, "needs possible="),
        ([1, 2], {"estimator": "nsb", "possible": 1}, "at least 2"),
        ([1, 2], {"estimator": "nsb", "possible": 10**400}, "at most"),
        ([1, 2], {"estimator": "kneser-ney"}, "must be one of"),
        ([1, 2], {"base": 1}, "above 1"),
    ],
)
def test_mistakes_are_named(counts, options, cause):
    with pytest.raises(InputError, match=cause):
        entropy(counts, **options)


def observed(corpus, statistic, marked=False):
    job = Job.of(corpus, Settings(permutations=0, boundaries="markers" if marked else "none"), statistic)
    values = [None if np.isnan(value) else value for value in job.observe().rows[0][0].tolist()]
    return values if len(values) > 1 else values[0]


@given(small_texts, st.integers(1, 5), st.sampled_from(FROM_COUNTS), st.booleans())
def test_blocks_and_contexts_are_counted_inside_texts(texts, context, estimator, marked):
    corpus = Corpus.from_texts(texts)
    types = corpus.types + 2 * marked
    texts = [f"<{text}>" if marked else text for text in texts]

    def estimate(size, kept):
        counts = Counter(text[i : i + kept] for text in texts for i in range(len(text) - size + 1))
        return entropy(counts, estimator=estimator, possible=types**kept) if counts else None

    assert observed(corpus, Blocks(estimator), marked) == [estimate(size, size) for size in range(1, 7)]
    if (whole := estimate(context + 1, context + 1)) is None:
        with pytest.raises(InputError, match="no text has"):
            observed(corpus, Entropy(context, estimator), marked)
    else:
        expected = whole - estimate(context + 1, context)
        assert observed(corpus, Entropy(context, estimator), marked) == pytest.approx(expected, abs=1e-11)


@pytest.mark.parametrize("copies", [1, 3], ids=["tallied whole", "tallied in parts"])
@pytest.mark.parametrize("name", ["dna", "english-letters", "english-novel-words"])
def test_real_corpora_agree_with_numpy(name, copies):
    corpus = symcore.corpora.load(name).stretch(30_000)
    steps = (1, -1, 1)[:copies]
    corpus = corpus.rearranged(
        np.concatenate([corpus.signs[::step] for step in steps]), np.tile(corpus.lengths, copies)
    )
    signs = corpus.signs.astype(np.int64)
    assert observed(corpus, Blocks("chao-shen")) == pytest.approx(reference.blocks(corpus, "chao-shen")(signs))
    cases = [
        (1, 2, "plug-in"),
        (1, 3, "miller-madow"),
        (1, 1, "kneser-ney"),
        (1, 2, "kneser-ney"),
        (1, 1, "chao-shen"),
        (1, 1, "nsb"),
    ]
    for case in [*cases, *((context, 1, "plug-in") for context in range(2, 6))]:
        assert observed(corpus, Entropy(case[0], case[2], case[1])) == pytest.approx(
            reference.conditional(corpus, *case)(signs)
        )


@pytest.mark.parametrize(("name", "falls_back"), [("dna", True), ("english-words", False)])
def test_kneser_ney_equals_the_entropy_of_its_full_table(name, falls_back):
    corpus = symcore.corpora.load(name).stretch(3000)
    table, places = np.zeros((corpus.types, corpus.types), int), reference.starts(corpus, 1)
    np.add.at(table, (corpus.signs[places], corpus.signs[places + 1]), 1)
    n = [np.sum(table == k) for k in range(5)]
    discounts = [k / 2 if falls_back else k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k] for k in (1, 2, 3)]
    notes = symcore.order(corpus, estimator="kneser-ney", permutations=1).notes
    assert any("Kneser-Ney discounts" in note for note in notes) == falls_back
    taken = np.array([0, *discounts])[np.minimum(table, 3)]
    smoothed = table - taken + np.outer(taken.sum(1), (table > 0).sum(0) / (table > 0).sum())
    expected = sum(row.sum() * math.log2(row.sum()) - row @ np.log2(row) for r in smoothed if len(row := r[r > 0]))
    assert observed(corpus, Entropy(1, "kneser-ney")) == pytest.approx(expected / table.sum(), abs=1e-11)


@pytest.mark.parametrize("estimator", [*FROM_COUNTS, "kneser-ney"])
def test_twins_with_the_observed_counts_give_exactly_the_observed_value(estimator):
    corpus, name = symcore.corpora.load("english-words").stretch(2000), f"entropy:estimator={estimator}"
    for boundaries in "none", "markers":
        result = symcore.measure(corpus, name, null="pairs", boundaries=boundaries, permutations=20, threads=2)
        assert set(result.null_distribution[:, 0]) == {result.results["observed"].item()}


def test_twins_do_not_depend_on_threads_or_ranges():
    corpus = symcore.corpora.load("english-letters").stretch(2000)
    job = Job.of(corpus, Settings(permutations=30, seed=3), Blocks("nsb"))
    [whole] = job.draw(0, 30, 1).rows
    assert np.array_equal(whole[11:], job.draw(11, 30, 3).rows[0])
    assert set(whole[:, 0]) == {observed(corpus, Blocks("nsb"))[0]}
    assert len(set(whole[:, 2])) == 30


@pytest.mark.parametrize(
    ("context", "lag", "estimator"),
    [(0, 1, "nsb"), (6, 1, "nsb"), (2, 2, "nsb"), (1, 0, "nsb"), (1, 2**63, "nsb"), (2, 1, "kneser-ney"), (1, 1, "x")],
)
def test_senseless_combinations_are_refused(context, lag, estimator):
    with pytest.raises(InputError):
        observed(Corpus.from_texts(["abcabcabc"]), Entropy(context, estimator, lag))
