"""The review of one line of play. It stays while its costly moves are tried again in other lines."""

from typing import Any

import numpy as np

from zoogym.agents.advice.costs import CostlyMove
from zoogym.envs.records.authors import UNKNOWN
from zoogym.envs.records.first_line import HUMAN
from zoogym.envs.records.history import History
from zoogym.envs.records.variations import Log, shared_start
from zoogym.ui.replay import Replay
from zoogym.ui.session.session import Session
from zoogym.ui.teaching.judging import Judgement, costliest_of


class Review:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.log = session.log  # of the line under review
        self._judged_log: Log | None = None
        self._judgement: Judgement | None = None
        self._entries: dict[int, int] = {}  # by position in the judged line's trace: how many were played
        self._authors: list[str] = []  # [entry of the judged line]

    def follow(self) -> None:
        """A line that has grown, or was cut or deleted, gives way to the one shown."""
        if self.log not in self._session.lines.logs:
            self.log = self._session.log

    @property
    def is_done(self) -> bool:
        return self._judged_log == self.log

    def finish(self, history: History, judgement: Judgement) -> None:
        self._judged_log = history.log
        self._judgement = judgement
        self._authors = history.authors
        positions = np.flatnonzero(~history.trace.forced).tolist()
        self._entries = {position: entry for entry, position in enumerate(positions)}

    def _listed(self) -> list[CostlyMove]:
        """People's own moves, if any played. Until it is done, those that are still in the line."""
        if self._judgement is None or self._judged_log is None:
            return []
        agents = self._session.agents
        standing = shared_start(self._judged_log, self.log)
        return costliest_of(
            move
            for move in self._judgement.moves
            if self._entries[move.position] < standing
            if all(agents) or self._may_be_a_persons(move)
        )

    def _may_be_a_persons(self, move: CostlyMove) -> bool:
        author = self._authors[self._entries[move.position]]
        return author == HUMAN or (author == UNKNOWN and self._session.agents[move.seat] is None)

    def move_at_hand(self) -> CostlyMove | None:
        """The listed one that was made at the position shown."""
        session = self._session
        entries = session.game.log_length
        if session.log != self.log:
            return None
        return next((move for move in self._listed() if self._entries[move.position] == entries), None)

    def shown(self, replay: Replay) -> dict[str, Any]:
        """`replay` is of the line shown."""
        line = self._session.lines.logs.index(self.log)
        moves = [
            replay.charted_move(move, move.better_chance) | {"line": line, "entry": self._entries[move.position]}
            for move in self._listed()
        ]
        seats = replay.naming.texts(list(map(str, self._judgement.seats))) if self.is_done and self._judgement else []
        return {"isDone": self.is_done, "isOfShownLine": self.log == self._session.log, "seats": seats, "moves": moves}
