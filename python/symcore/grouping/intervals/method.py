"""Dynamic clustering of intervals, after Verde and Irpino."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from symcore import _core, checks, columns, progress
from symcore.errors import InputError, option
from symcore.grouping.intervals import bounds
from symcore.grouping.intervals.baseline import Baseline, Null, Sample
from symcore.grouping.intervals.distances import FORMULAS, Distance, midpoints_and_half_widths, scales_of
from symcore.grouping.intervals.search import Partition, Search
from symcore.grouping.scores import corrected_rand
from symcore.result import PYTHON_ONLY, Result

# Two partitions with a lower corrected Rand index disagree.
LEAST_AGREEMENT = 0.8


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class IntervalsResult(Result):
    """The best partition that the starts found. Clusters count from 1, in the order of their first rows.

    Attributes:
        name: What was clustered.
        criterion: The sum of the distances from each row to its prototype (its cluster's centre): the inertia within
            clusters. All distances but Hausdorff's are squared.
        total_inertia: The criterion of a single cluster.
        between_inertia: The sum of the distances from each row's prototype to the overall prototype. It is `None` for
            the Hausdorff and adaptive distances, whose total is not the sum of the two parts.
        explained: The share of the total that the clusters remove.
        baseline: The same search on a sample of the rows and on its twins, with the test for clusters.
        corrected_rand: The agreement with the known classes: 1 if perfect, 0 on average for shuffled classes.
        scaling_agreement: The corrected Rand index between these clusters and those of the standardised table, if
            `standardize` was left open and could matter.
        best_starts: How many starts reached the criterion.
        discarded_starts: How many emptied a cluster.
        labels: Each row's cluster.
        clusters: Each `cluster` with its `size` and its part of the `criterion`.
        prototypes: For each `cluster` and `variable`: `lower` and `upper` in the table's units, and the adaptive
            `weight` (otherwise 1).
        variables: Each `variable` with the `scale` it was divided by, its `total_inertia` and its `criterion`.
        members: Each `row` (from 1) with its `cluster` and, if known, its `name` and `class`. Not in JSON.
        bounds: The intervals, as an array of rows, variables and two bounds. Not in JSON.
    """

    method: ClassVar[str] = "intervals"

    name: str
    criterion: float
    total_inertia: float
    between_inertia: float | None
    explained: float | None
    baseline: Baseline
    corrected_rand: float | None
    scaling_agreement: float | None
    best_starts: int
    discarded_starts: int
    labels: NDArray[np.int64]
    clusters: pl.DataFrame
    prototypes: pl.DataFrame
    variables: pl.DataFrame
    members: pl.DataFrame = field(metadata=PYTHON_ONLY)
    bounds: NDArray[np.float64] = field(metadata=PYTHON_ONLY)


def intervals(
    table: Any,
    *,
    clusters: int | None = None,
    distance: Distance = "wasserstein",
    classes: str | Iterable[Hashable] | None = None,
    variables: Iterable[str] | None = None,
    standardize: bool | None = None,
    starts: int | None = None,
    null: Null = "cloud",
    permutations: int = 99,
    name: str = "table",
    rng: checks.Rng = 0,
    threads: int | None = None,
) -> IntervalsResult:
    """Cluster rows of intervals around prototypes, keeping the lowest criterion of many random starts.

    Args:
        table: A Polars or pandas frame with column pairs (`x_lo` and `x_hi`, `x_min` and `x_max`, `LB_x` and `UB_x`)
            or cells like "[1, 3]"; or an array of rows, variables and two bounds.
        clusters: How many to form. By default, as many as there are classes.
        distance: How two intervals are compared.
        classes: The column of known classes, or a class for each row. They score the result and never steer it.
        variables: The intervals to use; by default all. A plain column named here counts as intervals of width 0.
        standardize: Divide each variable by its standard deviation first, as mixed units need. By default both
            ways are tried, and the table is refused if their clusters disagree.
        starts: How many random starts to try. By default 200, and up to 2,000 for a table of under 1,000 rows.
        null: `cloud` tests for a gap between clusters, against single clouds with the table's covariance. `shuffle`
            shuffles each variable on its own, and so tests only whether the variables go together.
        permutations: How many twins of the table to cluster.
        name: What the result and errors call the table.
        rng: The seed.
        threads: How many threads to use; by default all cores. The numbers do not depend on it.

    Examples:
        >>> intervals([[0, 2], [0, 3], [8, 9], [7, 9]], clusters=2).labels
        array([1, 1, 2, 2])
    """
    checks.choice("distance", distance, Distance)
    checks.choice("null", null, Null)
    permutations = checks.whole("permutations", permutations, 1, _core.intervals.MAX_TWINS)
    seed, threads, formula = checks.seed(rng), checks.threads(threads), FORMULAS[distance]
    try:
        found, members = _read(table, classes, variables)
        rows = members.height
        clusters = _cluster_count(clusters, members)
        starts = min(max(200_000 // rows, 200), 2000) if starts is None else starts
        starts = checks.whole("starts", starts, 1, _core.intervals.MAX_STARTS)
        points = midpoints_and_half_widths(found.values)
        tries_both = standardize is None and clusters > 1 and len(found.variables) > 1
        scales = scales_of(points) if standardize else np.ones(len(found.variables))
        if standardize:
            points /= scales[:, None]
        sample = Sample.of(found.values, null, clusters, starts, bool(standardize), seed)
        search, agreement = Search(points, formula, seed, threads), None
        # The work of each stage, in rows times starts. Twins have no clusters, so their starts take more rounds.
        searching, testing = rows * starts, 3 * len(sample.points) * sample.starts * (permutations + 1)
        work = searching * (1 + tries_both) + testing
        with progress.stage(0, searching, work):
            best = search.best(clusters, starts)
        if tries_both:
            with progress.stage(searching, searching, work):
                standard = Search(points / scales_of(points)[:, None], formula, seed, threads).best(clusters, starts)
            agreement = _agreement(best, standard)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    with progress.listening(lambda _share: None):
        whole = search.best(1, 1)
    with progress.stage(work - testing, testing, work):
        baseline = sample.baseline(null, formula, permutations, seed, threads)

    criterion, total, sizes = float(best.terms.sum()), float(whole.terms.sum()), np.bincount(best.labels)
    by_variable = pl.DataFrame(
        {"variable": found.variables, "scale": scales, "total_inertia": whole.terms[0], "criterion": best.terms.sum(0)}
    )
    labels = best.labels + 1
    notes = [*_cautions(best, baseline, null, starts)]
    if found.others:
        notes.insert(0, f"Columns left out, as they hold no intervals: {columns.listed(found.others)}.")
    return IntervalsResult(
        name=name,
        criterion=criterion,
        total_inertia=total,
        between_inertia=max(total - criterion, 0.0) if formula.rule == "squares" else None,
        explained=1 - criterion / total if total else None,
        baseline=baseline,
        corrected_rand=None if classes is None else corrected_rand(members["class"].rank("dense").to_numpy(), labels),
        scaling_agreement=agreement,
        best_starts=best.best_starts,
        discarded_starts=best.discarded_starts,
        labels=labels,
        clusters=pl.DataFrame({"cluster": np.arange(1, clusters + 1), "size": sizes, "criterion": best.terms.sum(1)}),
        prototypes=_prototypes(best, found.variables, scales),
        variables=by_variable,
        members=members.with_columns(cluster=labels),
        bounds=found.values,
        conventions={
            "distance": distance,
            "clusters": clusters,
            "standardize": bool(standardize),
            "starts": starts,
            "null": null,
            "permutations": permutations,
        },
        seed=seed,
        notes=tuple(notes),
    )


def _read(
    table: Any, classes: str | Iterable[Hashable] | None, variables: Iterable[str] | None
) -> tuple[bounds.Bounds, pl.DataFrame]:
    """The intervals, and the rows' numbers, names and classes."""
    known: dict[str, pl.Series] = {}
    if columns.is_frame(table):
        frame = bounds.one_row_a_selection(columns.as_frame(table))
        if isinstance(classes, str):
            known["class"] = frame[columns.find_column(frame, classes)]
            frame = frame.drop(known["class"].name)
        found = bounds.of_frame(frame, variables)
        if naming := next((column for column in found.others if _names_rows(frame[column])), None):
            known = {"name": frame[naming].cast(pl.String)} | known
            found = replace(found, others=[column for column in found.others if column != naming])
    elif isinstance(classes, str) or variables is not None:
        raise InputError("an array has no named columns; give classes as a list, and slice out the variables")
    else:
        found = bounds.of_array(table)
    rows = len(found.values)
    if classes is not None:
        known["class"] = _checked_classes(known.get("class", classes), rows)
    return found, pl.DataFrame({"row": np.arange(1, rows + 1), **known})


def _names_rows(cells: pl.Series) -> bool:
    """Whether a column names the rows: its cells all differ, and are words or consecutive whole numbers."""
    if not (cells.dtype == pl.String or cells.dtype.is_integer()) or cells.drop_nulls().n_unique() < len(cells):
        return False
    if not bounds.has_numbers(cells):
        return True
    return bool((cells.cast(pl.Int64, strict=False).diff().slice(1).eq_missing(1)).all())


def _checked_classes(classes: Any, rows: int) -> pl.Series:
    if not isinstance(classes, Iterable):
        raise InputError(f"classes must be a column's name or a class for each row, not {classes!r}")
    given = columns.as_frame(classes)[:, -1] if columns.is_frame(classes) else columns.series_of("class", list(classes))
    labels = columns.as_text(given)
    if len(labels) != rows:
        raise InputError(f"{len(labels):,} classes were given for {rows:,} rows; give one a row")
    if (missing := labels.is_null()).any():
        raise InputError(f"data row {missing.arg_true()[0] + 1} has no class; give it one, or remove the row")
    distinct = labels.unique(maintain_order=True)
    if len(distinct) in (1, rows):
        cause = "all rows are of one class" if len(distinct) == 1 else "no two rows share a class"
        raise InputError(f"{cause}, so the classes cannot score a clustering; leave out {option('classes')}")
    # Single letters such as A and a may well be two classes.
    words = distinct.filter(distinct.str.len_chars() > 1)
    if len(alike := words.filter(words.str.to_lowercase().is_duplicated())):
        raise InputError(f"the classes {columns.listed(alike.to_list())} differ only in case; spell each one way")
    return labels


def _cluster_count(clusters: int | None, members: pl.DataFrame) -> int:
    if clusters is None and "class" not in members.columns:
        raise InputError(
            f"say how many clusters to form with {option('clusters')}, or name a column of known {option('classes')}"
        )
    count = checks.whole("clusters", members["class"].n_unique() if clusters is None else clusters)
    if count > members.height:
        raise InputError(f"{count:,} clusters need as many rows, and there are {members.height:,}; ask for fewer")
    return checks.whole("clusters", count, 1, _core.intervals.MAX_CLUSTERS)


def _agreement(plain: Partition, standard: Partition) -> float:
    """Either scaling can hide real clusters, and only the user knows whether the variables share a unit."""
    agreement = corrected_rand(plain.labels, standard.labels)
    if agreement < LEAST_AGREEMENT:
        raise InputError(
            f"the clusters depend on the variables' scales (corrected Rand {agreement:.2f} between the two ways); use "
            f"{option('standardize', True)} if the units differ, or {option('standardize', False)} if all share one"
        )
    return agreement


def _prototypes(best: Partition, variables: list[str], scales: NDArray[np.float64]) -> pl.DataFrame:
    clusters = len(best.midpoints)
    return pl.DataFrame(
        {
            "cluster": np.arange(1, clusters + 1).repeat(len(variables)),
            "variable": variables * clusters,
            "lower": ((best.midpoints - best.half_widths) * scales).ravel(),
            "upper": ((best.midpoints + best.half_widths) * scales).ravel(),
            "weight": best.weights.ravel(),
        }
    )


def _cautions(best: Partition, baseline: Baseline, null: Null, starts: int) -> Iterator[str]:
    clusters, variables = best.terms.shape
    if not best.terms.any() and clusters == 1:
        yield "All rows are the same, so no share of the inertia is defined."
    if not best.settled:
        yield "The best start was stopped after 300 rounds, while a few labels were still changing."
    if best.best_starts == 1 and starts > 1:
        yield "Only one start reached this criterion, so more starts may find a lower one."
    if baseline.p_value is None:
        reason = f"its {baseline.rows:,} rows could not fill the clusters"
        if clusters == 1:
            reason = "one cluster leaves nothing to test"
        elif variables == 1 and null == "shuffle":
            reason = "with one variable, a shuffle changes nothing"
        yield f"There is no baseline: {reason}."
