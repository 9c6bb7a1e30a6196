import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symcore import InputError, parse
from symcore.text import tokenise

# Characters whose properties are the same in every recent Unicode version.
TRICKY = "aAbß İıΣσéÉe\u0301\u0323\u0307'’-.,7\n\t\xa0\u3000कि्ก้بَ한\u1112\u1161Å😀\ue000𐘀"
strings = st.text(TRICKY, max_size=150)


def nfc(text):
    return unicodedata.normalize("NFC", text)


def naive_words(text):
    kinds = "".join("'" if c in "'’" else unicodedata.category(c).replace("Co", "L")[0] for c in text)
    words = (text[slice(*match.span())] for match in re.finditer("L[LM]*('L[LM]*)*", kinds))
    return [nfc(nfc(word).replace("İ", "i").lower()).replace("’", "'") for word in words]


NAIVE = {
    "tokens": lambda line: unicodedata.normalize("NFC", line).split(),
    "characters": lambda line: list("".join(nfc(line).split())),
    "words": naive_words,
    "letters": lambda line: list("".join(naive_words(line)).replace("'", "")),
}


@pytest.mark.parametrize("signs", NAIVE)
@settings(max_examples=150)
@given(text=strings)
def test_agrees_with_a_naive_splitter_in_any_unicode_form(signs, text):
    expected = [found for line in text.split("\n") if (found := NAIVE[signs](line))]
    corpus = parse(text, signs=signs)
    assert list(corpus) == expected
    assert len(set(corpus.labels)) == corpus.types
    assert list(parse(unicodedata.normalize("NFD", text), signs=signs)) == expected


@given(text=strings)
def test_fold_follows_its_definition(text):
    bare = "".join(c for c in unicodedata.normalize("NFD", text.lower()) if unicodedata.category(c)[0] != "M")
    assert tokenise.fold(text) == re.sub("[^a-z.,]+", " ", bare.replace("ß", "ss")).strip()


@pytest.mark.parametrize("texts", ["line", "paragraph", "file"])
@given(text=st.text("ab \r\n\xa0", max_size=60))
def test_cutting_a_long_text_into_parts_changes_nothing(texts, text):
    whole = list(parse(text, texts=texts))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tokenise, "_PART", 2)
        assert list(parse(text, texts=texts)) == whole


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n", "\u2028", "\x85"])
def test_any_line_end_gives_the_same_paragraphs(end):
    assert list(parse(end.join(["a", "b", " ", "c"]), texts="paragraph")) == [["a", "b"], ["c"]]


def test_marks_keep_words_whole_and_letters_apart():
    assert list(parse("हिन्दी น้ำ كَتَبَ", signs="words")) == [["हिन्दी", "น้ำ", "كَتَبَ"]]
    assert list(parse("कि का", signs="letters")) == [["क", "ि", "क", "ा"]]


def test_invisible_characters_make_no_new_sign():
    assert list(parse("sea\xadside seaside ❤\ufe0f", signs="words")) == [["seaside", "seaside"]]
    assert list(parse("a\u200b \ufeffa a\x1a")) == [["a", "a", "a"]]


@pytest.mark.parametrize(
    ("text", "separator", "signs"),
    [
        ("KU-RO PA-I--TO-", "-", ["KU", "RO", "PA", "I", "TO"]),
        ("long call, trill ,", ",", ["long call", "trill"]),
        ("long call, trill", ", ", ["long call", "trill"]),
        ("a::b:c", "::", ["a", "b:c"]),
    ],
)
def test_separators(text, separator, signs):
    assert list(parse(text, separator=separator)) == [signs]


def test_parse_each_counts_the_empty_strings():
    corpus, lengths = tokenise.parse_each(["a\nb", "", "12", "B"], signs="words")
    assert (list(corpus), lengths.tolist()) == ([["a", "b"], ["b"]], [2, 0, 0, 1])


@pytest.mark.parametrize(
    ("text", "options"),
    [("\ud800", {}), (b"a", {}), ("a", {"signs": "x"}), ("a", {"texts": "part"}), ("a", {"separator": ""})],
)
def test_mistakes_are_input_errors(text, options):
    with pytest.raises(InputError):
        parse(text, **options)
