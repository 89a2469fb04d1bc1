"""Weighing a person's move before it is played."""

from collections.abc import Sequence

from zoogym.agents.advice.adviser import Adviser
from zoogym.envs.game import Game, history_of
from zoogym.envs.records.variations import Log
from zoogym.runtime.errors import real_number
from zoogym.ui.judging import CostlyMove, explained, weigh
from zoogym.ui.session.moves import after_moves

USUAL_THRESHOLD = 5.0  # points of win chance


def costly_move(adviser: Adviser, game: Game, moves: Sequence[str], tolerance: float) -> CostlyMove | None:
    """The first of one seat's moves in a row that clearly loses more win chance than `tolerance`."""
    history = history_of(after_moves(game, moves))
    first = len(history_of(game).trace.rows) - 1
    for position in history.trace.decisions[history.trace.decisions >= first].tolist():
        move = weigh(history, adviser, position)
        if move is not None and move.cost > max(tolerance, move.margin or 0):
            return explained(history, adviser, move)
    return None


class Tutor:
    """It stops a move that costs more than `threshold` points, unless the same move is made again."""

    def __init__(self, threshold: float) -> None:
        self.threshold = real_number("the tutor's threshold", threshold, 0.1, 100)
        self._stopped: Log | None = None  # the game's log with that move

    def objection(self, adviser: Adviser, game: Game, moves: Sequence[str]) -> CostlyMove | None:
        log = tuple(after_moves(game, moves).history.tolist())
        move = None if log == self._stopped else costly_move(adviser, game, moves, self.threshold / 100)
        self._stopped = log if move else None
        return move


def tutor_for(threshold: bool | float | None) -> Tutor | None:
    """True is the usual threshold."""
    if threshold is None or threshold is False:
        return None
    return Tutor(USUAL_THRESHOLD if threshold is True else threshold)
