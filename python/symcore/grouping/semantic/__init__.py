"""Rieger's semantic space: words placed by the texts that they share."""
