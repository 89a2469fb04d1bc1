"""Trained networks as agents, and their files."""
