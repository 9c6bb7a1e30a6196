import pytest

import symcore
from symcore import InputError


def test_a_map_merges_variants_and_the_origin_says_how_many(cli, file):
    table = file("seals/list.csv", "From;To;note\n1a;1;x\n1b;1;\n1b;1;\n007;7;\n9;9;\n")
    folder = file("seals/a.txt", "1a 1 1b 07\n1a 7\n").parent
    corpus = symcore.read(folder, map=table)
    assert list(corpus) == [["1", "1", "1", "07"], ["1", "7"]]
    assert "list.csv changed 3 of the signs, in 2 of its 3 types" in corpus.origin
    assert "6 signs, 3 types" in cli("pairs", folder, "--map", table, "--permutations", 19).err


def test_a_map_follows_splitting_and_precedes_drops_and_gaps(texts):
    merged = texts("a.txt", "a-A-x1-b-y-a", separator="-", map={"A": "a", "x1": "?", "y": "z"}, gap="?", drop="z")
    assert merged == [["a", "a"], ["b", "a"]]
    assert texts("a.txt", "Colour color", signs="words", map={"Colour": "Color"}) == [["color", "color"]]
    assert texts("a.fa", ">a\nACNGT\n", map={"a": "r", "g": "r"}) == [["R", "C"], ["R", "T"]]
    assert texts("a.txt", "1 2", map={1: 2}) == [["2", "2"]]


def test_each_sign_is_mapped_once(file):
    corpus = symcore.read(file("a.txt", "a b c"), map={"a": "b", "b": "c", "c": "a"})
    assert list(corpus) == [["b", "c", "a"]]
    assert "following no chain" in corpus.origin


def test_an_empty_target_is_a_gap_or_nothing_as_the_user_says(file, texts):
    table = file("map.csv", "from,to\nx,\n")
    assert texts("a.txt", "a x b", map=table, gap="") == [["a"], ["b"]]
    assert texts("a.txt", "a x b", map=table, drop="") == [["a", "b"]]


def test_durations_and_metadata_survive_a_map(file):
    corpus = symcore.read(file("a.txt", "0.0\t0.5\ta\n1.0\t2.0\tb\n"), map={"b": "a"})
    assert (corpus.labels, corpus.durations.tolist(), corpus.metadata["file"][0]) == (("a",), [0.5, 1], "a.txt")


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("from,to\na,b\na,c\n", {}, "both 'b' and 'c'"),
        ("from,to\na,\n", {}, 'gap=""'),
        ("from,to\na,b\n,c\n", {}, "fill in its 'from'"),
        ("a,b\nc,d\n", {}, "'from' and 'to'"),
        ("from,to\na,b\n", {"gap": "a"}, "before it can be"),
        ("from,to\nA,x\na,y\n", {"signs": "letters"}, "two targets"),
        ("from,to\né,e\n".encode("cp1252"), {}, "save the map"),
    ],
)
def test_unclear_maps_are_refused(file, content, options, cause):
    with pytest.raises(InputError, match=cause):
        symcore.read(file("a.txt", "a b"), map=file("map.csv", content), **options)
