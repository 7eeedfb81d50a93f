"""Learners, and the rules files that they write."""
