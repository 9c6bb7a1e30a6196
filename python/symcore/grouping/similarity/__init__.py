"""Damashek's n-gram similarity of documents."""
