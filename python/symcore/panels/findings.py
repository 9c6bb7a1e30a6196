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
        f"As it was run ({asked}), {_order_in(own)} The other findings use the panel's size, the {panel_null} null and "
        "the plug-in entropy of pairs."
    )


def about_dice(rolled: DiceResult) -> str:
    share, rolls = rolled.readings["share_writing", "rolls"].row(0)
    return f"The rule also calls {share:.0%} of {rolls:,} corpora of dice rolls writing."


def about_own(own: OrderResult, systems: pl.DataFrame, neighbours: pl.DataFrame) -> Iterator[str]:
    known = systems.filter(pl.col("class") != "unknown")
    ranking = (
        f" That is more than {_below(known, 'writing', own.order_bits)} writing systems and "
        f"{_below(known, 'not-writing', own.order_bits)} systems that are not writing."
    )
    yield f"At the panel's size, {_order_in(own)}{ranking if own.p_value <= LEVEL else ''}"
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
            f"Order is detectable (p ≤ {LEVEL}) in {_share(writing, ordered)} writing systems, and in "
            f"{_share(controls, ordered)} systems that are not writing."
        )
    if regression.r2_with_class is not None:
        yield (
            f"The entropy of a system's shuffled twins, which have no order, explains {regression.r2:.0%} of the "
            f"variance in entropy. Knowing which systems are writing raises that to {regression.r2_with_class:.0%} "
            f"(coefficient {regression.coefficient:.3f} bits, p = {regression.p_value:.2g})."
        )
    scores = auc.filter(size=size).drop_nulls("auc")
    relative = scores.filter(pl.col("controls") != "all", measure="relative_entropy")
    if len(relative):
        listed = ", ".join(f"{score:.2f} against {name}" for name, score in relative.select("controls", "auc").rows())
        yield f"Relative entropy tells writing from the rest with an AUC of {listed} controls. A coin scores 0.50."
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


def _order_in(own: OrderResult) -> str:
    signs = f"{own.tokens:,} signs of {own.name}"
    if own.p_value <= LEVEL:
        return f"{signs} show {own.order_bits:.3g} bits of order (p = {own.p_value:.2g})."
    if can_reject(len(own.null_distribution)):
        return f"{signs} show no more order than shuffling gives by chance (p = {own.p_value:.2g})."
    return f"{signs} had too few twins to test their order."


def _share(systems: pl.DataFrame, condition: pl.Expr) -> str:
    return f"{len(systems.filter(condition))} of {len(systems)}"


def _below(known: pl.DataFrame, class_: str, order_bits: float) -> str:
    return _share(known.filter(pl.col("class") == class_), pl.col("order_bits") < order_bits)
