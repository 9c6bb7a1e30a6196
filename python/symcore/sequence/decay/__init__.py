"""Mutual information by distance."""
