"""Known systems at one sample size, with the user's corpora among them."""
