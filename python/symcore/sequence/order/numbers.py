"""The numbers that `order` and `panel` report for a corpus."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any, get_args

import numpy as np

from symcore.corpus import Corpus
from symcore.resampling.comparison import Floats, compare
from symcore.resampling.job import Job, Values
from symcore.resampling.sampling import share_of_copies
from symcore.resampling.settings import Settings
from symcore.statistics import rule
from symcore.statistics.entropy import Entropy
from symcore.statistics.repetition_rate import RepetitionRate

if TYPE_CHECKING:
    import polars as pl

# The published P used this many twins. They also suffice for a mean or a share.
FEW_TWINS = 1000


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Contrast:
    """An entropy beside its twins' entropies, in bits.

    Attributes:
        entropy: How uncertain a sign is, given its context.
        null_mean: The twins' mean entropy.
        null_sd: Their standard deviation; undefined for one twin.
        order_bits: `null_mean - entropy`, the dependence that can be detected at this sample size.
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
class Numbers(Contrast):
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
        moved: The mean share of places at which a twin differs from the corpus.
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
    moved: float | None


def contrast(entropy: float, twins: Floats) -> Contrast:
    found = compare(entropy, twins, "less")
    assert found.null_mean is not None and found.p_value is not None
    return Contrast(
        entropy=float(entropy),
        null_mean=found.null_mean,
        null_sd=found.null_sd,
        order_bits=found.null_mean - float(entropy),
        z=None if found.z is None else 0 - found.z,
        p_value=found.p_value,
        ljz_p=round((1 - found.p_value) * (1 + len(twins))) / len(twins),
    )


def jobs_for(corpus: Corpus, settings: Settings, entropy: Entropy, most: int | None = None) -> list[Job]:
    """What `next_numbers` needs. The rule shares the counts of the plug-in entropy; with any other it needs a job."""
    job = Job.of(corpus, settings, entropy, most=most)
    if entropy == Entropy():
        return [job.measuring(entropy, rule.CR())]
    return [job, replace(job, statistics=(rule.CR(),), permutations=min(job.permutations, FEW_TWINS))]


def next_numbers(jobs: list[Job], drawn: Iterator[Values]) -> tuple[Numbers, Floats]:
    """The numbers of the `jobs_for` one corpus, and its twins' entropies, from the next values that were drawn."""
    job, values = jobs[0], [next(drawn) for _ in jobs]
    observed = job.measuring(job.statistics[0], rule.CR(), rule.UR(), RepetitionRate()).observe()
    entropy, c_r, u_r, repetition_rate = np.hstack(observed.rows)[0].tolist()
    twins, types = np.ascontiguousarray(values[0].rows[0][:, 0]), job.corpus.types + 2 * job.markers
    numbers = Numbers(
        **vars(contrast(entropy, twins)),
        texts=job.corpus.texts,
        tokens=job.corpus.tokens,
        types=types,
        relative_entropy=entropy / math.log2(types) if types > 1 else None,
        c_r=c_r,
        u_r=None if math.isnan(u_r) else u_r,
        verdict=rule.VERDICTS[rule.verdicts(c_r, u_r)],
        gate_share=float(np.mean(values[-1].rows[-1] >= rule.GATE)),
        repetition_rate=None if math.isnan(repetition_rate) else repetition_rate,
        duplicate_share=share_of_copies(job.corpus),
        moved=values[0].moved,
    )
    return numbers, twins


def marker_note(job: Job, verdict: str) -> str | None:
    """A sentence if the other choice of boundaries would change the rule's verdict."""
    figures = replace(job, statistics=(rule.CR(), rule.UR()), markers=not job.markers).observe().rows
    if (other := rule.VERDICTS[rule.verdicts(*figures).item()]) == verdict:
        return None
    return f"{'Without' if job.markers else 'With'} start and end markers, the rule would say {other}, not {verdict}."


def as_frame(rows: Iterable[Mapping[str, Any]], kind: Any, leading: Mapping[str, type]) -> "pl.DataFrame":
    """Rows with the `leading` columns, the sizes, and then the other fields of `kind`."""
    import polars as pl

    ordered = sorted(fields(kind), key=lambda field: field.type is not int)
    schema: dict[str, Any] = {**leading, **{field.name: (*get_args(field.type), field.type)[0] for field in ordered}}
    return pl.DataFrame([[row[name] for name in schema] for row in rows], schema, orient="row")
