"""Rows of play to learn from."""
