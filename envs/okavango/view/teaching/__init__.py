"""Okavango for people who are learning it."""
