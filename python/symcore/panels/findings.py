"""The panel's figures as plain sentences."""

from collections.abc import Iterator

import polars as pl

from symcore.panels.scoring import Regression
from symcore.resampling.comparison import LEVEL, can_reject
from symcore.sequence.dice import DiceResult
from symcore.sequence.order.method import OrderResult


def about_run(own: OrderResult, panel_null: str) -> str:
    """For a result of `order` that the panel cannot match."""
    asked = ", ".join(f"{name} {own.conventions[name]}" for name in ("null", "context", "estimator"))
    return (
        f"{own.name}, as it was run ({own.tokens:,} signs, {asked}): {own.finding} The other findings use the panel's "
        f"size, the {panel_null} null and the plug-in entropy of pairs."
    )


def about_dice(rolled: DiceResult) -> str:
    share, rolls = rolled.readings["share_writing", "rolls"].row(0)
    return f"The rule also calls {share:.0%} of {rolls:,} corpora of dice rolls writing."


def about_own(own: OrderResult, systems: pl.DataFrame, neighbours: pl.DataFrame) -> Iterator[str]:
    known = systems.filter(pl.col("class") != "unknown")
    yield f"{own.name}, at the panel's size of {own.tokens:,} signs: {own.finding}"
    if own.p_value <= LEVEL:
        yield (
            f"By the published test, which counts dependence of any kind, its {own.order_bits:.3g} bits are more than "
            f"those of {_below(known, 'writing', own.order_bits)} writing systems and "
            f"{_below(known, 'not-writing', own.order_bits)} systems that are not writing."
        )
    nearest = neighbours.filter(name=own.name).head(3)
    if len(nearest):
        listed = ", ".join(f"{name} ({group})" for name, group in nearest.select("neighbour", "group").rows())
        controls = known.filter(pl.col("class") == "not-writing")["name"].to_list()
        misled = neighbours.filter(pl.col("name").is_in(controls)).unique("name", keep="first")["class"] == "writing"
        yield (
            f"The known systems nearest to {own.name} are {listed}. Nearness does not classify: the nearest system is "
            f"writing for {misled.sum()} of the {len(misled)} that are not."
        )


def about_panel(
    systems: pl.DataFrame, regression: Regression, auc: pl.DataFrame, size: str, twins: int
) -> Iterator[str]:
    writing, controls = (systems.filter(pl.col("class") == known) for known in ("writing", "not-writing"))
    if writing.is_empty() or controls.is_empty():
        return
    ordered = pl.col("p_value") <= LEVEL
    if can_reject(twins):
        yield (
            f"Signs depend on their neighbours (p ≤ {LEVEL}) in {_share(writing, ordered)} writing systems, and in "
            f"{_share(controls, ordered)} systems that are not writing."
        )
    if regression.p_value is not None:
        yield (
            f"The entropy of a system's shuffled twins, which have no order, explains {regression.r2:.0%} of the "
            f"variance in entropy. Knowing which systems are writing raises that to {regression.r2_with_class:.0%} "
            f"(coefficient {regression.coefficient:.2f} bits, 95% interval {regression.low:.2f} to "
            f"{regression.high:.2f})."
        )
    scores = auc.filter(size=size).drop_nulls("auc")
    relative = scores.filter(pl.col("controls") != "all", measure="relative_entropy")
    if len(relative):
        listed = ", ".join(f"{score:.2f} against {name}" for name, score in relative.select("controls", "auc").rows())
        yield (
            f"Relative entropy has an AUC of {listed} controls. An AUC of 1 would put all writing below them, and 0 "
            "all writing above."
        )
    best = scores.filter(controls="all").sort("auc", descending=True, maintain_order=True).row(0, named=True)
    yield (
        f"The best measure is {best['measure']}, with an AUC of {best['auc']:.2f} against the {best['control_count']} "
        f"controls that have it (95% interval {best['low']:.2f} to {best['high']:.2f})."
    )
    passes = pl.col("verdict") != "not-writing"
    writing_twins, control_twins = (systems["gate_share"].to_numpy().mean() for systems in (writing, controls))
    yield (
        f"The Lee-Jonathan-Ziman rule passes {_share(writing, passes)} writing systems, and {writing_twins:.0%} of "
        f"their shuffled twins. It also passes {_share(controls, passes)} systems that are not writing, and "
        f"{control_twins:.0%} of theirs."
    )


def _share(systems: pl.DataFrame, condition: pl.Expr) -> str:
    return f"{len(systems.filter(condition))} of {len(systems)}"


def _below(known: pl.DataFrame, class_: str, order_bits: float) -> str:
    return _share(known.filter(pl.col("class") == class_), pl.col("order_bits") < order_bits)
