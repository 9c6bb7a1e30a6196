"""Logarithmic axes labelled in plain text. Minor ticks and typeset powers take most of the time of drawing one."""

import math

from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator

_WIDEST_WITH_STEPS = 100
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def label_plainly(axes: Axes) -> None:
    """Put plain labels on the logarithmic axes. Call this after drawing the data."""
    for axis, (low, high) in ((axes.xaxis, axes.get_xlim()), (axes.yaxis, axes.get_ylim())):
        if axis.get_scale() == "log":
            narrow = high < _WIDEST_WITH_STEPS * low
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)) if narrow else LogLocator(numticks=7))
            axis.set_major_formatter("{x:,g}" if narrow else _power)
            axis.set_minor_locator(NullLocator())


def _power(value: float, _place: float) -> str:
    return "10" + str(round(math.log10(value))).translate(_RAISED)
