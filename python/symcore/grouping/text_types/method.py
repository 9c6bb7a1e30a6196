"""Pustylnikov and Mehler's text types: telling categories of documents apart by structure alone."""

from dataclasses import asdict, dataclass
from numbers import Real
from typing import ClassVar

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from symcore import checks
from symcore.columns import find_name, listed
from symcore.errors import InputError, option
from symcore.grouping.text_types.categories import Categories, outlines
from symcore.grouping.text_types.learners import FOLDS, Learner
from symcore.grouping.text_types.procedure import Procedure
from symcore.grouping.text_types.signatures import FEATURES, scaled, signatures
from symcore.resampling.comparison import LEVEL
from symcore.result import Result

# A linkage holds the distance between every two documents.
MAX_LINKED = 20_000
_MAX_LINKED_UNASKED = 5_000
# The procedure is run again for each permutation, and the learners' costs differ a thousandfold.
_PERMUTATIONS = {"centroid": 1000, "svm": 20, "kmeans": 20}
_LINKAGE_PERMUTATIONS = 100
_MAX_PERMUTATIONS = 1_000_000
_SCORE_TYPES = dict.fromkeys(("f_measure", "baseline", "shuffled", "p_value"), pl.Float64)


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class TextTypes(Result):
    """How well structure separates categories.

    Attributes:
        ranking: A row for each `category` in order of selection, with its number of `documents` and the `f_measure`
            of the categories selected so far. The first two are selected together and share theirs. `baseline` is
            the F-measure of random assignment, `shuffled` the mean of the same step on shuffled labels, and
            `p_value` the test against those. `selected` is false for a last step that fails.
        selected: The categories that passed.
        unranked: The categories that the procedure stopped short of.
        scores: The same figures for each `learner` on all categories together.
        signatures: Each document's `category`, its name (`document`) and its 18 features before scaling.
    """

    method: ClassVar[str] = "text_types"

    ranking: pl.DataFrame
    selected: tuple[str, ...]
    unranked: tuple[str, ...]
    scores: pl.DataFrame
    signatures: pl.DataFrame


def text_types(
    categories: Categories,
    *,
    learner: Learner = "centroid",
    start: str | None = None,
    cutoff: float = 0.9,
    window: bool = False,
    permutations: int | None = None,
    rng: checks.Rng = 0,
    threads: int | None = None,
) -> TextTypes:
    """Rank categories by how well the shapes of their documents tell them apart, without reading a word.

    Args:
        categories: Each category's documents, as a list or a dict by name. A document is plain text, or its blocks
            with the words in each sentence: `[("heading", [2]), ("paragraph", [3, 5])]`. For files, Markdown and
            HTML see `symcore.read_categories` and `symcore.parse_structure`.
        learner: Leave-one-out nearest `centroid`, a cross-validated linear `svm`, or a clustering: `kmeans`, or
            `ward`, `single`, `complete`, `average` or `weighted` linkage.
        start: The first category; by default the procedure starts from the best pair.
        cutoff: Stop when the F-measure falls below this, below the baseline, or below its mean on shuffled labels.
        window: Keep only the categories whose size is within half a standard deviation of the mean size.
        permutations: How many times to run the procedure on shuffled labels; 0 for none. By default 1,000 for the
            nearest centroid, 100 for a linkage, and 20 for `svm` and `kmeans`.
        rng: The seed.
        threads: How many threads to use; by default all cores. The numbers do not depend on it.
    """
    checks.choice("learner", learner, Learner)
    if not (isinstance(cutoff, Real) and 0 <= cutoff <= 1):
        raise InputError(f"{checks.subject('cutoff')} must be a number from 0 to 1, not {cutoff!r}")
    if permutations is None:
        permutations = _PERMUTATIONS.get(learner, _LINKAGE_PERMUTATIONS)
    permutations = checks.whole("permutations", permutations, 0, _MAX_PERMUTATIONS)
    seed, threads = checks.seed(rng), checks.threads(threads)
    kept, notes = outlines(categories, window)
    names, sizes = list(kept), list(map(len, kept.values()))
    first = None if start is None else names.index(find_name(names, str(start), "label"))
    if learner not in _PERMUTATIONS and sum(sizes) > MAX_LINKED:
        raise InputError(
            f"a linkage takes at most {MAX_LINKED:,} documents, not {sum(sizes):,}; use {option('learner', 'kmeans')}"
        )
    features = signatures([blocks for members in kept.values() for blocks in members.values()])
    points, labels = scaled(features), np.repeat(np.arange(len(names), dtype=np.uint32), sizes)
    if not points.any():
        raise InputError(f"all {len(labels):,} documents have the same structure, so it cannot tell them apart")

    compared: list[Learner] = [learner, "centroid", "ward"]
    if len(labels) > _MAX_LINKED_UNASKED and learner != "ward":
        compared.remove("ward")
        notes.append(f"With over {_MAX_LINKED_UNASKED:,} documents, Ward linkage runs only if it is the learner.")
    if learner in ("svm", "kmeans"):
        # The thread limit applies only to libraries that are already loaded, and more threads would change its sums.
        import sklearn  # noqa: F401
    with threadpool_limits(1):
        procedure = Procedure(points, labels, permutations, seed, threads, first)
        order, steps, failed = procedure.ranking(learner, cutoff)
        overall = {each: procedure.overall(each) for each in dict.fromkeys(compared)}

    passed = len(order) if not failed else len(order) - 1 if len(order) > 2 else 0
    ranking = pl.DataFrame([asdict(step) for step in [steps[0], *steps]], _SCORE_TYPES).select(
        pl.Series("rank", range(1, len(order) + 1)),
        pl.Series("category", [names[number] for number in order]),
        pl.Series("documents", [sizes[number] for number in order]),
        pl.all(),
        pl.Series("selected", np.arange(len(order)) < passed),
    )
    if doubtful := ranking.filter("selected", pl.col("p_value") > LEVEL)["category"].to_list():
        notes.append(f"Selected, but not clearly better than shuffled labels (p > {LEVEL}): {listed(doubtful)}.")
    validation = {"centroid": "leave one out", "svm": f"{FOLDS} stratified folds"}.get(learner)
    return TextTypes(
        ranking=ranking,
        selected=tuple(names[number] for number in order[:passed]),
        unranked=tuple(name for number, name in enumerate(names) if number not in order),
        scores=pl.DataFrame(list(map(asdict, overall.values())), _SCORE_TYPES).select(
            pl.Series("learner", list(overall)), pl.all()
        ),
        signatures=pl.DataFrame(features, list(FEATURES), orient="row").select(
            pl.Series("category", names).gather(labels),
            pl.Series("document", [name for members in kept.values() for name in members]),
            pl.all(),
        ),
        conventions={
            "learner": learner,
            "validation": validation,
            "start": None if first is None else names[first],
            "cutoff": float(cutoff),
            "window": bool(window),
            "permutations": permutations,
        },
        seed=seed,
        notes=tuple(notes),
    )
