"""A generated table of intervals."""

import numpy as np
import polars as pl

CLASSES = "climate"

_SEASONS = ["winter", "spring", "summer", "autumn"]
# Each climate's midpoints and half-width. The first two differ in width alone.
_CLIMATES = {"coast": ([6, 12, 20, 14], 3), "plateau": ([6, 12, 20, 14], 10), "tropics": ([14, 17, 22, 19], 4)}


def example() -> pl.DataFrame:
    """Seasonal ranges of temperature in 36 invented towns, with the column `climate` of known classes."""
    rng = np.random.default_rng(0)
    climates = [climate for climate in _CLIMATES for _ in range(12)]
    midpoints = rng.normal([_CLIMATES[climate][0] for climate in climates], 1.2)
    half_widths = rng.normal([[_CLIMATES[climate][1]] * len(_SEASONS) for climate in climates], 0.6)
    bounds = {
        f"{season}_{word}": (midpoints + side * half_widths)[:, index].round(1)
        for index, season in enumerate(_SEASONS)
        for word, side in (("lo", -1), ("hi", 1))
    }
    return pl.DataFrame({"town": [f"T{row + 1}" for row in range(len(climates))], **bounds, CLASSES: climates})
