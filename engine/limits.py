"""How long users' goals may run, and how large a join may grow."""

DEFAULT_TIME_LIMIT = 20.0
"""Seconds for one goal on one example."""

MOST_CELLS = 250_000_000
"""The largest table that a join may make: 1 GB."""
