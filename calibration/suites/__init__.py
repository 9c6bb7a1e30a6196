"""A module for each method, with a list `SIMULATIONS`."""
