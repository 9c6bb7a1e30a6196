"""Damashek's n-gram similarity of documents."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np
import polars as pl
import polars.selectors as cs
from numpy.typing import NDArray

from symcore import _core, checks, progress
from symcore.by_group import groupable
from symcore.columns import listed
from symcore.corpus import Corpus
from symcore.errors import InputError, option
from symcore.grouping.similarity.cosines import Centroid, Cosines, Floats, measure
from symcore.grouping.similarity.documents import Collection, Lines, Signs, collect, gathered
from symcore.resampling.comparison import compare
from symcore.resampling.job import Job
from symcore.resampling.nulls import NullName
from symcore.resampling.settings import Settings
from symcore.result import Result
from symcore.text.documents import Documents, Strings

RankBy: TypeAlias = Literal["corrected", "damashek"]

MAX_MATRIX = 5_000
# Every pair is compared, so time grows with the square of this.
MAX_UNASKED = 30_000
_MAX_NEIGHBOUR_ROWS = 25_000_000
# A mean over many signs or pairs hardly varies from twin to twin, so a large collection needs few twins.
_MOST_TWINS, _SHUFFLED_SIGNS, _SHUFFLED_PAIRS = 100, 2_000_000, 5_000_000
_PAIR_NOTE = "Two documents centred on their own mean always have a cosine of -1, whatever they hold."


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Similarity(Result):
    """How alike documents are, beside the same documents with the signs of each shuffled.

    Attributes:
        names: The documents: first the unlabelled ones, then those of each set.
        matrix: Damashek's cosine of every pair, masked where undefined; `None` if `neighbours` was given.
        neighbours: `document`, `rank`, `neighbour`, Damashek's `similarity`, the `shuffled` similarity at that rank,
            and the cosine `corrected` for length, which sets the rank.
        mean_similarity: The mean over all pairs of different documents, and `shuffled_mean_similarity` its twin.
        sorting: With sets, each `document`, its own `set`, its `nearest_set` and `runner_up`, and both cosines of each.
        recalls: For each `set`, its `documents` and the `recall`: the share that return to it when left out of it.
        balanced_accuracy: The mean of the recalls, and `shuffled_balanced_accuracy` its twin.
        accuracy: Their mean weighted by size, and `shuffled_accuracy` its twin.
        moved: The mean share of places at which a twin differs from the documents.
    """

    method: ClassVar[str] = "similarity"

    names: tuple[str, ...]
    matrix: np.ma.MaskedArray[Any, np.dtype[np.float64]] | None
    neighbours: pl.DataFrame
    mean_similarity: float | None
    shuffled_mean_similarity: float | None
    sorting: pl.DataFrame | None
    recalls: pl.DataFrame | None
    balanced_accuracy: float | None
    shuffled_balanced_accuracy: float | None
    accuracy: float | None
    shuffled_accuracy: float | None
    moved: float | None


@groupable
def similarity(
    documents: Strings | Corpus = (),
    *,
    n: int = 5,
    signs: Signs = "characters",
    lines: Lines | None = None,
    fold: bool = False,
    centroid: Centroid = "none",
    neighbours: int | None = None,
    sets: Mapping[str, Strings] | None = None,
    rank_by: RankBy = "corrected",
    keep_copies: bool = False,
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
        lines: Whether n-grams stay inside lines (`apart`) or span them. By default only tokens are kept apart.
        fold: First reduce the text to a-z, space, full stop and comma.
        centroid: What to subtract from each profile: `none`, the `shared` mean of all documents (Acquaintance), or
            the mean of its own one of the `sets`.
        neighbours: Find this many nearest documents for each, and keep no matrix.
        sets: The documents of each label. Each of `documents` is sorted into the set that it is most like.
        rank_by: What chooses the nearest documents and sets: a cosine `corrected` for length, or that of `damashek`,
            which favours long documents and large sets.
        keep_copies: Count every copy of a document in a set, so that copies help to sort each other.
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
    checks.choice("rank_by", rank_by, RankBy)
    lines = lines or ("apart" if signs == "tokens" else "joined")
    checks.choice("lines", lines, Lines)
    if centroid == "sets" and not sets:
        raise InputError(f"{option('centroid', 'sets')} subtracts the mean of each labelled set; give {option('sets')}")
    every: Documents | Corpus
    if not isinstance(documents, Corpus):
        every, labels = gathered(documents, sets or {})
    elif sets or fold or signs != "characters":
        raise InputError("a Corpus is compared sign by sign as it is; give strings to use sets, signs or fold")
    else:
        every, labels = documents, np.zeros(documents.texts, np.uint32)
    _check_size(len(every), neighbours, permutations)
    set_names = list(map(str, sets or {}))
    found = collect(every, labels, len(set_names), signs, lines, fold)
    corpus, names, grams = found.corpus, found.names, found.grams(n)
    unit = "signs" if isinstance(documents, Corpus) else signs
    gram = f"{n} {unit}" + " in a line" * (len(found.owners) > len(names))
    usable = np.flatnonzero(grams)
    filled = _filled_sets(found, usable, set_names, gram)
    copies = found.copies[usable] & (not keep_copies)
    members = np.where(np.isin(labels[usable], filled) & ~copies, np.searchsorted(filled, labels[usable]), len(filled))
    cuts = np.cumsum(found.line_lengths, dtype=np.uint32)
    keep = 1 if neighbours is None else min(checks.whole("neighbours", neighbours), len(usable) - 1)
    checks.whole(f"neighbours for {len(names):,} documents", keep, 1, _MAX_NEIGHBOUR_ROWS // len(names))
    if permutations is None:
        affordable = min(_SHUFFLED_SIGNS // corpus.tokens, _SHUFFLED_PAIRS // len(usable) ** 2)
        permutations = min(max(affordable, 1), _MOST_TWINS)
    permutations = checks.whole("permutations", permutations, 0, checks.MAX_PERMUTATIONS)
    settings = replace(settings, permutations=permutations)
    job = Job.of(corpus, settings)

    twins = job.corpora(0, permutations, settings.threads)

    def run(number: int) -> Cosines:
        with progress.stage(number, 0, permutations + 1):
            arrangement = next(twins) if number else corpus
        with progress.stage(number, 0.3, permutations + 1):
            profiles = _core.similarity.Profiles(arrangement.core, cuts, n)
        with progress.stage(number + 0.3, 0.7, permutations + 1):
            return measure(
                profiles,
                noise=1 / grams[usable] if rank_by == "corrected" else None,
                sets=members.astype(np.uint32),
                set_count=len(filled),
                centroid=centroid,
                keep=keep,
                whole=neighbours is None and not number,
                threads=settings.threads,
            )

    with progress.stage(0, 0, 1):
        moved = job.moved()
    observed = run(0)
    observed.with_sets[copies] = observed.set_scores[copies] = np.nan
    summaries, with_neighbours = np.empty((3, permutations)), np.zeros_like(observed.with_neighbours)
    for number, twin in enumerate(map(run, range(1, permutations + 1))):
        summaries[:, number] = twin.mean, twin.accuracy, twin.balanced_accuracy
        # Where a twin has no neighbour at some rank, its similarity there counts as 0.
        with_neighbours += np.nan_to_num(twin.with_neighbours)
    shuffled = np.where(observed.defined[:, None], with_neighbours / (permutations or np.nan), np.nan)
    sizes = np.bincount(members)[: len(filled)]
    centres_a_pair = (centroid == "shared" and len(usable) == 2) or (centroid == "sets" and 2 in sizes)
    mean, accuracy, balanced = map(compare, (observed.mean, observed.accuracy, observed.balanced_accuracy), summaries)
    recalls = {"set": [set_names[number] for number in filled], "documents": sizes, "recall": observed.recalls}
    nearest, sorting = _neighbours(observed, shuffled, usable, names), None
    if sets:
        sorting = _sorting(observed, usable, found, set_names, filled)
    if rank_by == "damashek":
        scores = cs.ends_with("corrected")
        nearest, sorting = nearest.drop(scores), None if sorting is None else sorting.drop(scores)
    stated = {"n": n, "signs": unit, "lines": lines, "fold": fold, "centroid": centroid, "rank_by": rank_by}
    return Similarity(
        names=tuple(names),
        matrix=_matrix(observed, usable, len(names)) if neighbours is None else None,
        neighbours=nearest,
        mean_similarity=mean.observed,
        shuffled_mean_similarity=mean.null_mean,
        sorting=sorting,
        recalls=pl.DataFrame(recalls, nan_to_null=True) if sets else None,
        balanced_accuracy=balanced.observed,
        shuffled_balanced_accuracy=balanced.null_mean,
        accuracy=accuracy.observed,
        shuffled_accuracy=accuracy.null_mean,
        moved=moved,
        conventions={**stated, "keep_copies": bool(keep_copies), **settings.conventions},
        seed=settings.seed,
        notes=_notes(found, usable, copies, observed, gram) + (_PAIR_NOTE,) * centres_a_pair,
    )


def _check_size(documents: int, neighbours: int | None, permutations: int | None) -> None:
    if documents < 2:
        paragraphs = option("texts", "paragraph")
        raise InputError(f"similarity needs two documents or more; name more files, or read one with {paragraphs}")
    if neighbours is None and documents > MAX_MATRIX:
        raise InputError(
            f"a matrix holds at most {MAX_MATRIX:,} documents, not {documents:,}; "
            f"give {option('neighbours', 5)} for the nearest five to each"
        )
    if permutations is None and documents > MAX_UNASKED:
        raise InputError(
            f"{documents:,} documents are over the limit of {MAX_UNASKED:,}, and have "
            f"{(documents / MAX_UNASKED) ** 2:,.1f} times as many pairs; give fewer, or "
            f"{option('permutations', 0)} to compare them all the same"
        )


def _filled_sets(found: Collection, usable: NDArray[np.intp], set_names: list[str], gram: str) -> NDArray[np.intp]:
    """The numbers of the sets that take part, which are those that hold an n-gram."""
    unfolded = f"leave out {option('fold', True)}, which keeps only Latin letters"
    advice = unfolded if found.foreign.any() else f"lower {option('n')}"
    if len(found.owners) > len(found.names):
        advice += f", or give {option('lines', 'joined')}"
    if len(usable) < 2:
        raise InputError(f"fewer than two of the {len(found.names):,} documents have {gram} or more; {advice}")
    is_filled = np.isin(range(len(set_names)), found.labels[usable])
    if set_names and is_filled.sum() < 2:
        raise InputError(f"the set {set_names[is_filled.argmin()]!r} has no document of {gram}; add one, or {advice}")
    return np.flatnonzero(is_filled)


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
    tables = usable[observed.neighbours], observed.with_neighbours, shuffled, observed.neighbour_scores
    numbers, similarities, shuffled, scores = (_for_all(rows, usable, len(names)) for rows in tables)
    documents, ranks = np.indices(numbers.shape).reshape(2, -1)
    columns = {
        "document": pl.Series(names, dtype=pl.String).gather(documents),
        "rank": ranks + 1,
        "neighbour": _names_where(names, numbers, similarities),
        "similarity": similarities.ravel(),
        "shuffled": shuffled.ravel(),
        "corrected": scores.ravel(),
    }
    return pl.DataFrame(columns, nan_to_null=True)


def _sorting(
    observed: Cosines, usable: NDArray[np.intp], found: Collection, set_names: list[str], filled: NDArray[np.intp]
) -> pl.DataFrame:
    tables = filled[observed.ranked_sets], observed.with_sets, observed.set_scores
    numbers, similarities, scores = (_for_all(rows, usable, len(found.names)).T for rows in tables)
    columns = {
        "document": found.names,
        "set": pl.Series([*set_names, None]).gather(found.labels),
        "nearest_set": _names_where(set_names, numbers[0], similarities[0]),
        "similarity": similarities[0],
        "runner_up": _names_where(set_names, numbers[1], similarities[1]),
        "runner_up_similarity": similarities[1],
        "corrected": scores[0],
        "runner_up_corrected": scores[1],
    }
    return pl.DataFrame(columns, nan_to_null=True)


def _notes(
    found: Collection, usable: NDArray[np.intp], copies: NDArray[np.bool_], observed: Cosines, gram: str
) -> tuple[str, ...]:
    names, foreign, unsorted = found.names, found.foreign, np.isnan(observed.with_sets[:, :1]).any(1)
    short = np.setdiff1d(np.flatnonzero(~foreign), usable)
    reasons = {
        f"Undefined, being shorter than {gram}": short,
        "Undefined, because folding to a-z drops most of the text": np.flatnonzero(foreign),
        "Undefined, being equal to the centroid that is subtracted": usable[~observed.defined],
        "Like no other document, so without a neighbour": usable[
            observed.defined & np.isnan(observed.with_neighbours[:, 0])
        ],
        "Not sorted, being like no set or the only member of one": usable[unsorted & ~copies],
        "Not sorted, being a copy of another member of its set": usable[copies],
    }
    return tuple(f"{why}: {listed([names[at] for at in numbers])}." for why, numbers in reasons.items() if len(numbers))
