"""The largest input that is read. Each limit is far above real use; docs/scale.md lists them."""

LONGEST_SEQUENCE = 1_000_000
"""Residues. The longest known proteins have under 100,000."""

LONGEST_LINE = 512 * 2**20
"""Bytes. A GFF3 file may hold a whole chromosome on one line."""

FREE_EXPANSION = 256 * 2**20
MOST_EXPANSION = 200
"""A compressed file may give this many bytes, or this many times its size, whichever is more."""

LARGEST_WHOLE_FILE = 8 * 2**30
"""Bytes, once decompressed, of a file that is held in memory at once."""
