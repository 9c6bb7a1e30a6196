"""Order in a sign system, and the argument over what it says about writing."""
