"""Okavango's frozen players."""
