"""Generated documents to try the method on."""

import numpy as np

_SOUNDS = {"north": ("ktpslmnv", "aeiou"), "south": ("bdgrlmnz", "aeiou"), "west": ("kthswnrf", "aeiy")}


def example() -> dict[str, str]:
    """Three documents in each of three invented tongues, whose words follow Zipf's law."""
    rng = np.random.default_rng(0)
    weights = 1 / np.arange(1, 301)
    documents = {}
    for tongue, (consonants, vowels) in _SOUNDS.items():
        syllables = [consonant + vowel for consonant in consonants for vowel in vowels]
        words = ["".join(rng.choice(syllables, rng.integers(1, 4))) for _ in weights]
        for number in (1, 2, 3):
            documents[f"{tongue}{number}"] = " ".join(rng.choice(words, 400, p=weights / weights.sum()))
    return documents
