"""What compiled code is built from. Nothing here knows a game."""
