"""What `subgroup` returns."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from symcore.grouping.subgroup.trees import LanguageTree
from symcore.result import PYTHON_ONLY, Result

Estimator: TypeAlias = Literal["pooled", "margin", "slr", "mean", "sum"]
TreeMethod: TypeAlias = Literal["neighbour-joining", "broad-front"]
Support: TypeAlias = Literal["both", "own"]
Null: TypeAlias = Literal["words", "slices", "totals"]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class SubgroupResult(Result):
    """Separation levels, and the trees that they give.

    Attributes:
        estimator: The estimator of `levels`.
        languages: The names, in the order of every array.
        left_out: Languages that were too little known for an estimator that needs complete roots.
        roots: How many roots (cognate sets) occur in at least one language.
        roots_used: How many of them the estimator uses. `mean`, `sum` and `margin` use those known in every language.
        skipped_slices: How often `mean` or `sum` skipped a slice because a pair shares nothing in it.
        residues: How many of the roots used each language has.
        shared: How many each pair has in common.
        levels: The separation level of each pair; higher is earlier. The diagonal is masked.
        rooted: Whether the top of the tree is its first split: with an outgroup, or in the broad front of `slr`.
        newick: The tree, with branch lengths, and with bootstrap support in percent.
        nj_newick: The neighbour-joining tree of the logarithms of the `slr` levels, which by default is that tree.
        branch_lengths: The length of each language's own branch in the tree.
        groups: A row for each group of the broad front and of neighbour joining: `tree`, `languages`, `support` (a
            share), the `length` of its branch, `level` (the mean between its two branches) and `in_both`, which says
            whether the other tree has the same split.
        spread: The standard deviation of the logarithms of the levels.
        shuffled_spread: Its mean in the shuffled tables.
        p_value: The share of those tables, with this one counted in, whose spread is at least as large.
        residue_correlation: Of the logarithms of the levels with those of the products of residues.
        shuffled_residue_correlation: Its mean in the shuffled tables, which shows the estimator's bias.
        slices: A row for each frequency: `frequency`, `roots` and each language's `residues`, of complete roots.
        pairs: A row for each pair: `first`, `second`, `first_residues`, `second_residues`, `shared`, `level`, `slr`
            (scaled up from the roots known in both to all roots, as the trees use it) and `skipped_slices`.
        tree: The tree that `newick` writes.
        nj_tree: The neighbour-joining tree.
    """

    method: ClassVar[str] = "subgroup"

    estimator: Estimator
    languages: tuple[str, ...]
    left_out: tuple[str, ...]
    roots: int
    roots_used: int
    skipped_slices: int
    residues: NDArray[np.int64]
    shared: NDArray[np.int64]
    levels: "np.ma.MaskedArray[Any, np.dtype[np.float64]]"
    rooted: bool
    newick: str
    nj_newick: str
    branch_lengths: NDArray[np.float64]
    groups: pl.DataFrame
    spread: float
    shuffled_spread: float
    p_value: float
    residue_correlation: float | None
    shuffled_residue_correlation: float | None
    slices: pl.DataFrame
    pairs: pl.DataFrame = field(metadata=PYTHON_ONLY)
    tree: LanguageTree = field(metadata=PYTHON_ONLY)
    nj_tree: LanguageTree = field(metadata=PYTHON_ONLY)
