"""Each method as a good NumPy programmer would write it. These share no code with symcore, on purpose."""
