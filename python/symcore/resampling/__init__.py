"""Nulls, samples, drawing twins, and comparing a value with theirs. Every method builds on this package."""
