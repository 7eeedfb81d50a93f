"""Rules over (protein, candidate class) pairs, which transfer classes from labelled proteins."""
