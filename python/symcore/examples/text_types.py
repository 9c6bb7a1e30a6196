"""Generated documents to try the method on."""

import numpy as np

from symcore.text.outline import Block

# The mean sections, paragraphs in a section, sentences in a paragraph and words in a sentence.
_SHAPES = {
    "news": (1, 12, 1.5, 22),
    "essay": (3, 4, 6, 24),
    "recipe": (3, 6, 1.3, 8),
    "interview": (1, 24, 3, 12),
    "column": (2.5, 4, 5, 22),
}


def example() -> dict[str, list[list[Block]]]:
    """Twenty outlines in each of five categories, of which essays and columns are much alike."""
    rng = np.random.default_rng(0)

    def some(mean: float) -> int:
        return 1 + int(rng.poisson(mean - 1))

    def outline(sections: float, paragraphs: float, sentences: float, words: float) -> list[Block]:
        blocks = []
        for _ in range(some(sections)):
            blocks.append(Block("heading", [some(4)]))
            for _ in range(some(paragraphs)):
                blocks.append(Block("paragraph", [some(words) for _ in range(some(sentences))]))
        return blocks

    return {category: [outline(*shape) for _ in range(20)] for category, shape in _SHAPES.items()}
