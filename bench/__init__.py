"""Benchmarks, and the NumPy references that they and the tests compare symcore with."""
