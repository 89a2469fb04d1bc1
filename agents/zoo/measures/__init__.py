"""What follows from a ZOO state by the rules alone, for any player to use. Nothing here knows a network."""
