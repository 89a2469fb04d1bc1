"""Okavango for a planning policy."""
