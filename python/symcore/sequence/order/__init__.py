"""How much order a corpus has, beyond what its sign counts and text lengths imply."""
