"""Examples as a table of attributes and values, for learners that need no relations."""
