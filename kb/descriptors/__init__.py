"""From sequences, hits and domains to facts."""
