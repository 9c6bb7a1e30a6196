"""Cosines with centroids taken out. Every centroid is a mean of profiles, so inner products are all that is needed."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from symcore import _core

Centroid: TypeAlias = Literal["none", "shared", "sets"]
Floats: TypeAlias = NDArray[np.float64]


@dataclass(frozen=True)
class Cosines:
    """The figures of the documents or of one shuffled twin, a row per document. NaN stands for undefined.

    Attributes:
        ranked_sets: The two sets that are most alike, and `with_sets` their cosines.
        accuracy: The share of labelled documents that their own set ranks first.
    """

    matrix: Floats
    neighbours: NDArray[np.uint32]
    with_neighbours: Floats
    defined: NDArray[np.bool_]
    mean: float
    ranked_sets: NDArray[np.intp]
    with_sets: Floats
    accuracy: float


def measure(
    profiles: _core.similarity.Profiles,
    *,
    sets: NDArray[np.uint32],
    set_count: int,
    centroid: Centroid,
    keep: int,
    whole: bool,
    threads: int,
) -> Cosines:
    """Compare all profiles. `sets` holds `set_count` for a document without a label."""
    count = len(sets)
    own_centroid, with_centroids = np.zeros(count, np.uint32), np.zeros((count, 1))
    between_centroids = np.zeros((1, 1))
    if centroid == "shared":
        with_centroids = profiles.set_products(own_centroid, 1, threads)[:, None] / count
        between_centroids = with_centroids.mean(keepdims=True)

    ranked_sets, with_sets, accuracy = np.zeros((count, 0), np.intp), np.zeros((count, 0)), np.nan
    if set_count:
        products = profiles.set_products(sets, set_count, threads).reshape(count, set_count)
        sizes = np.bincount(sets, minlength=set_count)[:set_count]
        cosines = _with_sets(products, profiles.squares, with_centroids, sets, sizes)
        ranked_sets = np.argsort(-cosines, axis=1, kind="stable")[:, :2]
        with_sets = np.take_along_axis(cosines, ranked_sets, axis=1)
        # A set's only member cannot be left out of it, so nothing tests where it belongs.
        testable = np.append(sizes > 1, False)[sets]
        with_sets[(sets < set_count) & ~testable] = np.nan
        _drop_unrelated(with_sets, centroid != "shared")
        if testable.any():
            accuracy = float(((ranked_sets[:, 0] == sets) & ~np.isnan(with_sets[:, 0]))[testable].mean())
        if centroid == "sets":
            own_centroid = np.where(sets < set_count, sets, ranked_sets[:, 0]).astype(np.uint32)
            with_centroids = products / sizes
            means = _set_sums(with_centroids, sets) / sizes[:, None]
            between_centroids = (means + means.T) / 2

    matrix, neighbours, with_neighbours, sums = profiles.compare(
        own_centroid, with_centroids.ravel(), between_centroids.ravel(), keep, whole, threads
    )
    _drop_unrelated(with_neighbours, centroid == "none")
    defined = ~np.isnan(sums)
    pairs = int(defined.sum()) * (int(defined.sum()) - 1)
    return Cosines(
        matrix=matrix.reshape(count, -1),
        neighbours=neighbours.reshape(count, keep),
        with_neighbours=with_neighbours.reshape(count, keep),
        defined=defined,
        mean=float(np.nansum(sums)) / pairs if pairs else np.nan,
        ranked_sets=ranked_sets,
        with_sets=with_sets,
        accuracy=accuracy,
    )


def _drop_unrelated(cosines: Floats, plain: bool) -> None:
    """What shares no n-gram with a document is not its nearest, even if nothing is nearer."""
    if plain:
        cosines[cosines <= 0] = np.nan


def _set_sums(rows: Floats, sets: NDArray[np.uint32]) -> Floats:
    """A table with a column per set, summed over the rows of each set."""
    sums = np.zeros((rows.shape[1] + 1, rows.shape[1]))
    np.add.at(sums, sets, rows)
    return sums[:-1]


def _with_sets(
    products: Floats, squares: Floats, with_mean: Floats, sets: NDArray[np.uint32], sizes: NDArray[np.intp]
) -> Floats:
    """Each document's cosine with each set's centroid, from which the document itself is left out.

    `with_mean` is the column of products with the vector that is first subtracted from every profile.
    """
    floor = _core.similarity.NEGLIGIBLE * squares[:, None]
    offset = with_mean - with_mean.mean()
    products = products - offset * sizes - np.bincount(sets, with_mean[:, 0])[: len(sizes)]
    own = squares[:, None] - offset - with_mean
    member = sets[:, None] == np.arange(len(sizes))
    set_squares = (products * member).sum(axis=0) + member * (own - 2 * products)
    defined = (own > floor) & (set_squares > floor * sizes**2)
    lengths = np.sqrt(np.where(defined, own * set_squares, np.nan))
    cosines: Floats = ((products - member * own) / lengths).clip(-1, 1)
    # Leaving a document out of a set with which it shares nothing leaves rounding error.
    cosines[np.abs(cosines) < _core.similarity.NEGLIGIBLE] = 0
    return cosines
