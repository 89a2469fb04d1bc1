"""Helping people to play better: reviews with reasons, the tutor, progress and drills."""
