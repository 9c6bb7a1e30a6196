from pathlib import Path

import pytest

import symcore

SAMPLE = Path(__file__).parents[1] / "data" / "formats" / "talk.eaf"
TALK = SAMPLE.read_text("utf-8")


def test_a_tier_in_time_order_with_durations():
    corpus = symcore.read(SAMPLE, tier="speech")
    assert list(corpus) == [["The bird sang.", "Did it?", "It flew."]] == list(symcore.read(SAMPLE, tier="1"))
    assert corpus.durations.tolist() == [1.5, 1, 1]
    assert symcore.read(SAMPLE, tier="speech", max_pause=1).lengths.tolist() == [2, 1]


def test_utterances_split_into_words_but_codes_do_not():
    assert list(symcore.read(SAMPLE, tier="speech", signs="words"))[1:] == [["did", "it"], ["it", "flew"]]
    assert symcore.read(SAMPLE, tier="speech", separator=" ")[1] == ["Did", "it?"]
    assert symcore.read(SAMPLE, tier="speech", signs="letters")[1] == list("didit")
    assert list(symcore.read(SAMPLE, tier="hands@Bo", signs="words")) == [["G3", "G1"]]


def test_parts_without_times_keep_their_order_and_have_no_durations():
    timed, words = symcore.read(SAMPLE, tier="timed", max_pause=0), symcore.read(SAMPLE, tier="words")
    assert list(timed) == [["the", "bird", "sang"]]
    assert list(words) == [["the", "bird", "sang"], ["it", "flew"]]
    assert timed.durations is words.durations is None
    assert not words.gap_after.any()


def test_what_a_tier_leaves_out_is_a_gap():
    tags = symcore.read(SAMPLE, tier="tags")
    assert (list(tags), tags.gap_after.tolist()) == ([["DET"], ["VERB"], ["PRON", "VERB"]], [True, False, False])
    joined = symcore.read(SAMPLE, tier="words", texts="file")
    assert (joined.lengths.tolist(), joined.gap_before.tolist()) == ([3, 2], [False, True])


def test_an_included_tier_need_not_fill_its_parent(texts):
    content = TALK.replace("Time_Subdivision", "Included_In")
    content = content.replace(
        '"a6" TIME_SLOT_REF1="ts3" TIME_SLOT_REF2="ts4"', '"a6" TIME_SLOT_REF1="ts8" TIME_SLOT_REF2="ts9"'
    )
    assert texts("a.eaf", content, tier="timed") == [["the", "bird"], ["sang"]]
    assert texts("a.eaf", content, tier="timed", texts="file") == [["the", "bird", "sang"]]


def test_tiers_of_one_type_stay_apart():
    corpus = symcore.read(SAMPLE, tier="gesture")
    assert list(corpus) == [["G1", "G2"], ["G1"], ["G3", "G1"]]
    assert corpus.metadata["participant"].to_list() == ["Ann", "Ann", "Bo"]
    backwards = symcore.read(SAMPLE, tier="gesture", where="participant=Ann", reverse=True)
    assert backwards.durations == pytest.approx([1, 0.2, 0.5])
    assert symcore.read(SAMPLE, tier="gesture", drop="")[0] == ["G1", "G2", "G1"]


@pytest.mark.parametrize("name", ["export.xml", "download"])
def test_known_by_content(texts, name):
    assert texts(name, TALK, tier="hands@Bo") == [["G3", "G1"]]


@pytest.mark.parametrize(
    ("old", "new", "tier", "cause"),
    [
        ("", "", None, "say with tier= which to read: 'speech'"),
        ("", "", "feet", "there is no tier 'feet'"),
        ("</ANNOTATION_DOCUMENT>", "", "speech", "not whole XML"),
        ('PREVIOUS_ANNOTATION="a7"', 'PREVIOUS_ANNOTATION="a9"', "words", "no single order"),
        ('ANNOTATION_REF="a7"', 'ANNOTATION_REF="a70"', "tags", "its parent lacks"),
        ('PARENT_REF="words"', 'PARENT_REF="tags"', "tags", "circle"),
        ('"ts1" TIME_VALUE="0"', '"ts1"', "speech", "cannot be placed"),
        ('TIME_VALUE="7000"', 'TIME_VALUE="70"', "speech", "ends before"),
        ('TIME_VALUE="7000"', 'TIME_VALUE="7 s"', "speech", "not a time"),
    ],
)
def test_refusals(refusal, old, new, tier, cause):
    assert cause in refusal("a.eaf", TALK.replace(old, new), tier=tier)


def test_speakers_are_never_joined(refusal):
    assert "not neighbours" in refusal("a.eaf", TALK, tier="gesture", texts="file")


def test_every_tier_agrees_with_pympi(reference):
    path = reference / "formats" / "elan" / "sample_3.0.eaf"
    peer = pytest.importorskip("pympi").Elan.Eaf(str(path))
    for tier, (aligned, referring, *_) in peer.tiers.items():
        corpus = symcore.read(path, tier=tier)
        labels = [row[2] for row in aligned.values()] + [row[1] for row in referring.values()]
        assert [sign for text in corpus for sign in text] == [label.strip() for label in labels if label.strip()]
        if tier in ("text", "gestures", "gest_included"):
            spans = peer.get_annotation_data_for_tier(tier)
            assert corpus.durations == pytest.approx([(end - start) / 1000 for start, end, _ in spans])
