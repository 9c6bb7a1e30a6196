"""Rao's curve of twins."""

from bench import harness
from bench.reference import curve as reference
from bench.suites.estimators import per_twin, samples
from symcore.statistics.curve import Curve


def run() -> None:
    harness.command("curve of the panel", "curve")
    harness.command("curve of the panel, Kneser-Ney", "curve", "--estimator", "kneser-ney")
    for title, corpus, twins in samples(10_000_000):
        kept = sorted({min(size, corpus.types) for size in range(20, 401, 20)})
        per_twin(f"curve, {title}", Curve(), reference.curve(corpus, kept), corpus, twins)
