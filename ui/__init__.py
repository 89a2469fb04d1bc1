"""Games for people: replays in words, on a page or as a GIF, and a board to play and study on."""

from zoogym.ui.notebook import play
from zoogym.ui.replay import Replay

__all__ = ["Replay", "play"]
