"""Strings as signs, words, syllables and paragraphs."""
