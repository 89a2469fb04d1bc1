"""The render modes that every adapter offers."""

from typing import Any

from zoogym.envs.errors import one_of
from zoogym.envs.game import Game

RENDER_MODES = ["ansi", "human"]
RENDER_FPS = 4


def check_render_mode(mode: Any) -> str | None:
    return one_of("render_mode", mode, [None, *RENDER_MODES])


def render_game(game: Game, mode: str | None) -> Any:
    if mode == "human":
        print(game, end="\n\n")
    return str(game) if mode == "ansi" else None
