"""Rules over (protein, candidate class) pairs, which transfer classes from labelled proteins."""

from pathlib import Path

DEFAULT_MODEL = Path(__file__).with_name("default.pl.gz")
"""Learned from the example's three training genomes, by `make model`."""
