"""Cutting texts into chunks, as words might be found in unspaced writing or song."""
