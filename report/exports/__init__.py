"""Calls, or the calls that a curator accepted, in the formats that other programs read."""
