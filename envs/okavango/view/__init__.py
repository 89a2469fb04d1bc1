"""Okavango for people: text, pictures, events and their narration."""
