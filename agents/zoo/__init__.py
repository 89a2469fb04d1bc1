"""Scripted players of ZOO."""
