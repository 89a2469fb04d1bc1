"""Games for people: a replay in words, on a page or as a GIF, and playing in the terminal."""

from zoogym.ui.replay import Replay

__all__ = ["Replay"]
