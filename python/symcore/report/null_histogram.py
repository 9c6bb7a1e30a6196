"""The plot of a null distribution."""

from typing import TYPE_CHECKING

import numpy as np

from symcore.report import palette

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw_null(axes: "Axes", twins: np.ndarray, observed: float, colour: str = palette.OBSERVED) -> None:
    """A histogram of the twins' values, with the observed one marked."""
    twins = twins[np.isfinite(twins)]
    low, high = (twins.min(), twins.max()) if len(twins) else (observed, observed)
    margin = 0.0 if high - low > 1e-11 * abs(high) else 0.005 * max(abs(high), 1)
    heights, edges = np.histogram(twins, 1 if margin else 40, (low - margin, high + margin))
    # The outline keeps a narrow null visible when the observed value lies far from it.
    axes.stairs(heights, edges, fill=True, color=palette.SHUFFLED, linewidth=0.8, label=f"{len(twins):,} twins")
    axes.axvline(observed, color=colour, linewidth=2, label="observed")
    axes.set(ylabel="twins", ylim=(0, 1.3 * max(heights.max(), 1)))
    axes.locator_params("x", nbins=5)
    axes.ticklabel_format(axis="x", useOffset=False)
