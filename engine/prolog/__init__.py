"""The Prolog half of the engine."""
