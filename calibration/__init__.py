"""Simulations that check every default p-value, interval and finding on data whose truth is known."""
