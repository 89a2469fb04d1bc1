"""A game as it went."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.records.authors import UNKNOWN, Authors, seat_authors
from zoogym.envs.records.first_line import HUMAN
from zoogym.envs.records.trace import Trace, trace_logs
from zoogym.envs.views import position_view
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError

MID_TURN = "it was started in the middle of a turn, and no other has begun"


@dataclass
class History:
    ruleset: Ruleset
    log: Any
    notes: dict[str, Any]
    by: Authors = ()  # where a move is not by whoever has its seat

    @functools.cached_property
    def trace(self) -> Trace:
        return trace_logs(self.ruleset, [self.log])

    @functools.cached_property
    def authors(self) -> list[str]:
        """[entry of the log]: HUMAN, an agent's name, REFUSING, or UNKNOWN, as for a chance event."""
        usual = seat_authors(self.notes, self.ruleset.players)
        seats = self.trace.states.seat[~self.trace.forced][:-1].tolist()
        by = (*self.by, *(None,) * len(seats))
        return [
            UNKNOWN if seat < 0 else usual[seat] if author is None else author
            for seat, author in zip(seats, by, strict=False)
        ]

    @property
    def persons_decisions(self) -> Array:
        """The positions in the trace at which a person is known to have chosen the move."""
        return np.flatnonzero(~self.trace.forced)[:-1][np.array(self.authors, object) == HUMAN]

    def turn_start(self) -> Array:
        """The row at which the last turn began."""
        view = position_view(self.ruleset.spec)
        starts = np.flatnonzero(view.starts_turn(self.trace.states))
        if len(starts):
            return self.trace.rows[starts[-1]]
        if view.can_describe(self.trace.states)[0]:  # as it was set up
            return self.trace.rows[0]
        raise InputError(f"this game has no position yet: {MID_TURN}")

    def recordable(self) -> "History":
        """A record starts from a position that words can give, so it leaves out what was played before the first."""
        if not self.ruleset.is_set_up:
            return self
        trace = self.trace
        describable = np.flatnonzero(position_view(self.ruleset.spec).can_describe(trace.states))
        if not len(describable):
            raise InputError(f"this game has no record yet: {MID_TURN}")
        first = describable[0]
        left_out = len(trace.log_before(first))
        log = trace.log_before(len(trace.rows) - 1)[left_out:]
        return History(self.ruleset.starting_at(trace.rows[first]), log, self.notes, self.by[left_out:])

    @property
    def names(self) -> tuple[str, ...]:
        """[seat]: its agent, or an empty text where the game does not say."""
        given = self.notes.get("agents")
        if isinstance(given, list | tuple) and len(given) == self.ruleset.players:
            return tuple(map(str, given))
        return ("",) * self.ruleset.players
