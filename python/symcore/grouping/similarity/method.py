"""Damashek's n-gram similarity of documents."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from symcore import _core, checks, progress
from symcore.by_group import groupable
from symcore.columns import listed
from symcore.corpus import Corpus
from symcore.errors import InputError, option
from symcore.grouping.similarity.cosines import Centroid, Cosines, Floats, measure
from symcore.grouping.similarity.documents import Signs, collect
from symcore.resampling.comparison import compare
from symcore.resampling.job import Job
from symcore.resampling.nulls import NullName
from symcore.resampling.settings import Settings
from symcore.result import Result
from symcore.text.documents import Strings

MAX_MATRIX = 5_000
_MAX_NEIGHBOUR_ROWS = 25_000_000
# A mean over many signs or pairs hardly varies from twin to twin, so a large collection needs few twins.
_MOST_TWINS, _SHUFFLED_SIGNS, _SHUFFLED_PAIRS = 100, 2_000_000, 5_000_000
_PAIR_NOTE = "Two documents centred on their own mean always have a cosine of -1, whatever they hold."


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Similarity(Result):
    """How alike documents are, beside the same documents with the signs of each shuffled.

    Attributes:
        names: The documents: first the unlabelled ones, then those of each set.
        matrix: Every cosine, masked where undefined; `None` if `neighbours` was given.
        neighbours: `document`, `rank`, `neighbour`, `similarity`, and the `shuffled` similarity at that rank.
        mean_similarity: The mean over all pairs of different documents, and `shuffled_mean_similarity` its twin.
        sorting: With sets, each `document`, its own `set`, its `nearest_set` and `runner_up`, and their similarities.
        accuracy: The share of labelled documents that go to their own set when left out of it, and
            `shuffled_accuracy` its twin.
        moved: The mean share of places at which a twin differs from the documents.
    """

    method: ClassVar[str] = "similarity"

    names: tuple[str, ...]
    matrix: np.ma.MaskedArray[Any, np.dtype[np.float64]] | None
    neighbours: pl.DataFrame
    mean_similarity: float | None
    shuffled_mean_similarity: float | None
    sorting: pl.DataFrame | None
    accuracy: float | None
    shuffled_accuracy: float | None
    moved: float | None


@groupable
def similarity(
    documents: Strings | Corpus = (),
    *,
    n: int = 5,
    signs: Signs = "characters",
    fold: bool = False,
    centroid: Centroid = "none",
    neighbours: int | None = None,
    sets: Mapping[str, Strings] | None = None,
    permutations: int | None = None,
    null: NullName | None = None,
    block: int | None = None,
    strata: str | Iterable[str] | None = None,
    rng: checks.Rng = 0,
    threads: int | None = None,
) -> Similarity:
    """The cosines between the n-gram counts of documents.

    Args:
        documents: Strings, a dict from name to string, or a corpus whose texts are the documents, named by id.
        n: The signs in an n-gram.
        signs: `characters` of any script, in lower case and with single spaces; or as in `symcore.parse`.
        fold: First reduce the text to a-z, space, full stop and comma.
        centroid: What to subtract from each profile: `none`, the `shared` mean of all documents (Acquaintance), or
            the mean of its own one of the `sets`.
        neighbours: Find this many nearest documents for each, and keep no matrix.
        sets: The documents of each label. Each of `documents` is sorted into the set that it is most like.
        permutations: How many times to shuffle the signs within every document; 0 for no baseline. By default from
            1 to 100, fewer for more text.
        null: What twins keep. By default each document's own signs (within).

    Examples:
        >>> similarity(["abab", "abba", "bbbb"], n=2).matrix[0].round(3).tolist()
        [1.0, 0.775, 0.0]
    """
    settings = Settings.of({**locals(), "permutations": 1}, null="within")
    n = checks.whole("n", n, 1, _core.similarity.LONGEST_GRAM)
    checks.choice("signs", signs, Signs)
    checks.choice("centroid", centroid, Centroid)
    if centroid == "sets" and not sets:
        raise InputError(f"{option('centroid', 'sets')} subtracts the mean of each labelled set; give {option('sets')}")
    corpus, lengths, set_numbers, foreign = collect(documents, sets or {}, signs, fold)
    names, set_names = list(lengths), list(map(str, sets or {}))
    unit = "signs" if isinstance(documents, Corpus) else signs
    usable = np.flatnonzero([length >= n for length in lengths.values()])
    _check_usable(set_numbers[usable], set_names, foreign, f"{n} {unit}")
    keep = _neighbours_to_keep(neighbours, len(names), len(usable))
    if permutations is None:
        affordable = min(_SHUFFLED_SIGNS // corpus.tokens, _SHUFFLED_PAIRS // len(usable) ** 2)
        permutations = min(max(affordable, 1), _MOST_TWINS)
    permutations = checks.whole("permutations", permutations, 0, checks.MAX_PERMUTATIONS)
    settings = replace(settings, permutations=permutations)
    job = Job.of(corpus, settings)

    def run(number: int, arrangement: Corpus) -> Cosines:
        with progress.stage(number, 1, permutations + 1):
            return measure(
                _core.similarity.Profiles(arrangement.core, n),
                sets=set_numbers[usable],
                set_count=len(set_names),
                centroid=centroid,
                keep=keep,
                whole=neighbours is None and not number,
                threads=settings.threads,
            )

    observed = run(0, corpus)
    means, accuracies, with_neighbours = [], [], np.zeros_like(observed.with_neighbours)
    for twin in map(run, range(1, permutations + 1), job.corpora(0, permutations, settings.threads)):
        means.append(twin.mean)
        accuracies.append(twin.accuracy)
        # Where a twin has no neighbour at some rank, its similarity there counts as 0.
        with_neighbours += np.nan_to_num(twin.with_neighbours)
    shuffled = np.where(observed.defined[:, None], with_neighbours / (permutations or np.nan), np.nan)
    sizes = np.bincount(set_numbers[usable])[: len(set_names)]
    centres_a_pair = (centroid == "shared" and len(usable) == 2) or (centroid == "sets" and 2 in sizes)
    mean, accuracy = compare(observed.mean, means), compare(observed.accuracy, accuracies)
    return Similarity(
        names=tuple(names),
        matrix=_matrix(observed, usable, len(names)) if neighbours is None else None,
        neighbours=_neighbours(observed, shuffled, usable, names),
        mean_similarity=mean.observed,
        shuffled_mean_similarity=mean.null_mean,
        sorting=_sorting(observed, usable, names, set_numbers, set_names) if sets else None,
        accuracy=accuracy.observed,
        shuffled_accuracy=accuracy.null_mean,
        moved=job.moved(),
        conventions={"n": n, "signs": unit, "fold": fold, "centroid": centroid, **settings.conventions},
        seed=settings.seed,
        notes=_notes(names, foreign, usable, observed, f"{n} {unit}") + (_PAIR_NOTE,) * centres_a_pair,
    )


def _check_usable(usable_sets: NDArray[np.uint32], set_names: list[str], foreign: NDArray[np.bool_], gram: str) -> None:
    if len(foreign) < 2:
        paragraphs = option("texts", "paragraph")
        raise InputError(f"similarity needs two documents or more; name more files, or read one with {paragraphs}")
    unfolded = f"leave out {option('fold', True)}, which keeps only Latin letters"
    advice = unfolded if foreign.any() else f"lower {option('n')}"
    if len(usable_sets) < 2:
        raise InputError(f"fewer than two of the {len(foreign):,} documents have {gram} or more; {advice}")
    for number in np.setdiff1d(range(len(set_names)), usable_sets):
        raise InputError(f"the set {set_names[number]!r} has no document of {gram}; remove it, or {advice}")


def _neighbours_to_keep(neighbours: int | None, documents: int, usable: int) -> int:
    if neighbours is None and documents > MAX_MATRIX:
        raise InputError(
            f"a matrix holds at most {MAX_MATRIX:,} documents, not {documents:,}; "
            f"give {option('neighbours', 5)} for the nearest five to each"
        )
    keep = 1 if neighbours is None else min(checks.whole("neighbours", neighbours), usable - 1)
    return checks.whole(f"neighbours for {documents:,} documents", keep, 1, _MAX_NEIGHBOUR_ROWS // documents)


def _for_all(rows: NDArray[Any], usable: NDArray[np.intp], documents: int) -> Floats:
    """The rows of the usable documents among NaN rows for the others."""
    table = np.full((documents, rows.shape[1]), np.nan)
    table[usable] = rows
    return table


def _names_where(names: list[str], numbers: Floats, similarities: Floats) -> pl.Series:
    known = pl.Series(np.where(np.isnan(similarities), np.nan, numbers).ravel(), nan_to_null=True)
    return pl.Series(names, dtype=pl.String).gather(known.cast(pl.UInt32))


def _matrix(
    observed: Cosines, usable: NDArray[np.intp], documents: int
) -> np.ma.MaskedArray[Any, np.dtype[np.float64]]:
    matrix = observed.matrix
    if len(usable) < documents:
        matrix = _for_all(_for_all(matrix, usable, documents).T, usable, documents)
    return np.ma.masked_array(matrix, np.isnan(matrix))


def _neighbours(observed: Cosines, shuffled: Floats, usable: NDArray[np.intp], names: list[str]) -> pl.DataFrame:
    numbers, similarities, shuffled = (
        _for_all(rows, usable, len(names)) for rows in (usable[observed.neighbours], observed.with_neighbours, shuffled)
    )
    documents, ranks = np.indices(numbers.shape).reshape(2, -1)
    columns = {
        "document": pl.Series(names, dtype=pl.String).gather(documents),
        "rank": ranks + 1,
        "neighbour": _names_where(names, numbers, similarities),
        "similarity": similarities.ravel(),
        "shuffled": shuffled.ravel(),
    }
    return pl.DataFrame(columns, nan_to_null=True)


def _sorting(
    observed: Cosines, usable: NDArray[np.intp], names: list[str], set_numbers: NDArray[np.uint32], set_names: list[str]
) -> pl.DataFrame:
    numbers, similarities = (
        _for_all(rows, usable, len(names)).T for rows in (observed.ranked_sets, observed.with_sets)
    )
    columns = {
        "document": names,
        "set": pl.Series([*set_names, None]).gather(set_numbers),
        "nearest_set": _names_where(set_names, numbers[0], similarities[0]),
        "similarity": similarities[0],
        "runner_up": _names_where(set_names, numbers[1], similarities[1]),
        "runner_up_similarity": similarities[1],
    }
    return pl.DataFrame(columns, nan_to_null=True)


def _notes(
    names: list[str], foreign: NDArray[np.bool_], usable: NDArray[np.intp], observed: Cosines, gram: str
) -> tuple[str, ...]:
    short = np.setdiff1d(np.flatnonzero(~foreign), usable)
    reasons = {
        f"Undefined, being shorter than {gram}": short,
        "Undefined, because folding to a-z drops most of the text": np.flatnonzero(foreign),
        "Undefined, being equal to the centroid that is subtracted": usable[~observed.defined],
        "Like no other document, so without a neighbour": usable[
            observed.defined & np.isnan(observed.with_neighbours[:, 0])
        ],
        "Not sorted, being like no set or the only member of one": usable[np.isnan(observed.with_sets[:, :1]).any(1)],
    }
    return tuple(f"{why}: {listed([names[at] for at in numbers])}." for why, numbers in reasons.items() if len(numbers))
