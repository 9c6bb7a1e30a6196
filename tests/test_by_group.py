"""`by` gives each group of texts the result that it has on its own."""

import csv
import pickle
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import symcore
from symcore import Corpus, InputError, progress
from symcore.by_group import split
from symcore.metadata import Input
from symcore.provenance import Provenance
from symcore.readers.documents import Documents

SITES = ["Ur", "=$x^$", None] * 20


@pytest.fixture
def corpus():
    texts = np.random.default_rng(0).choice(list("abcdefgh"), (60, 9)).tolist()
    columns = {"site": [*SITES, "Tiny"], "name": ["x"] * 30 + ["y"] * 31}
    return replace(Corpus.from_texts([*texts, "a"], name="seals"), provenance=Provenance.of(Input(columns, 61)))


@pytest.fixture
def command(cli, corpus, monkeypatch):
    """Run a command on the corpus, by site."""

    def run(name, *options):
        return cli(name, "seals.txt", "--by", "site", "--permutations", 5, *options)

    def read(*_, **__):
        return corpus

    read.__wrapped__, read.__doc__ = symcore.read, symcore.read.__doc__
    monkeypatch.setattr(symcore, "read", read)
    return run


@pytest.mark.parametrize("rng", [7, None, np.random.default_rng(1)])
def test_each_group_equals_a_run_on_its_texts(corpus, rng):
    result = symcore.order(corpus=corpus, by="SITE", permutations=20, rng=rng)
    assert (result.by, list(result)) == (("site",), SITES[:3])
    for start, site in enumerate(SITES[:3]):
        alone = replace(corpus[start:60:3], name=result[site].name)
        assert result[site].to_dict() == symcore.order(alone, permutations=20, rng=result.seed).to_dict()
    assert result[None].name == "seals (no site)"
    assert "site Tiny is left out" in result.notes[0]
    assert "not corrected for the 3 groups" in result.notes[1]
    assert pickle.loads(pickle.dumps(result)).to_dict() == result.to_dict()


def test_several_columns_and_none(corpus):
    assert symcore.order(corpus, by=["site", "name"], permutations=1)["Ur", "y"].texts == 10
    assert symcore.order(corpus, by=[], permutations=1).texts == 61


def test_refusals(corpus):
    for data, options, reason in [
        (corpus, {"by": "site", "permutations": 0}, "permutations must be"),
        (corpus, {"by": "bird"}, "no column 'bird'"),
        (corpus, {"by": 3}, "by= takes the name"),
        (corpus[:0], {"by": "site"}, "needs texts"),
        ("abab", {"by": "site"}, "by= needs texts with metadata"),
    ]:
        with pytest.raises(InputError, match=reason):
            symcore.order(data, **options)


def test_progress_runs_once_over_all_groups(corpus):
    shares = []
    with progress.listening(shares.append):
        symcore.order(corpus, by="site", permutations=5)
    assert (shares, shares[-1]) == (sorted(shares), 1)


def test_split_keeps_what_is_known_of_the_texts(corpus):
    frame = pl.DataFrame({"signs": ["a b ? c"] * 30 + ["b ? c a"] * 16, "name": ["x"] * 15 + ["y"] * 31})
    broken = symcore.read(frame, column="signs", gap="?", name="seals")
    broken = replace(broken, durations=np.arange(broken.tokens, dtype=float))
    first, second = split(broken, "name")
    assert (first.name, second.name, list(second)) == ("seals (name x)", "seals (name y)", list(broken[30:]))
    assert second.metadata.equals(broken[30:].metadata)
    assert second.gap_before.tolist() == broken[30:].gap_before.tolist()
    assert second.durations.tolist() == broken[30:].durations.tolist()
    assert second.wholes[0] == second.wholes[1] != second.wholes[2]
    assert split(corpus, None) == [corpus]


def test_documents_are_grouped_too():
    documents = Documents({"a": "abab abba " * 9, "b": "cdcd dccd " * 9, "c": "abab baab " * 9, "d": "cdcd ddcc " * 9})
    documents.facts = {name: {"folder": folder} for name, folder in zip(documents, "pqpq", strict=True)}
    assert list(symcore.similarity(documents, by="folder", n=2)["q"].names) == ["b", "d"]
    walks = symcore.walk(documents, by="folder", lags=iter([2, 4, 8]), permutations=2, name="mine")
    assert [walk.name for walk in walks.values()] == ["mine (folder p)", "mine (folder q)"]


def test_json_has_each_groups_own_keys(command, corpus):
    found = command("order", "--format", "json").json
    assert (found["by"], [each["group"] for each in found["groups"]]) == (["site"], [{"site": s} for s in SITES[:3]])
    assert list(found["groups"][0]) == ["group", *symcore.order(corpus, permutations=1).to_dict()]


def test_a_summary_leads_if_each_group_has_one_row(command):
    assert command("order").out.startswith("By site\n")
    assert command("pairs").out.startswith("== site Ur ==\n")


def test_csv_stacks_the_tables(command):
    run = command("order", "--by", "name", "--format", "csv")
    header, *rows = csv.reader(run.out.splitlines())
    assert header[:3] == ["site", "group_name", "name"]
    assert [row[:2] for row in rows[:4]] == [["Ur", "x"], ["'=$x^$", "x"], ["", "x"], ["Ur", "y"]]
    assert "not corrected" in run.err
    assert command("frequency", "--format", "csv", "--table", "ranks").out.startswith("site,rank")


@pytest.mark.parametrize("name", ["order", "pairs"])
def test_the_plot_has_a_part_for_each_group(command, tmp_path, name):
    assert command(name, "--plot", tmp_path / "plot.svg").status == 0
    assert all(f">{title}<" in (tmp_path / "plot.svg").read_text() for title in ("site Ur", "site =$x^$", "no site"))


def test_many_groups_are_not_all_drawn(corpus):
    figure = symcore.order(corpus[:13], by="id", permutations=2).plot()
    assert (len(figure.subfigs), figure.get_supxlabel()) == (12, "These are the first 12 of 13 groups.")


def test_a_report_is_refused(command, tmp_path):
    assert "does not go with --by" in command("order", "--report", tmp_path / "page.html").error
