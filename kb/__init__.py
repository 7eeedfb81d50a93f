"""What is known: terms, the fact store and class hierarchies."""
