"""Predicting signs from their context: how much of it helps, and what a gap held."""
