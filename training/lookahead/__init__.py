"""Learning the values of positions."""
