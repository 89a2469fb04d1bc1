"""Remakes the animations beside this file: python docs/images/make_images.py"""

from pathlib import Path

from zoogym.benchmarks.analysis import Replay, play_games

FOLDER = Path(__file__).parent

(race,) = play_games("okavango", ["expert"] * 4, 1, seed=3)
Replay(race).to_gif(FOLDER / "okavango.gif", frames=100, width=864, seconds=0.6)
(journey,) = play_games("zoo", ["expert"] * 4, 1, seed=3)
Replay(journey).to_gif(FOLDER / "zoo.gif", frames=70, width=864, seconds=0.6)
