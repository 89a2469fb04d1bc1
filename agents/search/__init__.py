"""Search for any game: by rollouts, and by whole turns."""
