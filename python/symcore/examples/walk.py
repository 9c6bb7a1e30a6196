"""A generated text with long-range correlation."""

import numpy as np
from numpy.typing import NDArray


def fractional_noise(size: int, alpha: float, rng: np.random.Generator) -> NDArray[np.float64]:
    """Gaussian steps of variance 1 whose sums over l steps have standard deviation l**alpha (Davies and Harte)."""
    powers = np.abs(np.arange(-1.0, size + 2)) ** (2 * alpha)
    covariance = np.diff(powers, 2) / 2
    spectrum = np.fft.rfft(np.concatenate([covariance, covariance[-2:0:-1]])).real
    return np.fft.irfft(np.sqrt(spectrum.clip(0)) * np.fft.rfft(rng.standard_normal(2 * size)))[:size]


def example() -> str:
    """Random syllables from two sets, whose mix drifts."""
    rng = np.random.default_rng(0)
    size = 2**15
    syllables = np.array([["ba", "ki", "de", "ma", "si"], ["lo", "nu", "po", "ti", "vo"]])
    drawn = syllables[(fractional_noise(size, 0.8, rng) > 0).astype(int), rng.integers(5, size=size)]
    return "".join(np.char.add(drawn, rng.choice(["", " ", ". "], size, p=[0.6, 0.37, 0.03])).tolist())
