"""The fluctuations of a walk in NumPy."""

import numpy as np


def steps_of(codes, bits):
    """Each code's bits, the most significant first, as steps of +1 and -1."""
    table = (np.arange(codes.max() + 1, dtype=np.int64)[:, None] >> np.arange(bits)[::-1] & 1) * 2.0 - 1
    return table.take(codes, axis=0).ravel()


def profile(steps):
    heights = np.zeros(len(steps) + 1)
    np.cumsum(steps - steps.mean(), out=heights[1:])
    return heights


def fluctuation(heights, lag):
    differences = heights[lag:] - heights[:-lag]
    return np.sqrt(differences @ differences / len(differences) - differences.mean() ** 2)


def detrended(heights, lag, degree=1):
    basis = np.linalg.qr(np.vander(np.linspace(-1, 1, lag), degree + 1))[0]
    used = (len(heights) - 1) // lag * lag
    squares = 0.0
    for part in (heights[1 : used + 1], heights[-used:]):
        windows = part.reshape(-1, lag)
        windows = windows - windows[:, :1]
        projections = windows @ basis
        squares += np.vdot(windows, windows) - np.vdot(projections, projections)
    return np.sqrt(squares / (2 * used))


def curves(steps, lags, degree=1):
    heights = profile(steps)
    return [fluctuation(heights, lag) for lag in lags], [detrended(heights, lag, degree) for lag in lags]


def shuffled_curves(items, bits, lags, permutations, rng):
    """`items` are codes of `bits` bits, or numbers if `bits` is None."""
    twins = (rng.permutation(items) for _ in range(permutations))
    return [curves(twin if bits is None else steps_of(twin, bits), lags) for twin in twins]
