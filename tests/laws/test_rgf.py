import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.reference.frequency import rgf_conditions
from symcore import InputError
from symcore.laws.rgf import rgf, solve


@pytest.mark.parametrize(
    ("figures", "gamma", "b", "a"),
    [
        ((100, 50, 10), 1.051626, 0.318299, 0.788390),
        ((1000, 26, 120), -0.987561, 0.0516889, 0.00278717),
        ((1000, 800, 100), 3.814027, -0.0126731, 0.898957),
        ((209994, 18855, 14086), 1.835927, 9.43546e-5, 0.546921),
        ((212324, 17089, 14175), 1.810196, 1.000611e-4, 0.536427),
        ((51685, 14675, 4375), 2.164106, 4.91613e-5, 0.660591),
    ],
)
def test_reference_values(figures, gamma, b, a):
    fit = rgf(*figures)
    assert fit.gamma == pytest.approx(gamma, abs=1e-6)
    assert (fit.b, fit.a) == pytest.approx((b, a), rel=4e-6)
    assert fit.status == ("sound" if b > 0 else "out of range")


def test_hapaxes_of_moby_dick():
    fit = rgf(212324, 17089, 14175)
    assert round(fit.hapaxes) == round(fit.spectrum([1])[0]) == 9166


@given(st.integers(6, 20_000), st.floats(0, 1), st.floats(0, 1))
def test_a_solution_meets_the_conditions_term_by_term(tokens, log_types, log_largest):
    types, k_max = round(tokens**log_types), round(tokens**log_largest)
    fit = solve(tokens, types, k_max)
    if fit.gamma is None:
        assert (fit.b, fit.a) == (None, None)
        assert fit.reason
    else:
        assert rgf_conditions(fit.gamma, fit.b, tokens, types) == pytest.approx((fit.a, tokens / types, k_max), 1e-7)


@pytest.mark.parametrize(("gamma", "b"), [(1.5, 1e-3), (1.9, 2e-4), (0.5, 0.01)])
def test_recovers_a_known_law(gamma, b):
    types = 20_000
    _, mean, largest = rgf_conditions(gamma, b, 50_000, types)
    fit = rgf(round(types * mean), types, round(largest))
    assert (fit.gamma, fit.b) == pytest.approx((gamma, b), rel=5e-3)


def test_recovers_the_law_of_simulated_counts():
    k = np.arange(1, 20_000)
    weights = np.exp(-1e-3 * k) / k**1.6
    counts = np.random.default_rng(0).choice(k, 200_000, p=weights / weights.sum())
    fit = rgf(counts.sum(), len(counts), counts.max())
    # The largest count is one Gumbel draw, with an sd of a sixth of its mean, and b follows it.
    assert fit.gamma == pytest.approx(1.6, abs=0.1)
    assert 0.4e-3 < fit.b < 2e-3


@pytest.mark.parametrize("tokens", [10**8, 10**13])
def test_huge_corpora_keep_their_mean(tokens):
    fit = rgf(tokens, 10**6, tokens // 17)
    # Far from k = 1 the sums are integrals.
    head, tail = np.arange(1, 10_001), np.geomspace(10_000.5, tokens, 200_001)
    density = fit.types * fit.a * np.exp(-fit.b * tail) / tail**fit.gamma
    assert fit.spectrum(head) @ head + np.trapezoid(density * tail**2, np.log(tail)) == pytest.approx(tokens, 1e-6)
    assert fit.at_least([10_001])[0] == pytest.approx(np.trapezoid(density * tail, np.log(tail)), 1e-6)


def test_spectrum_is_zero_outside_the_support():
    fit = rgf(1000, 800, 100)
    assert fit.spectrum([0, 1001]).tolist() == [0, 0]
    assert math.fsum(fit.spectrum(range(1, 1001))) == pytest.approx(800)


def test_an_unbracketed_root_is_no_solution():
    fit = rgf(1000, 100, 11)
    assert (fit.status, fit.gamma, fit.b, fit.a, fit.spectrum([1])) == ("failed", None, None, None, None)


@pytest.mark.parametrize(
    "figures",
    [(10, 1, 10), (10, 10, 1), (100, 10, 10), (100, 10, 91), (10, 20, 3), (0, 0, 0), (10**14, 9, 9), (9.5, 3, 4)],
)
def test_refuses_figures_that_fix_no_law(figures):
    with pytest.raises(InputError):
        rgf(*figures)
