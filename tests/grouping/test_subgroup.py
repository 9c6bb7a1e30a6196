from collections import Counter
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.cluster.hierarchy import cophenet
from scipy.spatial.distance import squareform

from bench.reference import subgroup as oracle
from bench.suites import subgroup_simulation as simulation
from symcore import _core, progress
from symcore.cognates import Cognates
from symcore.errors import InputError
from symcore.examples.subgroup import example
from symcore.grouping.linkage import linkage
from symcore.grouping.subgroup.method import subgroup
from symcore.grouping.subgroup.trees import LanguageTree
from symcore.readers.cognates.read import read_cognates

ESTIMATORS = "slr", "sum", "mean", "pooled", "margin"
QUICK = {"resamples": 0, "permutations": 1}
WORKED = {"ABCD": 2, "ABC": 2, "ABD": 1, "ACD": 1, "BCD": 1, "AB": 4, "CD": 3, "AC": 1, "A": 2, "D": 1}


def table_of(patterns):
    languages = sorted(set("".join(patterns)))
    rows = [[language in pattern for language in languages] for pattern, n in patterns.items() for _ in range(n)]
    return Cognates(languages, np.array(rows))


def named(cells):
    return Cognates([f"L{index}" for index in range(cells.shape[1])], cells)


def evolved(languages, roots, unknown=0.0, seed=0):
    rng = np.random.default_rng(seed)
    cells, _ = simulation.evolve(rng, languages, roots, 0.7)
    cells[rng.random(cells.shape) < unknown] = -1
    return named(cells[(cells == 1).any(axis=1)])


def splits(result, tree="broad front"):
    """Each split by both of its sides, with its support."""
    rows = result.groups.filter(tree=tree).select("languages", "support").rows()
    return {frozenset(side): share for group, share in rows for side in (group, set(result.languages) - set(group))}


def topology(result):
    return result.tree.newick(result.languages, lengths=False)


def path_lengths(tree):
    below = np.array([np.isin(tree.members[tree.top], members) for members in tree.members[:-1]])
    return np.tensordot(tree.lengths, below[:, :, None] != below[:, None], 1)


def merges_of(core, estimator):
    return linkage(core.levels(estimator)[0], "average")[:, :2].astype(int).tolist()


@pytest.fixture(scope="module")
def verbs(reference):
    return read_cognates(reference / "liv/roots_by_branch.csv")


@pytest.mark.parametrize(
    ("estimator", "levels", "sisters"),
    [
        ("slr", [14.4444, 21.6667, 29.25, 20, 22.5, 12.8571], "AB"),
        ("sum", [12.3333, 27.3333, 8, 7.3333, 8, 12], "AD"),
        ("mean", [4.1111, 9.1111, 4, 3.6667, 4, 4], "AD"),
        ("pooled", [12.8333, 19.25, 23.5313, 21.6, 22.125, 12.6429], "AB"),
        ("margin", [0.7695, 1.1542, 1.5586, 1.0619, 1.2007, 0.6861], "AB"),
    ],
)
def test_worked_example(estimator, levels, sisters):
    result = subgroup(table_of(WORKED), estimator=estimator, **QUICK)
    assert result.residues.tolist() == [13, 10, 10, 9]
    assert result.pairs["level"].to_list() == pytest.approx(levels, abs=5.1e-5)
    assert result.levels[np.triu_indices(4, 1)].tolist() == result.pairs["level"].to_list()
    assert result.rooted == (estimator == "slr")
    assert result.skipped_slices == (3 if estimator in ("sum", "mean") else 0)
    assert frozenset(sisters) in splits(result)


@pytest.mark.parametrize(
    ("estimator", "level", "correlation"),
    [("slr", 605.1486, 0.692), ("sum", 521.7066, 0.331), ("pooled", 615.8639, 0.012), ("margin", 0.5692, None)],
)
def test_verb_table_values(verbs, estimator, level, correlation):
    result = subgroup(verbs, estimator=estimator, **QUICK)
    pair = result.pairs.filter(first="Indic", second="Iranian").row(0, named=True)
    assert (result.roots, pair["first_residues"], pair["second_residues"], pair["shared"]) == (1179, 506, 354, 296)
    assert pair["level"] == pytest.approx(level, abs=5e-5)
    assert correlation is None or result.residue_correlation == pytest.approx(correlation, abs=5e-4)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_every_estimator_finds_indo_iranian_and_balto_slavic(verbs, estimator):
    result = subgroup(verbs, estimator=estimator, **QUICK)
    for tree in "broad front", "neighbour joining":
        assert {frozenset({"Indic", "Iranian"}), frozenset({"Baltic", "Slavic"})} <= set(splits(result, tree))


def test_pooled_tree_of_the_verbs(verbs):
    assert topology(subgroup(verbs, estimator="pooled", **QUICK)) == (
        "(((Anatolian,Tocharian),(Indic,Iranian)),(((Greek,Armenian),Albanian),(Italic,Celtic)),"
        "((Baltic,Slavic),Germanic));"
    )


def test_margin_puts_anatolian_first_weakly_and_only_through_single_branch_roots(verbs):
    core, anatolian = _core.subgroup.Table(verbs.cells), verbs.languages.index("Anatolian")
    merges = merges_of(core, "margin")
    assert anatolian in merges[-1]
    (counts, _), _, _ = core.support("margin", merges, merges, True, False, 2000, 0, 1)
    # The reference value is from 500 resamples.
    assert counts[-2] / 2000 == pytest.approx(0.49, abs=5 * np.sqrt(0.25 / 500 + 0.25 / 2000))
    assert anatolian not in merges_of(_core.subgroup.Table(verbs.cells[verbs.cells.sum(axis=1) > 1]), "margin")[-1]


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize(
    ("languages", "roots", "unknown"), [(5, 64, 0), (8, 700, 0.05), (17, 513, 0.01), (70, 900, 0.002)]
)
def test_levels_agree_with_numpy(estimator, languages, roots, unknown):
    table = evolved(languages, roots, unknown)
    result = subgroup(table, estimator=estimator, complete_roots=True, **QUICK)
    levels = result.pairs["slr" if estimator == "slr" else "level"]
    upper = np.triu_indices(languages, 1)
    np.testing.assert_allclose(levels, oracle.levels(table.cells, estimator)[upper], rtol=1e-8)
    assert (result.levels == result.levels.T).all()


@pytest.mark.parametrize(("languages", "roots", "unknown"), [(5, 200, 0.1), (12, 1500, 0.15), (70, 900, 0.1)])
def test_each_pair_pools_the_roots_known_in_both(languages, roots, unknown):
    table, upper = evolved(languages, roots, unknown), np.triu_indices(languages, 1)
    result = subgroup(table, **QUICK)
    np.testing.assert_allclose(result.pairs["level"], oracle.pooled_pair_by_pair(table.cells)[upper], rtol=1e-10)
    assert (result.left_out, result.roots_used) == ((), len(table.cells))


def test_a_table_with_no_complete_root(tmp_path):
    cells = evolved(6, 600).cells.copy()
    cells[np.arange(len(cells)), np.arange(len(cells)) % 6] = -1
    result = subgroup(named(cells), resamples=5, permutations=5)
    result.plot(tmp_path / "tree.svg")
    assert (result.to_dict()["slices"], len(result.languages)) == ([], 6)


def test_unknown_is_not_absent():
    table = evolved(6, 400, unknown=0.1)
    result = subgroup(table, estimator="slr", **QUICK)
    for i, j in combinations(range(6), 2):
        first, second = table.cells[(table.cells[:, [i, j]] >= 0).all(axis=1)][:, [i, j]].T.astype(int)
        assert result.levels[i, j] == pytest.approx(first.sum() * second.sum() / (first @ second))
    complete = named(table.cells[(table.cells >= 0).all(axis=1)])
    assert (subgroup(table, complete_roots=True, **QUICK).levels == subgroup(complete, **QUICK).levels).all()


def test_fragments_do_not_attract_each_other():
    table = example()
    cells = np.tile(table.cells, (4, 1))
    cells[len(table.cells) :, [0, 3]] = -1
    whole, torn = (subgroup(each, estimator="slr", **QUICK) for each in (table, Cognates(table.languages, cells)))
    assert topology(torn) == topology(whole)
    assert torn.nj_tree.newick(table.languages, lengths=False) == whole.nj_tree.newick(table.languages, lengths=False)
    assert torn.levels[0, 3] == pytest.approx(whole.levels[0, 3])


def test_margin_is_one_when_patterns_follow_weights_exactly():
    weights = np.array([1, 2, 3, 1, 2])
    patterns = np.array(list(product([0, 1], repeat=5)))
    cells = np.repeat(patterns, (weights**patterns).prod(axis=1), axis=0)
    assert subgroup(named(cells), estimator="margin", **QUICK).pairs["level"].to_list() == pytest.approx([1] * 10)


@pytest.mark.parametrize("leaves", [2, 3, 4, 8, 9, 33, 70])
def test_neighbour_joining_recovers_an_additive_tree(leaves):
    rng = np.random.default_rng(leaves)
    true = linkage(rng.random((leaves, leaves)), "complete")
    tips = rng.random(leaves) * 3
    merges = _core.subgroup.neighbour_joining(squareform(cophenet(true)) + tips + tips[:, None])
    expected = true[:, :2].astype(int).tolist()
    inner = {g for g in oracle.groups(expected) if 1 < g.bit_count() < leaves - 1}
    assert inner == {g for g in oracle.groups(merges) if 1 < g.bit_count() < leaves - 1}
    assert sorted(np.ravel(merges)) == list(range(2 * leaves - 2))


@pytest.mark.parametrize("estimator", ["slr", "mean", "pooled"])
def test_support_agrees_with_a_numpy_bootstrap(estimator):
    table, resamples = evolved(19, 1200, unknown=0.01), 500
    result = subgroup(
        table, estimator=estimator, complete_roots=True, support="own", resamples=4 * resamples, permutations=1
    )
    counts = oracle.bootstrap(table.cells, estimator, resamples, np.random.default_rng(0))
    for tree, expected in zip((result.tree, result.nj_tree), counts, strict=True):
        for node, share in tree.support.items():
            group = sum(1 << leaf for leaf in tree.members[node])
            other = expected[group if tree.rooted else min(group, group ^ (2**19 - 1))] / resamples
            # The added count keeps the margin honest where a share is near 0 or 1.
            assert abs(share - other) <= 5 * np.sqrt(1.25 * (share * (1 - share) + 1 / resamples) / resamples)


def test_support_is_the_smaller_of_both_methods():
    table, resamples = evolved(10, 800), 500
    result = subgroup(table, resamples=4 * resamples, permutations=1)
    patterns, rng = oracle.Patterns(table.cells), np.random.default_rng(0)
    weights = rng.multinomial(len(table.cells), patterns.counts / len(table.cells), resamples)
    counts = [
        Counter(group for merges in oracle.neighbour_joining(levels).tolist() for group in oracle.groups(merges))
        for levels in np.log([patterns.levels(each, "pooled") for each in weights]).swapaxes(0, 1)
    ]
    for node, share in result.tree.support.items():
        group = sum(1 << leaf for leaf in result.tree.members[node])
        other = min(count[min(group, group ^ 1023)] for count in counts) / resamples
        assert abs(share - other) <= 5 * np.sqrt(1.25 * (share * (1 - share) + 1 / resamples) / resamples)


def test_resamples_of_incomplete_roots_agree_with_numpy():
    table, rng = evolved(8, 500, unknown=0.15), np.random.default_rng(0)
    result = subgroup(table, estimator="pooled", support="own", resamples=1200, permutations=1)
    levels = (oracle.pooled_pair_by_pair(rng.choice(table.cells, len(table.cells))) for _ in range(300))
    trees = [oracle.groups(linkage(each)[:, :2].astype(int).tolist()) for each in levels]
    for node, share in result.tree.support.items():
        group = sum(1 << leaf for leaf in result.tree.members[node])
        other = np.mean([min(group, group ^ 255) in tree for tree in trees])
        assert abs(share - other) <= 5 * np.sqrt(1.25 * (share * (1 - share) + 1 / 300) / 300)


@pytest.mark.parametrize("rooted", [False, True])
@pytest.mark.parametrize("leaves", [2, 3, 4, 5, 9, 40])
def test_branch_lengths_add_up_to_additive_distances_wherever_the_root_is(leaves, rooted):
    rng = np.random.default_rng(leaves)
    true, tips = linkage(rng.random((leaves, leaves)), "complete"), rng.random(leaves)
    distances = squareform(cophenet(true)) + (tips + tips[:, None]) * (1 - np.eye(leaves))
    tree = LanguageTree.of(true[:, :2].astype(int).tolist(), [None] * (leaves - 1), distances, rooted=rooted)
    assert path_lengths(tree) == pytest.approx(distances)
    for group in tree.members[:-1]:
        moved = tree.rooted_on(group)
        assert group in [moved.members[branch] for branch in moved.children[moved.top]]
        assert path_lengths(moved) == pytest.approx(distances)


def test_a_length_is_minus_ln_of_the_share_in_common():
    cells = np.array([[1, 1]] * 6 + [[1, 0]] * 2 + [[0, 1]] * 12 + [[1, -1]] * 5)
    assert subgroup(named(cells), **QUICK).newick == f"(L0:{np.log(2) / 2:.6f},L1:{np.log(2) / 2:.6f});"


def test_a_word_list_gives_its_true_tree():
    table = read_cognates(Path(__file__).parents[1] / "data" / "wordlist_known_tree.tsv")
    result = subgroup(table, outgroup=["OutA", "outb"])
    # A language's name spells its path from the root.
    true = {
        frozenset(n for n in table.languages if n.startswith(name[:end]))
        for name in table.languages
        for end in range(1, 5)
    }
    found = {frozenset(result.languages[leaf] for leaf in result.tree.members[node]) for node in result.tree.support}
    assert found == {group for group in true if len(group) > 1}
    assert result.conventions["null"] == "words"
    assert (result.rooted, result.p_value, result.newick) == (True, 1 / 200, result.nj_newick)


def test_rooting_keeps_each_support_with_its_split():
    table = evolved(9, 600)
    plain = splits(subgroup(table, resamples=50, permutations=1), "neighbour joining")
    for name in table.languages:
        rooted = splits(subgroup(table, outgroup=name, resamples=50, permutations=1), "neighbour joining")
        assert {group: share for group, share in rooted.items() if share is not None} == plain


def test_progress_rises_to_the_end():
    with progress.listening((shares := []).append):
        subgroup(example())
    assert (shares == sorted(shares), shares[-1], max(shares[:-1]) < 1) == (True, 1, True)


def test_a_tie_does_not_pass_for_support():
    cells = evolved(5, 800).cells
    result = subgroup(named(cells[:, [0, 0, 0, 1, 2, 3, 4]]), resamples=900, permutations=1)
    for tree in "broad front", "neighbour joining":
        twins = {group: share for group, share in splits(result, tree).items() if group < {"L0", "L1", "L2"}}
        assert list(twins.values()) == pytest.approx([1 / 3], abs=5 * np.sqrt(2 / 9 / 900))


def test_the_seed_decides_and_threads_do_not():
    one, three, other = (subgroup(example(), rng=rng, threads=n).to_dict() for rng, n in [(1, 1), (1, 3), (2, 1)])
    assert one == three
    assert one["shuffled_spread"] != other["shuffled_spread"]


def test_example_gives_its_true_tree_and_stands_out_from_its_twins():
    result = subgroup(example())
    true = "((('North A','North B'),'North C'),(('South A','South B'),'South C'),('Island A','Island B'));"
    assert topology(subgroup(example(), **QUICK)) == true
    assert result.groups["in_both"].all()
    assert result.p_value == 1 / 200


def test_p_value_is_uniform_without_a_tree_and_twins_show_the_bias():
    rng = np.random.default_rng(0)
    tables = [named(rng.random((150, 6)) < np.linspace(0.3, 0.8, 6)) for _ in range(100)]
    p_values = [subgroup(table, resamples=0, permutations=19, rng=n).p_value for n, table in enumerate(tables)]
    assert np.mean(p_values) == pytest.approx(0.525, abs=5 * np.sqrt(1 / 12 / 100))
    star = subgroup(named(simulation.evolve(rng, 12, 3000, 0.7, top=12)[0]), estimator="slr", resamples=0)
    assert min(star.residue_correlation, star.shuffled_residue_correlation) > 0.7


def test_twins_agree_with_numpy():
    cells = evolved(9, 600).cells
    # The mean over many starting tables, since the twins of one run share theirs.
    ours = [_core.subgroup.Table(cells).twins("pooled", False, 1, seed, 1)[0, 0] for seed in range(200)]
    theirs = [oracle.pooled_twins(cells, 1, np.random.default_rng(seed))[0] for seed in range(60)]
    assert np.mean(ours) == pytest.approx(np.mean(theirs), abs=5 * np.std(ours) * np.sqrt(1 / 200 + 1 / 60))


@pytest.mark.parametrize("column", range(3))
def test_simulation_table(column):
    rng = np.random.default_rng(column)
    runs = np.array([simulation.one_run(rng, simulation.SHAPES[column]) for _ in range(100)])
    for (measure, name), values in zip(simulation.CELLS, runs.T, strict=True):
        expected = simulation.EXPECTED[name][measure][column]
        # A rare outcome may be missing from a sample, so its share is taken from both.
        share = (values.mean() + 2 * expected) / 3
        variance = share * (100 - share) if measure == 2 else values.var(ddof=1)
        margin = 5 * np.sqrt(variance * (1 / 100 + 1 / 200)) + simulation.LAST_DIGITS[measure] / 2
        assert values.mean() == pytest.approx(expected, abs=margin)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_two_languages_with_nothing_in_common(estimator):
    table = table_of({"AB": 3, "BC": 3, "ABD": 2, "BCD": 2, "BD": 1, "A": 1, "D": 1})
    with pytest.raises(InputError, match=r"'A' and 'C' share no root, so .* no tree; .*exclude="):
        subgroup(table, estimator=estimator)
    assert subgroup(table, estimator="slr", exclude="c").languages == ("A", "B", "D")


def test_a_pair_that_shares_only_incomplete_roots():
    table = named(np.array([[1, 1, -1], [1, 0, 1], [0, 1, 1]]))
    with pytest.raises(InputError, match=r"'L0' and 'L1' share no root among the 2 .*estimator=.pooled.*'L2'"):
        subgroup(table, estimator="sum")
    assert "resamples some pair shared no root" in " ".join(subgroup(table, estimator="slr").notes)


def test_fragments_are_left_out_only_where_roots_must_be_complete():
    cells = evolved(8, 4000).cells.copy()
    cells[400:, 3] = -1
    assert subgroup(named(cells), **QUICK).left_out == ()
    result = subgroup(named(cells), complete_roots=True, **QUICK)
    assert result.left_out == ("L3",)
    assert repr(result).startswith("Languages left out")
    assert (result.levels == subgroup(named(np.delete(cells, 3, axis=1)), **QUICK).levels).all()
    assert subgroup(named(cells), only=named(cells).languages, complete_roots=True, **QUICK).left_out == ()
    assert subgroup(named(cells), estimator="slr", **QUICK).left_out == ()


def test_holms_rule_for_unsteady_levels():
    assert "3 of 3 pairs" in subgroup(table_of({"ABC": 2, "A": 5, "B": 5, "C": 5}), estimator="slr", **QUICK).notes[0]
    assert "1 of 1 pairs" in subgroup(table_of({"AB": 2, "A": 20}), estimator="slr", **QUICK).notes[0]
    assert not subgroup(table_of(WORKED), estimator="slr", exclude="D", **QUICK).notes


def test_margin_that_cannot_settle():
    with pytest.raises(InputError, match="do not settle"):
        subgroup(table_of({"ABCD": 3, "ABC": 2, "AB": 2, "AC": 2, "AD": 2, "A": 1}), estimator="margin")


@pytest.mark.parametrize("estimator", ESTIMATORS)
@pytest.mark.parametrize("patterns", [{"AB": 1}, {"AB": 3, "A": 1, "B": 2}, {"ABC": 2}, {"ABCDE": 1}])
def test_degenerate_tables_give_no_nan(estimator, patterns):
    result = subgroup(table_of(patterns), estimator=estimator, resamples=20, permutations=5)
    assert (result.residue_correlation, result.p_value) == (None, 1)
    assert "nan" not in f"{result.to_dict()} {result!r}".lower()


def test_newick_quotes_names_and_has_three_branches_if_unrooted():
    table = Cognates(["Old Irish", "K'iche'", "Serbo-Croatian", "a(b):c"], table_of(WORKED).cells)
    assert (
        topology(subgroup(table, estimator="slr", **QUICK)) == "(('Old Irish','K''iche'''),(Serbo-Croatian,'a(b):c'));"
    )
    assert "('Old_Irish':" in subgroup(Cognates(["Old_Irish", *"BCD"], table.cells), **QUICK).newick
    result = subgroup(evolved(30, 2000), **QUICK)
    for tree in result.tree, result.nj_tree:
        sizes = [len(tree.members[branch]) for branch in tree.children[tree.top]]
        assert (len(sizes), sum(sizes), len(tree.support)) == (3, 30, 27)
        assert max(sizes) <= 15


def test_frames_are_accepted():
    table = table_of(WORKED)
    columns = dict(zip(table.languages, table.cells.T, strict=True))
    for frame in pl.DataFrame(columns), pd.DataFrame(columns).astype(bool), pd.DataFrame(columns).astype(float):
        assert (subgroup(frame, **QUICK).levels == subgroup(table, **QUICK).levels).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimator": "chapman"}, "estimator must be one of"),
        ({"resamples": -1}, "resamples must be"),
        ({"permutations": 10**9}, "permutations must be"),
        ({"exclude": ["E"]}, "there is no language 'E'"),
        ({"outgroup": ["A", "C"]}, "no branch of the tree parts 'A', 'C'"),
        ({"outgroup": "A", "exclude": "A"}, "the outgroup must be some"),
        ({"outgroup": list("ABCD")}, "the outgroup must be some"),
        ({"null": "words"}, "only a word list with concepts"),
        ({"only": ["A"]}, "at least two languages"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        subgroup(table_of(WORKED), **options)


def test_the_core_checks_its_arguments():
    core, tree = _core.subgroup.Table(table_of(WORKED).cells), [[0, 1], [2, 3], [4, 5]]
    calls = [
        lambda: _core.subgroup.Table(np.zeros((3, 0), np.int8)),
        lambda: _core.subgroup.Table(np.zeros((0, 3), np.int8)),
        lambda: _core.subgroup.Table(np.full((3, 3), 2, np.int8)),
        lambda: _core.subgroup.Table(np.broadcast_to(np.int8(1), (10**9, 10**9))),
        lambda: core.levels("other"),
        lambda: core.support("slr", tree[:2], tree, True, True, 1, 0, 1),
        lambda: core.support("slr", tree, [[0, 1], [2, 5], [4, 5]], True, True, 1, 0, 1),
        lambda: core.support("slr", tree, tree, True, True, 10**12, 0, 1),
        lambda: core.twins("slr", True, 10**12, 0, 1),
        lambda: _core.subgroup.word_twins(np.ones((2, 3), np.int8), np.array([0, 2], np.uint32), "slr", 1, 0, 1),
        lambda: _core.subgroup.neighbour_joining(np.zeros((2, 3))),
        lambda: _core.subgroup.neighbour_joining(np.full((3, 3), np.nan)),
    ]
    for call in calls:
        with pytest.raises(InputError):
            call()
