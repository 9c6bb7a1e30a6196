"""Laws of a text: word frequencies, segments and long-range correlation."""
