"""Looking at one game from start to end: in words, on a page or as a GIF."""

from zoogym.benchmarks.replays.replay import Replay

__all__ = ["Replay"]
