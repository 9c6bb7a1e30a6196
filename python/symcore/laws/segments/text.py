"""The segments of one text, their fits, and the same for its shuffled twins."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from symcore import _core, progress
from symcore.laws.distributions import (
    HyperPascal,
    HyperPoisson,
    ZipfMandelbrot,
    hyper_pascal,
    hyper_poisson,
    zipf_mandelbrot,
)
from symcore.laws.fitting import Fit
from symcore.laws.type_token import TypeToken, type_token
from symcore.result import PYTHON_ONLY

MODELS = {
    "zipf_mandelbrot": "Zipf–Mandelbrot",
    "hyper_pascal": "Hyper-Pascal",
    "hyper_poisson": "Hyper-Poisson",
    "ttr": "Type–token curve",
    "ttr_free": "Type–token curve, free amplitude",
    "herdan": "Herdan's curve",
}
PASS_LEVEL = 0.05


class Cut:
    """The segments of a text's values, or of the twin with the given seed and index."""

    def __init__(self, codes: NDArray[np.uint16], twin: tuple[int, int] | None = None) -> None:
        self.lengths, self.types = _core.segments.cut(codes, twin)
        self.length_counts = np.bincount(self.lengths)[1:]
        self.type_counts = np.bincount(self.types)
        # Types are numbered by first appearance, so the largest number so far counts them.
        self.curve = np.maximum.accumulate(self.types) + np.uint32(1)

    def fits(self, min_expected: float) -> dict[str, Any]:
        return {
            "zipf_mandelbrot": zipf_mandelbrot(self.type_counts, min_expected=min_expected),
            "hyper_pascal": hyper_pascal(self.length_counts, min_expected=min_expected),
            "hyper_poisson": hyper_poisson(self.length_counts, min_expected=min_expected),
            "ttr": type_token(self.curve),
            "ttr_free": type_token(self.curve, model="free"),
            "herdan": type_token(self.curve, model="herdan"),
        }


def _ranks(values: NDArray[np.int64]) -> NDArray[np.uint16]:
    """Small numbers in the same order as `values`.

    They fit 16 bits: syllables are capped, and it takes over 2 billion words to make 65,536 different counts.
    """
    return (np.cumsum(np.bincount(values) > 0) - 1).astype(np.uint16)[values]


@dataclass(frozen=True)
class Baseline:
    """A figure's mean and standard deviation over the `twins` that have it. Both need half of all twins to."""

    mean: float | None
    sd: float | None
    twins: int

    @classmethod
    def of(cls, values: NDArray[Any], drawn: int) -> Self:
        if not len(values) or 2 * len(values) < drawn:
            return cls(None, None, len(values))
        return cls(float(values.mean()), float(values.std(ddof=1)) if len(values) > 1 else None, len(values))

    def z(self, observed: float) -> float | None:
        return (observed - self.mean) / self.sd if self.mean is not None and self.sd else None


@dataclass(frozen=True, kw_only=True, eq=False)
class TextSegments:
    """The segments of one text.

    Attributes:
        name: The text's name.
        group: Its author or genre, if given.
        words: The number of words that were cut into segments.
        syllables: Their syllables, for L-segments.
        segments: The number of segments.
        types: The number of different segments.
        segments_z: How many standard deviations `segments` lies above the twins' mean.
        types_z: The same for `types`.
        length_counts: How many segments have 1, 2, … words.
        shuffled_length_counts: The twins' mean of those.
        zipf_mandelbrot: The fit to the types' ranked counts.
        hyper_pascal: A fit to `length_counts`, the published law of L-segments.
        hyper_poisson: A fit to `length_counts`, the published law of F- and T-segments.
        ttr: The type–token curve as x^b·exp(c(x − 1)).
        ttr_free: The curve as a·x^b·exp(cx).
        herdan: The curve as x^b.
        shuffled: The baseline of each of `figures()`.
        curve: The number of types among the first 1, 2, … segments.
        shuffled_curve: That of the first twin.
        shuffled_type_counts: The first twin's ranked counts.
        values: The number that stands for each word.
    """

    name: str
    group: str | None
    words: int
    syllables: int | None
    segments: int
    types: int
    segments_z: float | None
    types_z: float | None
    length_counts: tuple[int, ...]
    shuffled_length_counts: tuple[float, ...] = field(repr=False)
    zipf_mandelbrot: ZipfMandelbrot
    hyper_pascal: HyperPascal
    hyper_poisson: HyperPoisson
    ttr: TypeToken
    ttr_free: TypeToken
    herdan: TypeToken
    shuffled: Mapping[str, Baseline] = field(repr=False)
    curve: NDArray[np.uint32] = field(repr=False, metadata=PYTHON_ONLY)
    shuffled_curve: NDArray[np.uint32] = field(repr=False, metadata=PYTHON_ONLY)
    shuffled_type_counts: NDArray[np.int64] = field(repr=False, metadata=PYTHON_ONLY)
    values: NDArray[np.int64] = field(repr=False, metadata=PYTHON_ONLY)

    @property
    def fits(self) -> dict[str, Fit]:
        return {model: getattr(self, model) for model in MODELS}

    def figures(self) -> dict[str, float | None]:
        """The figures that have a baseline, under names such as "types" and "hyper_pascal_q"."""
        return {"segments": self.segments, "types": self.types, **dict(_figures(self.fits))}

    @cached_property
    def patterns(self) -> pl.DataFrame:
        """The `rank`, `pattern` and `count` of each type of segment."""
        found = Cut(_ranks(self.values))
        is_first = np.diff(found.curve, prepend=0) > 0
        words = pl.DataFrame({"type": np.repeat(found.types, found.lengths), "pattern": self.values})
        patterns = words.filter(np.repeat(is_first, found.lengths)).group_by("type", maintain_order=True).all()
        frame = patterns.select("pattern", count=pl.Series(found.type_counts))
        return frame.sort("count", descending=True, maintain_order=True).with_row_index("rank", 1)


def _figures(fits: Mapping[str, Fit]) -> Iterator[tuple[str, float | None]]:
    never_vary = {"zipf_mandelbrot_p_value", "herdan_a", "herdan_c", "ttr_a"}
    for model, fit in fits.items():
        for member in fields(fit):
            name = f"{model}_{member.name}"
            if member.name not in {"status", "reason", "expected"} and name not in never_vary:
                yield name, getattr(fit, member.name)
        if isinstance(fit, HyperPascal | HyperPoisson):
            yield f"{model}_passes", None if fit.p_value is None else float(fit.p_value >= PASS_LEVEL)


@dataclass(frozen=True)
class Measurer:
    """The settings that all texts of a run share."""

    counts_syllables: bool
    permutations: int
    refits: int
    min_expected: float
    seed: int
    threads: int

    def measure(self, name: str, group: str | None, values: NDArray[np.int64]) -> TextSegments:
        codes = _ranks(values)
        found = Cut(codes)
        fits = found.fits(self.min_expected)
        with progress.stage(0, 1, 2):
            counts, lengths = _core.segments.shuffled(codes, self.permutations, self.seed, self.threads)
        segments, types = (Baseline.of(column, self.permutations) for column in counts.reshape(-1, 2).T)
        first = Cut(codes, (self.seed, 0))
        return TextSegments(
            name=name,
            group=group,
            words=len(values),
            syllables=int(values.sum()) if self.counts_syllables else None,
            segments=len(found.types),
            types=len(found.type_counts),
            segments_z=segments.z(len(found.types)),
            types_z=types.z(len(found.type_counts)),
            length_counts=tuple(found.length_counts.tolist()),
            shuffled_length_counts=tuple((lengths / self.permutations).tolist()),
            **fits,
            shuffled={"segments": segments, "types": types, **self._refitted(codes, list(dict(_figures(fits))))},
            curve=found.curve,
            shuffled_curve=first.curve,
            shuffled_type_counts=np.sort(first.type_counts)[::-1],
            values=values,
        )

    def _refitted(self, codes: NDArray[np.uint16], names: Sequence[str]) -> dict[str, Baseline]:
        drawn: dict[str, list[float]] = {name: [] for name in names}
        for index in range(self.refits):
            with progress.stage(self.refits + index, 1, 2 * self.refits):
                for name, value in _figures(Cut(codes, (self.seed, index)).fits(self.min_expected)):
                    if value is not None:
                        drawn[name].append(value)
        return {name: Baseline.of(np.array(values), self.refits) for name, values in drawn.items()}
