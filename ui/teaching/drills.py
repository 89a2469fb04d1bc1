"""Positions in which a person went wrong, to try again."""

import time
from pathlib import Path
from typing import NamedTuple

from zoogym.agents.advice.adviser import Adviser
from zoogym.agents.advice.costs import CostlyMove
from zoogym.envs.game import game_at
from zoogym.envs.records.first_line import HUMAN
from zoogym.envs.records.history import History
from zoogym.runtime.errors import InputError
from zoogym.ui.session.session import Session

LEAST_TOLERANCE = 0.005  # of win chance


class Drill(NamedTuple):
    path: Path
    played_at: time.struct_time
    history: History
    move: CostlyMove

    @property
    def tolerance(self) -> float:
        """A move that loses no more than this is right."""
        return max(self.move.cost / 4, LEAST_TOLERANCE)

    @property
    def game_words(self) -> str:
        day = f"{self.played_at.tm_mday} {time.strftime('%B %Y, %H:%M', self.played_at)}"
        return f"{self.history.ruleset.spec.title} game of {day}"

    @property
    def task(self) -> str:
        return f"Find a better move than you did in round {self.move.round} of your {self.game_words}."

    @property
    def solution(self) -> str:
        return f"Right. In the game, '{self.move.played_words}' cost {self.move.verdict}."


class DrillSession(Session):
    """A person moves for every seat, and nothing is saved."""

    def __init__(self, drill: Drill, adviser: Adviser) -> None:
        game = game_at(drill.history, drill.move.position, 0)
        seats = {"agents": [HUMAN] * game.players}
        super().__init__(game, [None] * game.players, seats, adviser, None, None, False, is_kept=False)
        self._asked_at = game.log_length

    def undo(self) -> str:
        """The moves that led to the drill stand."""
        if self.game.log_length <= self._asked_at:
            raise InputError("you have made no move in this drill to undo")
        return super().undo()
