"""The board in a notebook."""

import sys
from typing import Any

from zoogym.envs.game import Game
from zoogym.ui.web import BOARD, missing, script, source
from zoogym.ui.web.board import StaleError, WebBoard
from zoogym.ui.web.thinking import cause_of

try:
    import anywidget
except ImportError as error:
    raise missing(error.name) from None


class BoardWidget(anywidget.AnyWidget):
    """What `play` gives. It shows as the board."""

    _esm = script(*BOARD) + "\nexport default { render: widgetBoard };"
    _css = source("view.css")

    def __init__(self, board: WebBoard) -> None:
        super().__init__()
        self._board = board
        self.on_msg(self._respond)

    @property
    def game(self) -> Game:
        """A copy of the position shown, with its record, the other lines and a future of its own."""
        with self._board.lock:
            return self._board.session.shown_game()

    def __del__(self) -> None:
        if not sys.is_finalizing():  # by then a thread may have been stopped with the board's lock in its hands
            super().__del__()

    def close(self) -> None:
        """Also lets other programs open the game's file."""
        if hasattr(self, "_board"):  # ipywidgets also closes one that could not be made
            self._board.close()
        super().close()

    def _respond(self, _widget: Any, message: Any, _buffers: Any) -> None:
        try:
            answer = self._board.handle(message["request"])
        except (Exception, KeyboardInterrupt) as error:  # the page sends nothing more until it has an answer
            answer = {"error": cause_of(error), "isStale": isinstance(error, StaleError)}
        self.send({"number": message["number"], "answer": answer})
