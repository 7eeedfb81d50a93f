"""The bias files that come with protlog."""
