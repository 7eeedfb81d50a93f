"""Homology search, with DIAMOND or the embedded engine, and domain scans with HMMER."""
