"""What happened in games, as a table. Accounts, pictures and data frames are all made from it."""

from collections.abc import Iterable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from zoogym.envs.core.header import CLOCK, WIN
from zoogym.envs.records.trace import NO_STEP, Trace
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import known_keys

Event = SimpleNamespace  # one row, with an attribute for each column and `text`
NO_SEAT = -1


def names(words: Iterable[Any]) -> Array:
    """Words that an array can index."""
    return np.array(list(words), object)


class EventFinder:
    """Collects a game's events kind by kind. Within a step they keep the order in which they were added."""

    def __init__(self, trace: Trace, blanks: Mapping[str, Any]) -> None:
        self.trace = trace
        self._blanks = {"other": NO_SEAT, **blanks}
        self.before = trace.states[:-1]
        self.after = trace.states[1:]
        self.code = trace.codes[:-1]
        self._is_step = self.code != NO_STEP
        self.is_outright = self.after.ending == WIN  # [step]: a win at it is not on points
        self._parts: list[tuple[str, dict[str, Array]]] = []

    def steps(self, condition: Array) -> Array:
        return np.flatnonzero(condition & self._is_step)

    def add(self, event: str, steps: Array, seat: Any, **details: Any) -> None:
        """Each detail is one value, or one for each of `steps`."""
        rounds = np.maximum(self.before.round_number[steps], 1)
        columns = {"step": steps, "round": rounds, "seat": seat, "event": event, **self._blanks, **details}
        part = {"forced": self.trace.forced[steps]}
        for name, values in columns.items():
            is_number = name != "event" and self._blanks.get(name, 0) is not None
            part[name] = np.empty(len(steps), np.int64 if is_number else object)
            part[name][:] = values
        self._parts.append((event, part))

    def add_endings(self) -> None:
        self.add("clock", self.steps(self.after.ending == CLOCK), NO_SEAT)
        for seat in range(self.trace.ruleset.players):
            steps = self.steps((self.before.winners == 0) & (self.after.winners >> seat & 1 == 1))
            is_shared = self.after.winners[steps] != 1 << seat
            how = np.where(self.is_outright[steps], 0, 2) + is_shared
            self.add("win", steps, seat, item=names(["alone", "shared", "on points", "shared on points"])[how])

    def columns(self, kinds: Sequence[str] | None) -> dict[str, Array]:
        known_keys("event", kinds or (), sorted({event for event, _ in self._parts}))
        parts = [part for event, part in self._parts if not kinds or event in kinds]
        columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        order = np.argsort(columns["step"], kind="stable")
        return {name: values[order] for name, values in columns.items()}
