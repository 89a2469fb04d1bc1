"""How a lookahead policy sees, plays and learns ZOO."""
