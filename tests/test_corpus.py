import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from symcore import Corpus, InputError


@given(st.lists(st.lists(st.integers() | st.tuples(st.booleans()) | st.text("ab", max_size=2))))
def test_texts_come_back_without_the_empty_ones(texts):
    corpus = pickle.loads(pickle.dumps(Corpus.from_texts(texts, name="mine")))
    assert list(corpus) == [text for text in texts if text]
    assert list(corpus.labels) == list(dict.fromkeys(sign for text in texts for sign in text))
    assert corpus.name == "mine"


@pytest.mark.parametrize(
    "texts",
    [
        ["121", "231"],
        np.array([[-7, 9, -7], [9, 2**40, -7]]),
        np.array([[1, 2, 1], [2, 3, 1]], np.uint8),
        [np.array(["a", "b", "a"]), np.array(["b", "c", "a"])],
        pl.Series([["a", "b", "a"], None, ["b", "c", "a"]]),
        pl.Series(["aba", "", "bca"]),
        (iter(text) for text in ("aba", "bca")),
        ["e\u0301b\u00e9", ["b", "c", "e\u0301"]],
    ],
)
def test_every_kind_of_input_gives_the_same_numbers(texts):
    corpus = Corpus.from_texts(texts)
    assert (corpus.signs.tolist(), corpus.offsets.tolist()) == ([0, 1, 0, 1, 2, 0], [0, 3, 6])


def test_the_bare_constructor_points_to_the_others():
    with pytest.raises(InputError, match="from_texts"):
        Corpus([["a", "b"], ["c"]])


@pytest.mark.parametrize(
    ("texts", "reason"),
    [
        ("abc", "list of texts"),
        (np.arange(5), "single text"),
        ([[["a"]]], "hashable"),
        ([["a", None]], "not a sign"),
        (np.array([[1.0, np.nan]]), "not a sign"),
        ([["a", pd.NA]], "not a sign"),
        (np.ma.masked_equal([[1, 2, 1]], 2), "not a sign"),
        ({"seal": ["a", "b"]}, "values"),
        ([{"a", "b"}], "not a set"),
        (5, "list of texts"),
        (pl.DataFrame({"a": ["x y"]}), "symcore.read"),
        (["fish jar man", "jar man"], "symcore.parse"),
    ],
)
def test_what_is_no_list_of_texts_is_refused(texts, reason):
    with pytest.raises(InputError, match=reason):
        Corpus.from_texts(texts)


@pytest.mark.parametrize(
    ("numbers", "lengths", "labels"),
    [([-1], [1], None), ([0.5], [1], None), ([0, 1], [3], None), ([2], [1], "ab"), ([0, 1], [2], "aa")],
)
def test_numbers_that_do_not_fit_are_refused(numbers, lengths, labels):
    with pytest.raises(InputError):
        Corpus.from_numbers(numbers, lengths, labels)


def test_a_corpus_cannot_be_changed():
    numbers = np.array([0, 1, 0], np.uint32)
    corpus = Corpus.from_numbers(numbers, [3])
    numbers[0] = 1
    assert corpus.signs.tolist() == [0, 1, 0]
    with pytest.raises(ValueError, match="WRITEABLE"):
        corpus.signs.flags.writeable = True


def test_a_stretch_cuts_texts_and_forgets_unused_signs():
    stretch = Corpus.from_texts(["abc", "de", "fgh"]).stretch(4, 2)
    assert (list(stretch), stretch.types) == ([["c"], ["d", "e"], ["f"]], 4)


def test_a_corpus_is_indexed_and_added_like_a_list():
    corpus = Corpus.from_texts(["abc", "de", "fa"])
    assert (len(corpus), corpus[-1]) == (3, ["f", "a"])
    for which in slice(None, None, 2), [0, 2], (0, 2), [True, False, True], pl.Series([True, False, True]):
        assert list(corpus[which]) == [list("abc"), list("fa")]
        assert corpus[which].metadata["id"].to_list() == ["1", "3"]
    assert len(corpus[[]]) == corpus[[]].metadata.height == 0
    assert (corpus[2:] + corpus[:2]).metadata["id"].to_list() == ["3", "1", "2"]
    assert (corpus + corpus).metadata["id"].to_list() == list("123456")
