"""The public databases that `protlog db` keeps in the user's cache."""
