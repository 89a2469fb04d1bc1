"""The review of one line of play. It stays while its costly moves are tried again in other lines."""

from typing import Any

import numpy as np

from zoogym.envs.records.history import History
from zoogym.envs.records.variations import Log, shared_start
from zoogym.ui.judging import COSTLIEST, Judgement
from zoogym.ui.session.session import Session


class Review:
    def __init__(self, session: Session) -> None:
        self._session = session
        self.log = session.log  # of the line under review
        self._judged_log: Log | None = None
        self._judgement: Judgement | None = None
        self._entries: dict[int, int] = {}  # by position in the judged line's trace: how many were played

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
        positions = np.flatnonzero(~history.trace.forced).tolist()
        self._entries = {position: entry for entry, position in enumerate(positions)}

    def shown(self) -> dict[str, Any]:
        """People's own moves are listed, if any played. Until it is done, those that are still in the line."""
        session = self._session
        line = session.lines.logs.index(self.log)
        shown = {"isDone": self.is_done, "isOfShownLine": self.log == session.log, "seats": [], "moves": []}
        if self._judgement is None or self._judged_log is None:
            return shown
        standing = shared_start(self._judged_log, self.log)
        costly = [
            move
            for move in self._judgement.moves
            if move.is_clear and self._entries[move.position] < standing
            if all(session.agents) or session.agents[move.seat] is None
        ]
        worst = sorted(costly, key=lambda move: -move.cost)[:COSTLIEST]
        moves = [{"text": str(move), "line": line, "entry": self._entries[move.position]} for move in worst]
        seats = list(map(str, self._judgement.seats)) if self.is_done else []
        return shown | {"assumes": self._judgement.assumes, "seats": seats, "moves": moves}
