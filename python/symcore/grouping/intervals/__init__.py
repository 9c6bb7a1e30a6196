"""Clustering rows whose values are intervals."""

from symcore.grouping.intervals.clustering import IntervalsResult, intervals
from symcore.grouping.intervals.distances import interval_distance

__all__ = ["IntervalsResult", "interval_distance", "intervals"]
