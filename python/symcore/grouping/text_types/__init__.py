"""Pustylnikov and Mehler's text types: telling categories of documents apart by structure alone."""
