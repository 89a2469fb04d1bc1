"""Reinforcement-learning environments for the board games ZOO and Okavango. Importing it registers Gymnasium's ids."""

from importlib import metadata

from zoogym.runtime.gymnasium_ids import register_gymnasium_id

__version__ = metadata.version("zoogym")

register_gymnasium_id("okavango")
register_gymnasium_id("zoo")
