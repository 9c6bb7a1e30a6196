"""Signs that have similar neighbours, and so may be variants of one sign or members of one class."""

from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from symcore.corpus import Corpus
from symcore.resampling import sampling
from symcore.resampling.comparison import Floats, adjusted_p_values
from symcore.resampling.job import Job
from symcore.resampling.nulls import Null
from symcore.resampling.runner import run
from symcore.resampling.settings import FEWEST_TWINS, Settings
from symcore.sequence.order.ladder import MOST_SIGNS_WALKED
from symcore.statistics.signs import Likeness

LEAST_COUNT, FEWEST_SIGNS = 10, 4
_NEIGHBOURS, _NEAREST, _HALVES = 150, 3, 30
# Two signs may be less unlike than in twins without being alike.
_LEAST_SIMILARITY = 0.25
_SCHEMA = {"first": pl.String, "second": pl.String} | dict.fromkeys(
    ["similarity", "null_mean", "p_adjusted", "stability"], pl.Float64
)


def alike(corpus: Corpus, settings: Settings, vocabulary: int) -> tuple[pl.DataFrame, int]:
    """The couples in which one sign is among the other's nearest, and the number of signs compared."""
    corpus = sampling.random_sample(corpus, MOST_SIGNS_WALKED, settings.seed)
    compared = min(int((corpus.counts >= LEAST_COUNT).sum()), vocabulary)
    if compared < FEWEST_SIGNS:
        return pl.DataFrame(schema=_SCHEMA), 0
    commonest = np.argsort(-corpus.counts, kind="stable")
    labels = pl.Series([str(corpus.labels[sign]) for sign in commonest[:compared]])
    # A sample renumbers the signs. As labels, their ranks in the whole corpus last.
    ranked = replace(corpus, labels=np.argsort(commonest).tolist())
    settings = replace(settings.drawing(FEWEST_TWINS), null=Null("runs"))

    def job(part: Corpus) -> Job:
        return Job.of(part, settings, Likeness(np.array(part.labels), compared, min(corpus.types, _NEIGHBOURS)))

    observed, twins = job(ranked).observe().rows[0][0], run(job(ranked), settings).rows[0]
    halves = (sampling.random_sample(ranked, corpus.tokens // 2, settings.seed, half + 1) for half in range(_HALVES))
    firsts, seconds = np.triu_indices(compared, 1)
    columns = (
        labels.gather(firsts),
        labels.gather(seconds),
        observed,
        np.ma.masked_invalid(twins).mean(axis=0).filled(np.nan),
        adjusted_p_values(_stretched(observed), _stretched(twins), "greater"),
        np.mean([_are_near(job(half).observe().rows[0][0], compared) for half in halves], axis=0),
    )
    table = pl.DataFrame(dict(zip(_SCHEMA, columns, strict=True)), nan_to_null=True)
    table = table.filter(_are_near(observed, compared))
    return table.sort("p_adjusted", -pl.col("similarity"), maintain_order=True), compared


def _stretched(cosines: Floats) -> Floats:
    """Fisher's transformation, without which a cosine could not stand far above twins that are already near 1."""
    return np.asarray(np.arctanh(cosines.clip(-0.9999, 0.9999)))


def _are_near(cosines: Floats, compared: int) -> NDArray[np.bool_]:
    """For each couple, whether its cosine is not small, and among the largest of one of its signs."""
    firsts, seconds = np.triu_indices(compared, 1)
    square = np.zeros((compared, compared))
    square[firsts, seconds] = square[seconds, firsts] = np.nan_to_num(cosines)
    # Among few signs, any would be one of the nearest three.
    limits = np.sort(square)[:, -min(_NEAREST, (compared - 1) // 3)]
    return np.asarray(cosines >= np.minimum(limits[firsts], limits[seconds]).clip(_LEAST_SIMILARITY))
