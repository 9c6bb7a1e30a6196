"""Clustering rows whose values are intervals."""
