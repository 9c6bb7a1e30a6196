import pytest

import symcore
from symcore._core import sequence
from symcore._core import twins as engine
from symcore.resampling.nulls import NULLS
from symcore.statistics.registry import STATISTICS


def figures(corpus):
    draws = 0, 0, 5
    smoothed = "curve:step=5,largest=20,estimator=kneser-ney,others=merge"
    nulls = [{"null": name, "block": 7 if name == "blocks" else None} for name in NULLS]
    found = [
        symcore.measure(corpus, "entropy:estimator=kneser-ney", smoothed, permutations=5).null_distribution,
        *(symcore.measure(corpus, *STATISTICS, **null, permutations=3).null_distribution for null in nulls),
        symcore.pairs(corpus, permutations=5).null_distribution,
        *(sequence.roll_dice(reading, 638, draws, 1)[1] for reading in ("sum", "ordered")),
    ]
    return [values.tobytes() for values in found]


@pytest.mark.parametrize("name", ["english-letters", "english-words"])
def test_every_instruction_set_gives_the_same_bits(name):
    corpus = symcore.corpora.load(name).stretch(7000)
    expected = figures(corpus)
    try:
        for instructions in engine.instruction_sets():
            engine.use_instruction_set(instructions)
            assert figures(corpus) == expected, instructions
    finally:
        engine.use_instruction_set(engine.instruction_sets()[0])
