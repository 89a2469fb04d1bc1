"""Okavango's players, and its profile."""
