import csv
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import linalg, stats

import symcore
from symcore import Corpus, InputError
from symcore.panels import scoring


@pytest.fixture(scope="module")
def result():
    return symcore.panel(permutations=4000, added=False, sample="first")


def test_the_systems_match_independent_values(result, assert_figures):
    with (Path(__file__).parents[1] / "data" / "panel-7000.csv").open() as file:
        expected = list(csv.DictReader(file))
    assert result.systems["name"].to_list() == [row["name"] for row in expected]
    for found, row in zip(result.systems.to_dicts(), expected, strict=True):
        assert_figures(found, row)
    assert result.too_small == ("amharic-syllables", "korean-syllables", "vai-syllables")
    assert len(result.own_size) == 58


def test_the_regression_matches_independent_values_and_least_squares(result):
    fit = result.regression
    assert (fit.r2, fit.r2_with_class, fit.coefficient) == pytest.approx((0.640, 0.653, 0.196), abs=5e-4)
    known = result.systems.filter(pl.col("class") != "unknown")
    design = np.column_stack([np.ones(54), known["null_mean"], known["class"] == "writing"])
    assert fit.coefficient == pytest.approx(np.linalg.lstsq(design, known["entropy"].to_numpy())[0][2])


def test_the_coefficients_errors_are_those_of_bell_and_mccaffrey():
    rng = np.random.default_rng(0)
    sources = np.repeat(np.arange(6), [3, 1, 2, 1, 2, 1])
    twin, entropy = rng.random(10), rng.random(10) + (sources < 3) / 2
    design = np.column_stack([np.ones(10), twin, sources < 3])
    solver = np.linalg.inv(design.T @ design) @ design.T
    residuals = np.eye(10) - design @ solver
    # The sandwich estimator, written out in full.
    parts = [
        solver[2, own] @ linalg.fractional_matrix_power(residuals[np.ix_(own, own)], -0.5).real @ residuals[own]
        for own in (sources == source for source in range(6))
    ]
    spectrum = np.linalg.eigvalsh(np.inner(parts, parts))
    law = stats.t(spectrum.sum() ** 2 / (spectrum**2).sum(), solver[2] @ entropy, np.linalg.norm(parts @ entropy))
    classes = np.where(sources < 3, "writing", "not-writing")
    systems = pl.DataFrame({"class": classes, "source": sources.astype(str), "null_mean": twin, "entropy": entropy})
    fit = scoring.regress(systems)
    assert (fit.low, fit.high, fit.p_value) == pytest.approx((*law.interval(0.95), 2 * law.cdf(0)))


def test_the_intervals_match_independent_values(result):
    assert (result.regression.low, result.regression.high) == pytest.approx((-0.45, 0.84), abs=0.005)
    # One genome is one trial.
    molecular = result.auc.filter(measure="relative_entropy", size="matched", controls="molecular")
    assert molecular["low", "high"].row(0) == pytest.approx(stats.binomtest(1, 1).proportion_ci(method="wilson"))


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        ("relative_entropy", [1.0, 0.3859, 0.1522, 0.4810]),
        ("c_r", [0.5, 0.4565, 1.0, 0.6033]),
        ("repetition_rate", [0.9891, 0.7473, 1.0, 0.8709]),
    ],
)
def test_the_auc_matches_independent_values(result, measure, expected):
    scores = result.auc.filter(measure=measure, size="matched")
    assert scores["controls"].to_list() == ["molecular", "human-made", "natural", "all"]
    assert scores["control_count"].to_list() == [2, 4, 2, 8]
    assert scores["auc"].to_list() == pytest.approx(expected, abs=5e-5)
    assert ((scores["low"] <= scores["auc"]) & (scores["auc"] <= scores["high"])).all()


def test_the_own_size_auc_is_mann_and_whitneys(result):
    writing, controls = (result.own_size.filter(pl.col("class") == c)["order_bits"] for c in ("writing", "not-writing"))
    found = result.auc.filter(measure="order_bits", size="own", controls="all")["auc"].item()
    assert found == pytest.approx(stats.mannwhitneyu(writing, controls).statistic / (49 * 8))


def test_a_row_is_what_order_gives(result):
    alone = symcore.order(symcore.corpora.load("chess"), permutations=4000, budget=7000, sample="first").to_dict()
    row = result.systems.filter(name="chess").row(0, named=True)
    assert {name: alone[name] for name in row if name in alone} == {name: row[name] for name in row if name in alone}


def test_the_table_fits_80_columns_with_a_line_for_each_system(result):
    lines = repr(result).splitlines()
    assert max(map(len, lines)) <= 80
    assert [line.split()[0] for line in lines[3:58]] == result.systems["name"].to_list()


def test_the_users_corpus_sets_the_budget_and_is_never_scored():
    later_chess = symcore.corpora.load("chess").stretch(2000, 30_000)
    placed = symcore.panel(later_chess, later_chess, permutations=20)
    alone = symcore.panel(permutations=20, budget=2000)
    assert placed.budget == 2000
    assert placed.systems["name"][:2].to_list() == ["chess (2)", "chess (3)"]
    assert placed.nearest["neighbour"][0] == "chess"
    assert placed.auc.equals(alone.auc)
    assert placed.regression == alone.regression


def test_findings_claim_only_what_was_measured(result):
    assert "5 of 8 systems that are not writing, and 82% of theirs" in result.findings[-1]
    constant = Corpus.from_texts(["a" * 50])
    assert "cannot tell" in symcore.panel(constant, permutations=19).findings[0]
    assert not any("p ≤" in sentence for sentence in symcore.panel(constant, permutations=18).findings)


def test_full_lifts_the_budget():
    full = symcore.panel(permutations=2, budget="full")
    assert (full.budget, full.too_small, set(full.auc["size"])) == (None, (), {"own"})
    assert full.systems["tokens"].max() == 60_000


@pytest.mark.parametrize(("texts", "budget"), [(["ab"], 7000), (["a" * 9], 7000), (["ab" * 35_000], 70_000)])
def test_extreme_sizes_give_nulls_and_never_nan(texts, budget, tmp_path):
    extreme = symcore.panel(replace(Corpus.from_texts(texts), name="$x_$"), permutations=3, budget=budget)
    json.dumps(extreme.to_dict(), allow_nan=False)
    assert "$x_$" in repr(extreme)
    extreme.plot(tmp_path / "panel.svg")
    assert ">$x_$<" in (tmp_path / "panel.svg").read_text()


def test_a_budget_that_no_system_fills_is_refused():
    with pytest.raises(InputError, match='budget="full"'):
        symcore.panel(budget=100_000)


def test_added_systems_join_and_are_named(cli, tmp_path):
    path = tmp_path / "knots.txt"
    path.write_text("a b c a c b b\n" * 100)
    assert cli("corpora", "add", "knots", path, "--class", "not-writing", "--group", "crafts").status == 0
    options = ["panel", "--permutations", 5, "--budget", 500, "--format", "json"]
    found = cli(*options).json
    assert found["added"] == ["knots"]
    assert {row["control_count"] for row in found["auc"] if row["controls"] == "crafts"} == {1}
    assert len(cli(*options[:-1], "csv", "--table", "auc").out.splitlines()) == 1 + len(found["auc"])
    assert len(cli(*options, "--no-added").json["systems"]) == 58
