"""From a table of roots to separation levels, trees and their bootstrap support.

A root is a cognate set. A language's residues are the roots that it has. A slice holds the roots that occur in the
same number of languages. The broad-front tree is the UPGMA tree of the levels.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from symcore import _core, checks, progress
from symcore.cognates import PRESENT, UNKNOWN, Cognates
from symcore.columns import listed, series_of
from symcore.errors import InputError, option
from symcore.grouping.linkage import linkage
from symcore.grouping.subgroup import selection
from symcore.grouping.subgroup.result import Estimator, Null, SubgroupResult, Support, TreeMethod
from symcore.grouping.subgroup.trees import LanguageTree
from symcore.resampling.comparison import compare

# About how much longer a shuffled table takes than a resample, for the progress bar.
_RESAMPLES_PER_TWIN = 4


def subgroup(
    table: Cognates | Any,
    *,
    outgroup: Iterable[str] | None = None,
    estimator: Estimator | None = None,
    tree: TreeMethod | None = None,
    only: Iterable[str] | None = None,
    exclude: Iterable[str] | None = None,
    complete_roots: bool = False,
    support: Support = "both",
    resamples: int = 500,
    null: Null | None = None,
    permutations: int = 199,
    rng: checks.Rng = 0,
    threads: int | None = None,
) -> SubgroupResult:
    """Group languages by Holm's separation levels: the number of roots that were alive when two of them parted.

    Args:
        table: What `read_cognates` returns, or a Polars or pandas frame that holds a 0/1 table or a word list.
        outgroup: Root the tree on this language, or on this group.
        estimator: `slr` uses all roots at once. The others slice them by how many languages have each: `mean` is
            Holm's and `sum` its sum; `pooled` (the default) and the experimental `margin` are symcore's own, and skip
            no slice.
        tree: By default neighbour joining or, if an estimator is named, the broad front of its levels.
        only: Use just these languages, however little is known of them.
        exclude: Leave these languages out.
        complete_roots: Let `pooled` use only the roots known in every language, as the other sliced estimators do.
        support: A group's support is the smaller of those from `both` its own method and a second, or its `own`.
        resamples: How many bootstrap resamples of the roots to draw, for the support of groups; 0 for none.
        null: How tables are shuffled. Languages trade whole `words` (the default for a word list), or roots within
            `slices` (for other tables), or any roots, keeping only their `totals`.
        permutations: How many shuffled tables to draw.
        rng: The seed, or a NumPy generator to draw it from.
        threads: Threads to use; the numbers do not depend on it.
    """
    tree = tree or ("neighbour-joining" if estimator is None else "broad-front")
    estimator = estimator or "pooled"
    checks.choice("estimator", estimator, Estimator)
    checks.choice("tree", tree, TreeMethod)
    checks.choice("support", support, Support)
    resamples = checks.whole("resamples", resamples, 0, _core.subgroup.MAX_REPLICATES)
    permutations = checks.whole("permutations", permutations, 1, _core.subgroup.MAX_REPLICATES)
    seed, threads = checks.seed(rng), checks.threads(threads)
    complete_roots = estimator not in ("slr", "pooled") or (estimator == "pooled" and complete_roots)
    formula = "pooled-complete" if estimator == "pooled" and complete_roots else estimator
    table = table if isinstance(table, Cognates) else Cognates.from_table(table)
    null = null or ("slices" if table.concepts is None else "words")
    checks.choice("null", null, Null)
    if null == "words" and table.concepts is None:
        raise InputError(f"only a word list with concepts has words to trade; use {option('null', 'slices')}")
    outside, table = selection.named(table, outgroup), selection.selected(table, only, exclude)
    if left_out := (selection.too_little_known(table) if complete_roots and only is None else ()):
        table = selection.selected(table, None, left_out)
    names, complete = table.languages, selection.complete(table)
    used = complete if complete_roots else table
    if not outside < set(names):
        raise InputError(f"the outgroup must be some, but not all, of the languages in the tree: {listed(names)}")

    core = _core.subgroup.Table(table.cells)
    slr, shared_anywhere, *_ = core.levels("slr")
    _refuse_unrelated_pairs(table, shared_anywhere, None)
    levels, shared, slices_used, settled, (spread, correlation) = core.levels(formula)
    _refuse_unrelated_pairs(table, shared, len(complete.cells))
    if not settled:
        raise InputError(
            "the weights of 'margin' do not settle, as when a language has every root that another has; "
            f"use {option('estimator', 'pooled')}"
        )
    slices = _slices(complete.cells)
    skipped = (
        len(slices.filter(pl.col("frequency") > 1)) - slices_used
        if estimator in ("mean", "sum")
        else np.zeros_like(levels)
    )
    # The trees compare levels that are scaled up to all roots; `slr` is reported as counted.
    known = selection.share_known_in_both(table)
    counted = levels * known if estimator == "slr" else levels
    pairs = _pairs(names, shared, counted, slr, skipped)
    # The distance is −ln of the shared roots over the geometric mean of the residues, among roots known in both.
    distances = np.log(slr * known / shared_anywhere) / 2

    merges = linkage(levels, "average")[:, :2].astype(np.int64).tolist()
    joins = _core.subgroup.neighbour_joining(np.log(slr))
    rooted, lead = estimator == "slr" and not outside, int(tree == "neighbour-joining")
    places = [place for place, name in enumerate(names) if name in outside]
    if outside and not LanguageTree.of((merges, joins)[lead], [None] * len(joins), distances, rooted=False).rooted_on(
        places
    ):
        raise InputError(
            f"no branch of the tree parts {listed(sorted(outside))} from the other languages; "
            f"name one of them as the {option('outgroup')}, or look at the tree without one"
        )
    shuffling = permutations * _RESAMPLES_PER_TWIN
    with progress.stage(0, resamples, resamples + shuffling):
        own, second, with_gaps = core.support(
            formula, merges, joins, rooted, support == "both", resamples, seed, threads
        )
    found = np.minimum(own, second) if support == "both" else np.array(own)
    shares = (found / resamples).tolist() if resamples else [[None] * len(merges)] * 2
    trees = [
        LanguageTree.of(merges, shares[0], distances, rooted=rooted),
        LanguageTree.of(joins, shares[1], distances, rooted=False),
    ]
    trees = [each.rooted_on(places) or each for each in trees] if outside else trees
    with progress.stage(resamples, shuffling, resamples + shuffling):
        twins = _twins(used, null, formula, permutations, seed, threads)
    spread_test, correlation_test = compare(spread, twins[:, 0], "greater"), compare(correlation, twins[:, 1])

    # Every level is finite, so every table has a spread.
    assert spread_test.null_mean is not None and spread_test.p_value is not None

    notes = [*_cautions(table, estimator, pairs, left_out, len(complete.cells), complete_roots)]
    if outside and not trees[1 - lead].rooted:
        notes.append("The other method's tree does not have the outgroup as a group, so it is left unrooted.")
    if len(names) < 4 and not trees[lead].rooted:
        notes.append("An unrooted tree of fewer than four languages has no groups.")
    if with_gaps:
        notes.append(
            f"In {with_gaps:,} of {resamples:,} resamples some pair shared no root; it then took the highest level of "
            "the other pairs."
        )
    if correlation_test.p_value is None:
        notes.append("A correlation is undefined where all pairs have the same level or the same residues.")
    return SubgroupResult(
        estimator=estimator,
        languages=names,
        left_out=left_out,
        roots=len(table.cells),
        roots_used=len(used.cells),
        skipped_slices=int(pairs["skipped_slices"].sum()),
        residues=np.diag(shared).astype(np.int64),
        shared=shared.astype(np.int64),
        levels=np.ma.MaskedArray(np.where(diagonal := np.eye(len(names), dtype=bool), 0.0, counted), diagonal),
        rooted=trees[lead].rooted,
        newick=trees[lead].newick(names),
        nj_newick=trees[1].newick(names),
        branch_lengths=np.array(trees[lead].lengths[: len(names)]),
        groups=_groups(names, trees[0], trees[1], levels),
        spread=spread,
        shuffled_spread=spread_test.null_mean,
        p_value=spread_test.p_value,
        residue_correlation=correlation_test.observed,
        shuffled_residue_correlation=correlation_test.null_mean,
        slices=slices,
        pairs=pairs,
        tree=trees[lead],
        nj_tree=trees[1],
        conventions={
            "estimator": estimator,
            "tree": tree,
            "outgroup": [names[place] for place in places],
            "complete_roots": complete_roots,
            "support": support,
            "resamples": resamples,
            "null": null,
            "permutations": permutations,
        },
        seed=seed,
        notes=tuple(notes),
    )


def _twins(table: Cognates, null: Null, formula: str, count: int, seed: int, threads: int) -> NDArray[np.float64]:
    if null != "words" or table.concepts is None:
        return _core.subgroup.Table(table.cells).twins(formula, null == "slices", count, seed, threads)
    concepts = np.unique(table.concepts, return_inverse=True)[1].astype(np.uint32)
    return _core.subgroup.word_twins(table.cells, concepts, formula, count, seed, threads)


def _refuse_unrelated_pairs(table: Cognates, shared: NDArray[np.float64], complete: int | None) -> None:
    """Refuse a pair that shares no root, among all roots or among the `complete` ones."""
    unrelated = np.argwhere(np.triu(shared == 0, 1))
    if not len(unrelated):
        return
    first, second = (table.languages[index] for index in unrelated[0])
    more = f" (nor do {len(unrelated) - 1:,} other pairs)" if len(unrelated) > 1 else ""
    if complete is None:
        culprit = table.languages[np.bincount(unrelated.ravel()).argmax()]
        among, fix = "", f"leave out {repr(culprit) if more else 'one of them'} with {option('exclude')}"
    else:
        culprit = table.languages[(table.cells == UNKNOWN).sum(axis=0).argmax()]
        among = f" among the {complete:,} that are known in every language"
        fix = (
            f"use {option('estimator', 'pooled')} on all roots, or {option('exclude')} the least known languages, "
            f"such as {culprit!r}"
        )
    raise InputError(
        f"{first!r} and {second!r} share no root{among}{more}, so their separation level is undefined and there is no "
        f"tree; {fix}"
    )


def _slices(complete: NDArray[np.int8]) -> pl.DataFrame:
    frequencies = (complete == PRESENT).sum(axis=1)
    found, sizes = np.unique(frequencies, return_counts=True)
    residues = np.array([complete[frequencies == frequency].sum(axis=0) for frequency in found], np.int64)
    by_language = pl.Series(residues.reshape(len(found), complete.shape[1])).arr.to_list()
    return pl.DataFrame({"frequency": found, "roots": sizes, "residues": by_language})


def _pairs(
    names: tuple[str, ...],
    shared: NDArray[np.float64],
    levels: NDArray[np.float64],
    slr: NDArray[np.float64],
    skipped: NDArray[np.float64],
) -> pl.DataFrame:
    first, second = np.triu_indices(len(names), 1)
    counts = shared.astype(np.int64)
    return pl.DataFrame(
        {
            "first": pl.Series(names).gather(first),
            "second": pl.Series(names).gather(second),
            "first_residues": counts[first, first],
            "second_residues": counts[second, second],
            "shared": counts[first, second],
            "level": levels[first, second],
            "slr": slr[first, second],
            "skipped_slices": skipped[first, second].astype(np.int64),
        }
    )


def _groups(names: tuple[str, ...], front: LanguageTree, nj: LanguageTree, levels: NDArray[np.float64]) -> pl.DataFrame:
    rows, members = [], []
    for title, tree, other in ("broad front", front, nj), ("neighbour joining", nj, front):
        others = {split for _, split in other.splits()}
        for node, split in tree.splits():
            first, second = (tree.members[branch] for branch in tree.children[node])
            level = float(levels.take(first, 0).take(second, 1).sum()) / (len(first) * len(second))
            # A split of one language from the rest is in every tree.
            in_both = split in others or len(split) in (1, len(names) - 1)
            rows.append((title, tree.support[node], tree.lengths[node], level, in_both))
            members.append([names[leaf] for leaf in tree.members[node]])
    schema = {"tree": str, "support": float, "length": float, "level": float, "in_both": bool}
    languages = series_of("languages", members).cast(pl.List(pl.String))
    return pl.DataFrame(rows, schema, orient="row").insert_column(1, languages)


def _cautions(
    table: Cognates,
    estimator: Estimator,
    pairs: pl.DataFrame,
    left_out: tuple[str, ...],
    complete: int,
    complete_roots: bool,
) -> Iterator[str]:
    if skipping := (pairs["skipped_slices"] > 0).sum():
        yield (
            f"'{estimator}' skips the slices in which a pair shares nothing, here for {skipping:,} of {len(pairs):,} "
            "pairs. That makes distant languages look close, so the tree can mislead; 'pooled' skips nothing."
        )
    if left_out:
        yield (
            f"Under {selection.FEWEST_COMPLETE:.0%} of the roots were known in every language, as slices need, so the "
            f"least known languages are left out: {listed(left_out)}. Name languages with {option('only')} to choose."
        )
    if complete_roots and complete < len(table.cells):
        yield (
            f"The slices hold the {complete:,} of {len(table.cells):,} roots that are known in every language. "
            "Neighbour joining uses, for each pair, all roots that are known in both."
        )
    if estimator == "slr" and complete < len(table.cells):
        yield (
            "A level counts the roots known in both languages. For the trees it is scaled up to all roots (the column "
            "'slr'), or little-known languages would seem to part late."
        )
    if estimator == "slr":
        first, second, level = pairs["first_residues"], pairs["second_residues"], pairs["level"]
        if thin := ((first + second < 0.9 * level) | (first < 0.2 * level) | (second < 0.2 * level)).sum():
            yield (
                f"The levels of {thin:,} of {len(pairs):,} pairs are unsteady by Holm's rule: their residues sum to "
                "under 90% of the level, or one is under 20% of it."
            )
