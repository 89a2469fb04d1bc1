"""Weighing a person's move before it is played."""

from collections.abc import Sequence
from typing import NamedTuple

from zoogym.agents.advice.adviser import Adviser
from zoogym.agents.advice.costs import CostlyMove, move_at
from zoogym.envs.game import Game, history_of
from zoogym.envs.records.variations import Log
from zoogym.runtime.errors import real_number
from zoogym.ui.session.moves import after_moves
from zoogym.ui.teaching.explaining import reason_between
from zoogym.ui.teaching.judging import weigh
from zoogym.ui.teaching.reasons import Reason
from zoogym.ui.teaching.sequels import Sequel, ending, sequel_words, sequels

USUAL_THRESHOLD = 5.0  # points of win chance


class Objection(NamedTuple):
    """A costly move, and all that can be shown against it."""

    game: Game  # where the move is chosen
    move: CostlyMove
    reason: Reason | None
    after_played: Sequel
    after_better: Sequel

    @property
    def verdict(self) -> str:
        told = f"'{self.move.played_words}' would cost {self.move.verdict}."
        return told if self.reason else f"{told} The cost lies in what follows."

    def in_words(self) -> str:
        """For the terminal."""
        lines = [self.verdict]
        if not self.reason:
            for whose, sequel in (("your move", self.after_played), ("the best move", self.after_better)):
                lines.append(f"  {whose}, and the best play after it:")
                lines += [f"    {number}. {text}" for number, text in enumerate(sequel_words(self.game, sequel), 1)]
                lines += [f"    {end}"] if (end := ending(self.game, sequel)) else []
        return "\n".join([*lines, "Try another move, or make it again to play it"])


def objection_to(adviser: Adviser, before: Game, after: Game, tolerance: float) -> Objection | None:
    """To the first of the moves between two positions that clearly loses more win chance than `tolerance`."""
    history = history_of(after)
    decisions = history.trace.decisions
    first = len(history_of(before).trace.rows) - 1
    for position in decisions[decisions >= first].tolist():
        played = move_at(history, position)
        move = weigh(adviser, played)
        if move is not None and move.cost > max(tolerance, move.margin or 0):
            reason = reason_between(played.game, move.played, move.better)
            move = move._replace(reason=reason.against if reason else "")
            return Objection(played.game, move, reason, *sequels(adviser, played.game, move.played, move.better))
    return None


class Tutor:
    """It stops a move that costs more than `threshold` points."""

    def __init__(self, threshold: float) -> None:
        self.threshold = real_number("the tutor's threshold", threshold, 0.1, 100)
        self._stopped: Log | None = None  # the game's log with that move

    def objection(self, adviser: Adviser, game: Game, moves: Sequence[str]) -> Objection | None:
        """For the terminal, where a move that was stopped passes when it is typed again."""
        after = after_moves(game, moves)
        log = tuple(after.history.tolist())
        found = None if log == self._stopped else objection_to(adviser, game, after, self.threshold / 100)
        self._stopped = log if found else None
        return found


def tutor_for(threshold: bool | float | None) -> Tutor | None:
    """True is the usual threshold."""
    if threshold is None or threshold is False:
        return None
    return Tutor(USUAL_THRESHOLD if threshold is True else threshold)
