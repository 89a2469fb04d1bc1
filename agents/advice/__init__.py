"""What moves and positions are worth, for people."""
