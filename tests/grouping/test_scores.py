import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from symcore.errors import InputError
from symcore.grouping.scores import corrected_rand, f_measure

PAIRS = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=1, max_size=30)


def test_worked_examples():
    assert corrected_rand("000111", "001122") == 8 / 33
    assert f_measure("000111", "001111") == pytest.approx(29 / 35)


@pytest.mark.parametrize("labels", ["a", "aaaa", "abcd"])
def test_rand_is_one_where_its_denominator_vanishes(labels):
    assert corrected_rand(labels, labels) == 1


@given(PAIRS)
def test_rand_agrees_with_scikit_learn(pairs):
    classes, labels = zip(*pairs, strict=True)
    assert corrected_rand(classes, labels) == pytest.approx(adjusted_rand_score(classes, labels))


def test_rand_on_200_000_labels():
    # Halves against the quarters inside them: with m = n/4, the index is 4(m-1)/(8m-5).
    quarters = np.arange(200_000) // 50_000
    assert corrected_rand(quarters // 2, quarters) == pytest.approx(4 * 49_999 / 399_995, rel=1e-14)


@given(PAIRS)
def test_f_measure_agrees_with_its_definition_on_sets(pairs):
    classes, clusters = (
        [{row for row, label in enumerate(side) if label == value} for value in set(side)]
        for side in zip(*pairs, strict=True)
    )
    total = sum(len(c) * max(2 * len(c & k) / (len(c) + len(k)) for k in clusters) for c in classes)
    assert f_measure(*zip(*pairs, strict=True)) == pytest.approx(total / len(pairs))


def test_unequal_lengths_are_refused():
    with pytest.raises(InputError, match="2 classes cannot be compared with 3 labels"):
        corrected_rand("ab", "abc")
