"""The figures that `order` and `panel` report for a corpus."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, get_args

import numpy as np
from numpy.typing import NDArray

from symcore import _core
from symcore.sequence.conventions import bounded
from symcore.sequence.duplicates import duplicate_share
from symcore.sequence.measurement import Measurement

if TYPE_CHECKING:
    import polars as pl

# Entropies closer than this are tied. Each is right to 5e-13 bits, and a null of a billion signs spreads over 1e-9.
TIE = 2e-12


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Contrast:
    """An entropy beside its twins' entropies, in bits.

    Attributes:
        entropy: How uncertain a sign is, given its context.
        null_mean: The twins' mean entropy.
        null_sd: Their standard deviation; undefined for one twin.
        order_bits: `null_mean - entropy`, the order that can be detected at this sample size.
        z: `order_bits / null_sd`; undefined if the twins do not vary.
        p_value: (1 + twins at or below the entropy) / (1 + twins).
        ljz_p: The share of twins strictly above it: Lee, Jonathan and Ziman's P.
    """

    entropy: float
    null_mean: float
    null_sd: float | None
    order_bits: float
    z: float | None
    p_value: float
    ljz_p: float


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Figures(Contrast):
    """A corpus's sizes, its contrast with its twins, and the writing rule's answer.

    Attributes:
        texts: The number of texts.
        tokens: The number of signs.
        types: The number of distinct signs, with the two markers if there are any.
        relative_entropy: `entropy / log2(types)`; undefined for one type.
        c_r: The rule's gate statistic.
        u_r: The rule's sorting statistic; undefined unless pair types outnumber sign types.
        verdict: What the rule calls the corpus.
        gate_share: The share of twins that pass the rule's gate.
        repetition_rate: Sproat's rate; undefined if no text repeats a sign.
        duplicate_share: The share of texts that repeat an earlier one.
    """

    texts: int
    tokens: int
    types: int
    relative_entropy: float | None
    c_r: float
    u_r: float | None
    verdict: str
    gate_share: float
    repetition_rate: float | None
    duplicate_share: float


def contrast(entropy: float, twins: NDArray[np.float64]) -> Contrast:
    varies = np.ptp(twins) > TIE
    mean = float(twins.mean() if varies else twins[0])
    spread = float(twins.std(ddof=1)) if varies else 0.0
    order_bits = mean - entropy if abs(mean - entropy) > TIE else 0.0
    above = int(np.count_nonzero(twins > entropy + TIE))
    return Contrast(
        entropy=entropy,
        null_mean=mean,
        null_sd=spread if len(twins) > 1 else None,
        order_bits=order_bits,
        z=order_bits / spread if varies else None,
        p_value=(1 + len(twins) - above) / (1 + len(twins)),
        ljz_p=above / len(twins),
    )


def figures(job: Measurement, twins: NDArray[np.float64], gate_share: float) -> Figures:
    corpus, core = job.corpus, bounded(job.corpus, job.boundaries)
    rule, types = _core.engine.observe(core, 1), len(core.counts)
    entropy = rule.entropy if job.is_plug_in_pairs else job.observed()
    return Figures(
        **vars(contrast(entropy, twins)),
        texts=corpus.texts,
        tokens=corpus.tokens,
        types=types,
        relative_entropy=entropy / math.log2(types) if types > 1 else None,
        c_r=rule.c_r,
        u_r=rule.u_r,
        verdict=rule.verdict,
        gate_share=gate_share,
        repetition_rate=_core.engine.repetition_rate(corpus.core),
        duplicate_share=duplicate_share(corpus),
    )


def marker_note(job: Measurement, verdict: str) -> str | None:
    """A sentence if the other choice of boundaries would change the rule's verdict."""
    marked = job.boundaries == "markers"
    other = _core.engine.observe(bounded(job.corpus, "none" if marked else "markers"), 1).verdict
    if other == verdict:
        return None
    return f"{'Without' if marked else 'With'} start and end markers, the rule would say {other}, not {verdict}."


def as_frame(rows: Iterable[Mapping[str, Any]], kind: type[Contrast], leading: Mapping[str, type]) -> "pl.DataFrame":
    """Rows with the `leading` columns, the sizes, and then the other fields of `kind`."""
    import polars as pl

    ordered = sorted(fields(kind), key=lambda field: field.type is not int)
    schema: dict[str, Any] = {**leading, **{field.name: (*get_args(field.type), field.type)[0] for field in ordered}}
    return pl.DataFrame([[row[name] for name in schema] for row in rows], schema, orient="row")
