"""The account and the win chances beside the board. They grow with the game, so the page is sent only what it lacks."""

import secrets
from typing import Any

from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import whole_number
from zoogym.ui.naming import Naming
from zoogym.ui.replay import Replay
from zoogym.ui.session.session import Session
from zoogym.ui.story import story_of
from zoogym.ui.web.showing import Json

MOST_KEYS = 50  # a page that is further behind is sent the whole account


class Account:
    """Of the line that a session shows."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._replay: Replay | None = None
        self._steps: list[tuple[int, list[str], list[str]]] = []  # as `Replay.listed_steps` gives them
        self._key = ""  # it changes whenever steps that a page may have no longer hold
        self._holding: dict[str, int] = {}  # by earlier key: how many of its steps still do
        self._chances: list[list[float]] = []  # [step, seat], from the first step on as far as they are known
        self._chances_by_state: dict[bytes, list[float]] = {}

    def replay(self) -> Replay:
        """Of the whole line, as it now stands."""
        history = self._session.history
        earlier = self._replay
        if earlier is not None and earlier.history is history and earlier.naming == Naming.of(history):
            return earlier
        replay = self._replay = Replay(story_of(history, earlier.story if earlier else None))
        kept = replay.story.kept
        del self._chances[max(kept - 1, 0) :]  # a last step moves on with moves that are not worth a sentence
        if earlier is not None and earlier.naming != replay.naming:
            kept = 0
        if kept < len(self._steps) or earlier is None:
            recent = [*self._holding.items(), (self._key, kept)][-MOST_KEYS:]
            self._holding = {key: min(count, kept) for key, count in recent}
            self._key = secrets.token_hex(4)
        self._steps[kept:] = replay.listed_steps(kept)
        return replay

    def shown(self, key: Any, told: Any) -> Json:
        """For a page that has `told` steps of the account with that key."""
        holding = len(self._steps) if key == self._key else self._holding.get(str(key), 0)
        first = min(whole_number("told", told, 0, 1 << 40), holding)
        return {"key": self._key, "from": first, "steps": self._steps[first:]}

    def unjudged_rows(self) -> Array:
        """The positions of the steps whose win chances are not known."""
        replay = self.replay()
        rows = replay.history.trace.rows
        positions = (step.position for step in replay.steps[len(self._chances) :])
        return rows[[position for position in positions if rows[position].tobytes() not in self._chances_by_state]]

    def learn_chances(self, rows: Array, chances: Array) -> None:
        self._chances_by_state |= dict(zip((row.tobytes() for row in rows), chances.round(3).tolist(), strict=True))

    def shown_chances(self, charted: int) -> Json:
        """For a page that has those of so many steps."""
        replay = self.replay()
        for step in replay.steps[len(self._chances) :]:
            if (known := self._chances_by_state.get(replay.history.trace.rows[step.position].tobytes())) is None:
                break
            self._chances.append(known)
        first = min(max(charted - 1, 0), len(self._chances))
        return {"chancesFrom": first, "chances": self._chances[first:]}
