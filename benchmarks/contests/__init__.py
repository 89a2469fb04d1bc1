"""Matches and tournaments: planning, playing, storing and reporting them."""
