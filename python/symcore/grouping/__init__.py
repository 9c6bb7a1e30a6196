"""Grouping languages, words, intervals and documents."""
