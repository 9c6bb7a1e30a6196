"""Fuzzers: each module runs with `python -m fuzz.NAME --seconds N`."""
