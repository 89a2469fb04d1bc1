"""ZOO for a planning policy."""
