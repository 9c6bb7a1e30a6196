from functools import partial

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.reference import segments as reference
from symcore import InputError, _core
from symcore.laws.distributions import hyper_pascal, hyper_poisson, zipf_mandelbrot
from symcore.laws.fitting import chi_square
from symcore.laws.type_token import type_token

KASPERL_L = [246, 940, 824, 611, 356, 202, 118, 64, 34, 30, 9, 5, 2, 4, 1]
KASPERL_F = [1832, 2576, 1173, 336, 61, 7, 2, 2, 0, 1]


def probabilities(a, m, q, classes):
    return np.exp(_core.segments.length_log_probabilities([np.log(a / m), m / (1 + m), q], classes))


def test_reference_probabilities():
    assert probabilities(2 * 0.5, 3, 0.5, 3) == pytest.approx([0.647175, 0.215725, 0.080897], abs=1e-6)
    assert probabilities(1.5, 2, 0, 3) == pytest.approx([0.430825, 0.323119, 0.161560], abs=1e-6)


@given(st.floats(0.05, 300), st.floats(0.05, 300), st.floats(0.01, 0.9))
def test_the_normaliser_is_the_hypergeometric_function(k, m, q):
    for a, last, function in ((k * q, q, mpmath.hyp2f1(k, 1, m, q)), (k, 0, mpmath.hyp1f1(1, m, k))):
        found = _core.segments.length_log_probabilities([np.log(a / m), m / (1 + m), last], 1)[0]
        assert found == pytest.approx(-float(mpmath.log(function)), rel=1e-9)


def test_published_chi_square():
    found = chi_square([1027, 863, 87, 22, 0, 1], [1027, 855.51, 98.97, 15.27, 2.65, 0.61], parameters=2)
    assert (found.df, round(found.chi_square, 4), round(found.discrepancy, 4)) == (2, 6.0462, 0.0030)


def test_pooling():
    # The classes become 0.5 + 6, 3 + 3: the leftmost remainder joins its neighbour.
    found = chi_square([1, 4, 4, 3], [0.5, 6, 3, 3], parameters=1, min_expected=5)
    assert (found.chi_square, found.df, found.p_value) == (pytest.approx(1.5**2 / 6.5 + 1 / 6), 0, None)


def test_reference_fits():
    fit = hyper_pascal(KASPERL_L)
    assert (fit.k, fit.m, fit.q, fit.chi_square) == pytest.approx((1.0888, 0.13626, 0.48037, 13.525), rel=1e-3)
    assert (round(fit.log_likelihood, 3), fit.df, round(fit.p_value, 3)) == (-6582.956, 11, 0.260)
    assert fit.expected.sum() == pytest.approx(3446)
    fit = hyper_poisson(KASPERL_F)
    assert (fit.a, fit.b) == pytest.approx((0.69293, 0.49620), rel=1e-3)
    assert round(fit.discrepancy, 5) == 0.00178


def assert_recovers(found, true, log_law, size):
    """Within five standard errors, from the law's Fisher information."""
    true = np.array(true, float)
    scores = np.array([(log_law(*true + step) - log_law(*true - step)) / 2e-6 for step in 1e-6 * np.eye(len(true))])
    errors = np.sqrt(np.diag(np.linalg.inv(size * (scores * np.exp(log_law(*true))) @ scores.T)))
    assert np.all(5 * errors < 0.2 * np.abs(true)), "the sample is too small to test anything"
    assert np.all(np.abs(found - true) < 5 * errors)


def sample(log_law, true, size):
    return np.random.default_rng(0).multinomial(size, np.exp(log_law(*true)))


@pytest.mark.parametrize("true", [(1.1, 0.14, 0.48), (2, 3, 0.5), (8, 2, 0.3), (0.5, 0.1, 0.85)])
def test_hyper_pascal_recovers_its_parameters(true):
    def law(k, m, q):
        return reference.length_law(k * q, m, q)

    fit = hyper_pascal(sample(law, true, 10**9))
    assert_recovers((fit.k, fit.m, fit.q), true, law, 10**9)


@pytest.mark.parametrize("true", [(0.7, 0.5), (1.5, 2), (12, 3)])
def test_hyper_poisson_recovers_its_parameters(true):
    def law(a, b):
        return reference.length_law(a, b, 0)

    fit = hyper_poisson(sample(law, true, 10**6))
    assert_recovers((fit.a, fit.b), true, law, 10**6)


@pytest.mark.parametrize("true", [(1.9, 5.4), (1.0, -0.5), (3, 40)])
def test_zipf_mandelbrot_recovers_its_parameters(true):
    def law(a, b):
        weights = (b + np.arange(1.0, 101)) ** -a
        return np.log(weights / weights.sum())

    fit = zipf_mandelbrot(sample(law, true, 10**7))
    assert_recovers((fit.a, fit.b), true, law, 10**7)
    assert fit.a_low < true[0] < fit.a_high < 1.05 * fit.a_low
    fit = zipf_mandelbrot(sample(law, true, 10**7), published=True)
    assert_recovers((fit.a, fit.b), true, law, 10**7)
    assert (fit.df, fit.p_value) == (100 - 1 - 3, None)


@pytest.mark.parametrize(("size", "sd", "published"), [(500, 0.11, 0.6), (5000, 0.04, 0.85)])
def test_the_exponent_does_not_move_with_the_sample(size, sd, published):
    weights = 1 / (2.7 + np.arange(1, 10_001))
    samples = np.random.default_rng(0).multinomial(size, weights / weights.sum(), 20)
    fits = list(map(zipf_mandelbrot, samples))
    assert np.mean([fit.a for fit in fits]) == pytest.approx(1, abs=3 * sd / 20**0.5)
    assert sum(fit.a_low < 1 < fit.a_high for fit in fits) >= 17
    assert {fit.discrepancy for fit in fits} == {None}
    assert zipf_mandelbrot(samples[0], published=True).a < published


def test_only_a_large_sample_has_a_discrepancy():
    counts = [18, 26, 12, 3, 1]
    assert hyper_poisson(counts).discrepancy is None
    published = hyper_poisson(counts, published=True)
    assert published.discrepancy == published.chi_square / 60


@pytest.mark.parametrize("shortest", [1, 2])
@pytest.mark.parametrize("seed", range(5))
def test_small_samples_reach_the_likelihood_of_a_plain_search(seed, shortest):
    counts = np.bincount(np.random.default_rng(seed).negative_binomial(3, 0.55, 80) + shortest - 1)
    assert hyper_pascal(counts).log_likelihood > reference.length_log_likelihood(counts, pascal=True) - 1e-4
    assert hyper_poisson(counts).log_likelihood > reference.length_log_likelihood(counts, pascal=False) - 1e-4
    ranks = counts[counts > 0]
    assert (
        zipf_mandelbrot(ranks, published=True).log_likelihood > reference.zipf_mandelbrot_log_likelihood(ranks) - 1e-3
    )


@pytest.mark.parametrize("seed", range(10))
def test_long_segments_converge(seed):
    counts = np.bincount(np.random.default_rng(seed).negative_binomial(5, 0.1, 3000))
    assert (hyper_pascal(counts).status, hyper_poisson(counts).status) in {("sound", "sound"), ("boundary", "sound")}


@pytest.mark.parametrize(
    ("law", "counts", "limit"),
    [
        (hyper_pascal, [10, 40, 60, 40, 10], "hyper-Poisson"),
        (hyper_pascal, [10, 200, 60, 30, 20, 14, 10, 7, 5, 4, 3], "m reaches 0"),
        (hyper_poisson, [500, 100, 50, 30, 20, 14, 10, 7, 5, 4, 3], "geometric"),
        (hyper_pascal, [0, 50, 40, 15, 4, 2, 1], "m reaches 0"),
        (hyper_poisson, [0, 50, 40, 15, 4], "b reaches 0"),
        (partial(zipf_mandelbrot, published=True), [50, 45, 38, 28, 15, 3], "without bound"),
        (zipf_mandelbrot, [4000, 2000, 1000, 500, 250, 125, 62, 31, 16, 8, 4, 2, 1], "without bound"),
        (partial(zipf_mandelbrot, published=True), [500] + [1] * 200, "b reaches −1"),
    ],
)
def test_a_boundary_fit_has_a_goodness_but_no_parameters(law, counts, limit):
    fit = law(counts)
    assert fit.status == "boundary"
    assert limit in fit.reason
    assert [getattr(fit, name, None) for name in "abkmq"] == [None] * 5
    assert fit.chi_square >= 0


@pytest.mark.parametrize("law", [hyper_pascal, hyper_poisson, zipf_mandelbrot])
@pytest.mark.parametrize("counts", [[], [0, 0], [5, 4, 3, 2, 1], [100, 50]])
def test_too_little_data_gives_no_figures(law, counts):
    fit = law(counts)
    assert (fit.status, fit.chi_square, fit.log_likelihood, fit.expected) == ("too little data", None, None, None)


@given(st.lists(st.integers(0, 30) | st.integers(0, 10**6), max_size=12))
def test_any_counts_give_finite_figures_or_a_reason(counts):
    for fit in (hyper_pascal(counts), hyper_poisson(counts), zipf_mandelbrot(counts)):
        assert (fit.status == "sound") == (fit.reason is None)
        assert all(np.isfinite(value) for value in vars(fit).values() if isinstance(value, float))


@pytest.mark.parametrize("counts", [[1, -1], [1.5], [[1, 2]], [[1], [1, 2]], ["a"], [np.nan], [np.inf], [10**30]])
def test_refuses_what_is_not_counts(counts):
    with pytest.raises(InputError):
        hyper_pascal(counts)


@pytest.mark.parametrize(("model", "a", "c"), [("anchored", np.exp(2e-4), -2e-4), ("free", 3, -1e-4), ("herdan", 1, 0)])
def test_type_token_recovers_its_parameters(model, a, c):
    x = np.arange(1.0, 3001)
    curve = a * x**0.7 * np.exp(c * x)
    exact = type_token(curve, model=model)
    assert (exact.a, exact.b, exact.c, exact.r2) == pytest.approx((a, 0.7, c, 1))
    assert exact.predict(x) == pytest.approx(curve)
    noisy = type_token(curve + np.random.default_rng(0).uniform(-0.9, 0.9, len(x)), model=model)
    assert (noisy.a, noisy.b, noisy.c) == pytest.approx((a, 0.7, c), rel=0.01)


@pytest.mark.parametrize("size", [30, 500, 20_000])
@pytest.mark.parametrize(("model", "parameters"), [("herdan", 1), ("anchored", 2), ("free", 3)])
def test_type_token_agrees_with_curve_fit(size, model, parameters):
    firsts = np.unique(np.random.default_rng(size).zipf(1.6, size), return_index=True)[1]
    curve = np.cumsum(np.bincount(firsts, minlength=size), dtype=float)
    fit = type_token(curve, model=model)
    found = [fit.b, fit.c * size, np.log(fit.a) + fit.c][:parameters]
    assert found == pytest.approx(reference.type_token(curve, parameters), abs=1e-4)


def test_type_token_flags():
    straight = type_token(np.arange(1, 100))
    assert (straight.status, straight.b, straight.c) == ("out of range", pytest.approx(1), 0)
    for curve in ([1] * 50, [1, 2, 3], []):
        assert (type_token(curve).status, type_token(curve).r2) == ("too little data", None)
