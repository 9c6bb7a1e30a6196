"""The writing rule on dice."""

from functools import partial

from bench import harness
from bench.reference import dice as reference
from symcore import _core
from symcore.sequence.dice import READINGS, SIGNS


def run() -> None:
    harness.command("dice", "dice", limit=2)
    for reading in READINGS:
        harness.compare(
            f"4,000 rolls, {reading}",
            partial(_core.sequence.roll_dice, reading, SIGNS, (0, 0, 4000), 1),
            {"NumPy": partial(reference.roll, reading, 4000)},
            goals={"NumPy": 5},
        )
