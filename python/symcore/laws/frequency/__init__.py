"""Word frequencies: how much of their distribution three numbers and chance account for."""
