from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.reference import frequency as reference
from symcore import InputError
from symcore.laws.rbt import core_spectrum, rbt


def test_reference_values():
    assert rbt([3, 2, 1], 3, exact=False) == pytest.approx([0.875, 1.375, 0.625, 0.125])
    assert rbt([3, 2, 1], 3) == pytest.approx([0.75, 1.55, 0.65, 0.05])


@pytest.mark.parametrize("exact", [True, False])
def test_no_tokens_and_all_tokens(exact):
    assert rbt([3, 1, 1], 0, exact=exact).tolist() == [3]
    assert rbt([3, 1, 1], 5, exact=exact).tolist() == [0, 2, 0, 1]


@given(st.lists(st.integers(1, 3), min_size=1, max_size=4), st.floats(0, 1))
def test_exact_equals_the_mean_of_all_samples(counts, share):
    text, size = np.repeat(range(len(counts)), counts).tolist(), round(share * sum(counts))
    samples = list(map(Counter, combinations(text, size)))
    mean = np.bincount([sample[sign] for sample in samples for sign in range(len(counts))]) / len(samples)
    assert rbt(counts, size) == pytest.approx(mean)


@pytest.mark.parametrize("size", [1, 129, 130, 700, 5000, 40_000])
def test_large_texts_agree_with_log_factorials(size):
    counts = 6000 // np.arange(1, 3000)
    expected, found = reference.rbt(counts, size), rbt(counts, size)
    assert found == pytest.approx(expected[: len(found)], rel=1e-8, abs=1e-15)
    assert found @ np.arange(len(found)) == pytest.approx(size, rel=1e-12)
    vocabulary = core_spectrum(*np.unique(counts, return_counts=True)).vocabulary(size)
    assert vocabulary == pytest.approx(found[1:].sum(), rel=1e-10)


def test_closed_forms():
    b, n, j, k = 0.01, 5, np.arange(2, 6000), np.arange(2, 100)
    steeper, d = np.log1p(n * np.expm1(b)), 1 - (1 - 1 / n) * np.exp(-b)
    assert steeper == pytest.approx(0.04902903, abs=1e-8)

    def thinned(counts, weights):
        scale = 10**6 / (counts @ weights)
        return rbt(counts, 10**6 // n, types=scale * weights, exact=False) / scale

    assert thinned(j - 1, np.exp(-b * (j - 1)) / (j - 1))[k - 1] == pytest.approx(np.exp(-steeper * (k - 1)) / (k - 1))
    found = thinned(j, np.exp(-b * j) / (j * (j - 1)))
    assert found[k] == pytest.approx(d * np.exp(-steeper * k) / (k * (k - 1)))
    assert found[1] == pytest.approx(-np.exp(-b) * np.log(d) / n)


@pytest.mark.parametrize(
    ("counts", "size", "types"),
    [([3], 4, None), ([3], -1, None), ([1.5], 1, None), ([3], 1, [-1]), ([3], 1, [1, 1]), ([10**12], 10**11, None)],
)
def test_refuses(counts, size, types):
    with pytest.raises(InputError):
        rbt(counts, size, types=types)
