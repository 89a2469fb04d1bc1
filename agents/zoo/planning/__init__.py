"""ZOO's part of the search of a planning policy."""
