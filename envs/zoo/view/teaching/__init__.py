"""ZOO for people who are learning it."""
