"""Scripted players of Okavango."""
