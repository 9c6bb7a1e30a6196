"""What each gap may have held, and how often such guesses are right."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import ClassVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from symcore import _core, checks, progress
from symcore.by_group import groupable
from symcore.corpus import Corpus
from symcore.errors import option
from symcore.resampling import sampling
from symcore.resampling.comparison import Floats
from symcore.result import Result
from symcore.sequence.prediction import held_out
from symcore.sequence.prediction.reliability import calibrated, reliability
from symcore.sequence.prediction.windows import UNKNOWN, blind_sides, blinded, windows

_FEWEST_SIGNS = 100
_HIGHEST_CHOSEN = 5
# By default at most about so many candidates are scored for the masks, but so many signs are masked in any case.
_MOST_SCORED, _FEWEST_MASKS = 2_000_000, 10_000
_SHOWN_AROUND = 3


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class RestoreResult(Result):
    """Candidates for each lost sign, and how well known signs are restored when they are masked.

    Attributes:
        name: The corpus's name.
        texts: The number of texts, or pieces between gaps, that the model learned from.
        tokens: Their signs.
        types: Their distinct signs.
        finding: How far the candidates can be trusted, in plain sentences.
        order: The signs of context that the model uses.
        masks: How many known signs were masked, one at a time.
        accuracy: The share of them for which the first choice was right, and `accuracy_error` its standard error.
        top5_accuracy: The share that were among the first five choices.
        baseline_accuracy: The share that are the commonest sign.
        reliability: For bands of first choices, the number of `masks`, their mean `probability` and their `accuracy`.
        gaps: A row for each lost sign: its text's `id`, its `position` there from 1, up to three signs `before` and
            `after` it, the best `sign` and its `probability`, and five `candidates`, each a `sign` and `probability`.
    """

    method: ClassVar[str] = "restore"

    name: str
    texts: int
    tokens: int
    types: int
    finding: str = ""
    order: int
    masks: int = 0
    accuracy: float | None = None
    accuracy_error: float | None = None
    top5_accuracy: float | None = None
    baseline_accuracy: float | None = None
    reliability: pl.DataFrame = field(default_factory=pl.DataFrame)
    gaps: pl.DataFrame


@groupable
def restore(
    corpus: Corpus,
    *,
    order: int | None = None,
    masks: int | None = None,
    unique: bool = True,
    rng: checks.Rng = 0,
) -> RestoreResult:
    """Rank the signs that each gap may have held, and measure the method on known signs that it masks.

    Args:
        corpus: The texts, read with `gap` to name the sign that stands for a lost one.
        order: The signs of context, up to 20. By default the order up to 5 that best predicts held-out texts.
        masks: The most known signs to mask. By default 10,000, and more if there are under 200 types.
        unique: Whether to count copies once. Otherwise a masked text is restored from its own copies.
    """
    seed, corpus = checks.seed(rng), sampling.checked(corpus)
    known = sampling.distinct_without_fragments(corpus, seed) if unique else corpus
    most = max(_MOST_SCORED // known.types, _FEWEST_MASKS) if masks is None else masks
    most = checks.whole("masks", most, _FEWEST_SIGNS)
    core, folds = held_out.with_gaps(known), held_out.Folds.of(known)
    if order is None:
        with progress.stage(0, 1, 3):
            used = int(_core.prediction.held_out_bits(core, _HIGHEST_CHOSEN, True, folds.cuts).sum(axis=0).argmin())
    else:
        used = checks.whole("order", order, 0, _core.prediction.MAX_ORDER)

    whole = corpus.whole_texts()
    is_lost = np.array([label in corpus.known.lost_labels for label in whole.labels])[whole.signs]
    lost = np.flatnonzero(is_lost)
    at_gaps = windows(whole, lost, used, known)
    sides = blind_sides(at_gaps)
    masked = _core.twins.permutation(known.tokens, seed, "sample", 0)[:most].astype(np.intp)
    masked = masked[: len(masked) * (known.tokens >= _FEWEST_SIGNS)]
    at_masks, own_folds = windows(known, masked, used, known), np.searchsorted(folds.cuts, masked, "right") - 1
    # A gap beside another gap is harder, so it is calibrated on masks that are blind on the same sides.
    kinds = sorted({0, *sides.tolist()})
    asked = np.concatenate([at_gaps, *(blinded(at_masks, kind) for kind in kinds)])
    asked_folds = np.concatenate([np.full(len(lost), UNKNOWN), *[own_folds] * len(kinds)]).astype(np.uint32)
    with progress.stage(1, 2, 3):
        signs, shares = _core.prediction.rank(core, used, asked, asked_folds, folds.cuts)

    truth = known.signs[masked]
    shape = len(kinds), len(masked), signs.shape[1]
    hits, trial_shares = signs[len(lost) :].reshape(shape) == truth[:, None], shares[len(lost) :].reshape(shape)
    probabilities = np.full((len(lost), shape[2]), np.nan)
    for place, kind in enumerate(kinds if len(masked) else ()):
        alike = (blind_sides(at_masks) | kind) == kind
        alike |= np.count_nonzero(alike) < _FEWEST_SIGNS
        trials = trial_shares[place, alike], hits[place, alike]
        probabilities[sides == kind] = calibrated(shares[: len(lost)][sides == kind], *trials)
    result = RestoreResult(
        name=corpus.name,
        texts=known.texts,
        tokens=known.tokens,
        types=known.types,
        order=used,
        gaps=_gaps(whole, lost, known, signs[: len(lost)], probabilities),
        seed=seed,
        conventions={"order": used, "unique": bool(unique), "left_out": folds.unit},
    )
    helps = False
    if len(masked):
        right, commonest = hits[0, :, 0], truth == known.counts.argmax()
        sizes = np.bincount(own_folds)
        helps = held_out.is_gain(np.bincount(own_folds, right.astype(float) - commonest), sizes)
        result = replace(
            result,
            masks=len(masked),
            accuracy=float(right.mean()),
            accuracy_error=held_out.mean_and_error(np.bincount(own_folds, right), sizes)[1],
            top5_accuracy=float(hits[0].any(axis=1).mean()),
            baseline_accuracy=float(commonest.mean()),
            reliability=reliability(trial_shares[0], hits[0], own_folds),
        )
    notes = _notes(result, corpus.texts - known.texts)
    return replace(result, finding=" ".join(_finding(result, helps)), notes=tuple(notes))


def _gaps(
    whole: Corpus, lost: NDArray[np.intp], known: Corpus, signs: NDArray[np.uint32], probabilities: Floats
) -> pl.DataFrame:
    def named(numbers: NDArray[np.uint32], labels: Corpus) -> pl.Series:
        """Row after row, with null for a marker or what is unknown."""
        names = pl.Series([*map(str, labels.labels), None], dtype=pl.String)
        return names.gather(np.minimum(numbers, labels.types).ravel())

    def rows(values: pl.Series, width: int) -> pl.Series:
        return values.reshape((len(lost), width)).arr.to_list()

    texts, around = np.searchsorted(whole.offsets, lost, "right") - 1, windows(whole, lost, _SHOWN_AROUND, whole)
    context = {
        name: rows(named(part, whole), _SHOWN_AROUND).list.drop_nulls().list.join(" ")
        for name, part in (("before", around[:, :_SHOWN_AROUND]), ("after", around[:, _SHOWN_AROUND + 1 :]))
    }
    ranked = pl.DataFrame({"sign": named(signs, known), "probability": probabilities.ravel()}, nan_to_null=True)
    candidates = rows(ranked.to_struct(), signs.shape[1]).list.filter(pl.element().struct["sign"].is_not_null())
    places = {"id": whole.metadata["id"].gather(texts), "position": lost - whole.offsets[texts] + 1}
    best = ranked.gather_every(signs.shape[1]).to_dict()
    return pl.DataFrame({**places, **context, **best, "candidates": candidates})


def _finding(result: RestoreResult, helps: bool) -> Iterator[str]:
    if result.accuracy is None:
        yield (
            f"There are too few signs to tell how often a guess is right: {result.tokens} in distinct texts, where "
            f"{_FEWEST_SIGNS} are needed. So the candidates have no probabilities."
        )
        return
    yield (
        f"When a known sign is masked, the first choice is right {result.accuracy:.1%} of the time, and one of the "
        f"first five {result.top5_accuracy:.1%}."
    )
    verdict = "That is better than" if helps else "Nothing shows that this is better than"
    yield f"{verdict} always guessing the commonest sign ({result.baseline_accuracy:.1%})."
    if lost := len(result.gaps):
        probabilities = result.gaps["probability"]
        yield (
            f"Lost signs: {lost:,}. If they are like the known ones, expect about {probabilities.sum():,.0f} of the "
            f"first choices to be right. The probability is over a half for {(probabilities > 0.5).sum():,}."
        )


def _notes(result: RestoreResult, copies: int) -> Iterator[str]:
    if copies:
        yield f"Left out of the model and the masks: {copies:,} texts that are copies, or fragments that could be."
    if 0 < result.masks < result.tokens:
        yield f"Masked: {result.masks:,} of the {result.tokens:,} known signs, at random. See {option('masks')}."
    if result.gaps.is_empty():
        yield f"No sign is marked as lost. Name the sign that stands for one with {option('gap')} when reading."
