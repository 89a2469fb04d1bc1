"""The render modes that every adapter offers. matplotlib is imported only when something is drawn."""

from collections.abc import Sequence
from typing import Any

from zoogym.envs.game import Game
from zoogym.runtime.errors import one_of

RENDER_MODES = ["ansi", "human", "rgb_array"]
LIST_MODES = {"ansi_list": "ansi", "rgb_array_list": "rgb_array"}  # Gymnasium's: all frames since the last call
RENDER_FPS = 4


def check_render_mode(mode: Any, modes: Sequence[str] = RENDER_MODES) -> str | None:
    return one_of("render_mode", mode, [None, *modes])


class Rendered:
    """An environment whose `render_mode` is checked whenever it is set."""

    MODES: Sequence[str] = RENDER_MODES
    _render_mode: str | None = None

    @property
    def render_mode(self) -> str | None:
        return self._render_mode

    @render_mode.setter
    def render_mode(self, mode: str | None) -> None:
        self._render_mode = check_render_mode(mode, self.MODES)


def render_game(game: Game, mode: str | None) -> Any:
    """`human` shows the picture in a notebook or a window, and prints the position where there is neither."""
    if mode == "human":
        from zoogym.envs.render import window

        if window.can_show():
            window.show(game.picture(), 1 / RENDER_FPS)
        else:
            print(game, end="\n\n")
    if mode == "rgb_array":
        return game.picture()
    return str(game) if mode == "ansi" else None


def close_window(mode: str | None) -> None:
    if mode == "human":
        from zoogym.envs.render import window

        window.close()
