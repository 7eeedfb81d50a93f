"""Spearmint: C4.5 rules for each family of proteins, after Kretschmann et al. (2001)."""
