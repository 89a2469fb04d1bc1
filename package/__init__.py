"""Reinforcement-learning environments for the board games ZOO and Okavango."""

from importlib import metadata

__version__ = metadata.version("zoogym")
