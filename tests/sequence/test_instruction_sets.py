import pytest

import symcore
from symcore._core import engine, sequence


def figures(corpus):
    draws = 0, 0, 5
    found = [
        sequence.conditional_null(corpus.core, "corpus", 1, 1, "kneser-ney", draws, 1),
        sequence.block_null(corpus.core, "corpus", "plug-in", draws, 1),
        sequence.curve_null(corpus.core, ([5, 20], True, True), "corpus", draws, 1),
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
