"""The account beside the board. It grows with the game, so the page is sent only the steps that it lacks."""

import secrets
from typing import Any

from zoogym.runtime.errors import whole_number
from zoogym.ui import naming
from zoogym.ui.replay import Replay
from zoogym.ui.session.lines import game_after
from zoogym.ui.session.session import Session
from zoogym.ui.web.showing import Json


class Account:
    """Of the line that a session shows."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._content: Any = None  # what the replay was made from
        self._replay: Replay | None = None
        self._steps: list[tuple[int, list[str], list[str]]] = []  # as `Replay.listed_steps` gives them
        self._key = ""  # it changes whenever steps that the page has no longer hold

    def replay(self) -> Replay:
        """Of the whole line, as it now stands."""
        session = self._session
        content = (session.log, session.history.names, session.notes.get(naming.NOTE))
        if self._replay is None or content != self._content:
            whole_line = game_after(session.ruleset, session.log)
            whole_line.notes = dict(session.notes)
            replay = Replay(whole_line)
            self._tell(replay)
            self._replay = replay
            self._content = content
        return self._replay

    def shown(self, key: Any, told: Any) -> Json:
        """For a page that has `told` steps of the account with that key."""
        first = whole_number("told", told, 0, 1 << 40) if key == self._key else 0
        return {"key": self._key, "from": first, "steps": self._steps[first:]}

    def _tell(self, replay: Replay) -> None:
        if self._replay is not None and _goes_on(self._replay, replay):
            kept = len(self._steps) - 1
        else:
            kept = 0
            self._key = secrets.token_hex(4)
        self._steps[kept:] = replay.listed_steps(kept)


def _goes_on(earlier: Replay, later: Replay) -> bool:
    """Whether `later` begins with all that `earlier` tells, under the same names."""
    told = [step.sentences for step in earlier.steps]
    return later.naming == earlier.naming and [step.sentences for step in later.steps[: len(told)]] == told
