"""Weighing a person's move before it is played."""

from collections.abc import Sequence

from zoogym.agents.advice.adviser import Adviser
from zoogym.agents.advice.costs import CostlyMove, move_at
from zoogym.envs.game import Game, history_of
from zoogym.envs.records.variations import Log
from zoogym.runtime.errors import real_number
from zoogym.ui.session.moves import after_moves
from zoogym.ui.teaching.judging import explained, weigh

USUAL_THRESHOLD = 5.0  # points of win chance


def costly_move(adviser: Adviser, before: Game, after: Game, tolerance: float) -> CostlyMove | None:
    """The first of the moves between two positions that clearly loses more win chance than `tolerance`."""
    history = history_of(after)
    decisions = history.trace.decisions
    first = len(history_of(before).trace.rows) - 1
    for position in decisions[decisions >= first].tolist():
        played = move_at(history, position)
        move = weigh(adviser, played)
        if move is not None and move.cost > max(tolerance, move.margin or 0):
            return explained(adviser, played.game, move)
    return None


class Tutor:
    """It stops a move that costs more than `threshold` points, unless the same move is made again."""

    def __init__(self, threshold: float) -> None:
        self.threshold = real_number("the tutor's threshold", threshold, 0.1, 100)
        self._stopped: Log | None = None  # the game's log with that move

    def objection(self, adviser: Adviser, game: Game, moves: Sequence[str]) -> CostlyMove | None:
        after = after_moves(game, moves)
        log = tuple(after.history.tolist())
        move = None if log == self._stopped else costly_move(adviser, game, after, self.threshold / 100)
        self._stopped = log if move else None
        return move


def tutor_for(threshold: bool | float | None) -> Tutor | None:
    """True is the usual threshold."""
    if threshold is None or threshold is False:
        return None
    return Tutor(USUAL_THRESHOLD if threshold is True else threshold)
