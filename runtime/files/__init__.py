"""Files and folders. Nothing here knows a game."""
