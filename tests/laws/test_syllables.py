import pytest

from symcore import InputError
from symcore.text.syllables import count_syllables, english, english_by_spelling, german, hungarian


@pytest.mark.parametrize(
    ("counter", "words"),
    [
        (hungarian, {"s": 1, "Budapest": 3, "fiúé": 3, "gyönyörű": 3, "erdõ": 2}),
        (german, {"Quelle": 2, "Bäume": 2, "Feuer": 2, "Seele": 2, "Theater": 3, "Mayer": 2, "pst": 1}),
        (english_by_spelling, {"the": 1, "whale": 1, "table": 2, "tables": 2, "walked": 1, "wanted": 2, "horses": 2}),
        (english_by_spelling, {"makes": 1, "handled": 2, "called": 1, "belle": 1, "whale's": 1, "idea": 2}),
        (english, {"idea": 3, "Science": 2, "something": 2, "didn’t": 2, "café": 2, "hmm": 1, "blorpanate": 3}),
    ],
)
def test_counters(counter, words):
    assert {word: counter(word) for word in words} == words


def test_own_counts_come_first_in_any_spelling():
    assert count_syllables(["familie", "café", "haus"], "de", {"Familie": 4, "cafe\u0301": 7}) == [4, 7, 1]
    assert count_syllables(["в", "доме"], None, lambda word: len(word) // 2) == [0, 2]


def test_a_language_does_not_count_other_scripts():
    assert count_syllables(["λόγος", "word", "--"], "en", None) == [None, 1, None]


@pytest.mark.parametrize("syllables", [{"b": 1}, {"a": 1, "A": 2}, {"a": -1}, lambda word: 1.5, lambda word: None, [1]])
def test_refuses_bad_counts(syllables):
    with pytest.raises(InputError):
        count_syllables(["a"], None, syllables)
