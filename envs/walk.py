"""Going through a game one event at a time, forced moves included."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from zoogym.envs.loop import NO_ACTION, apply_event
from zoogym.envs.ruleset import Ruleset
from zoogym.envs.status import CHANCE, legal_actions


class Event(NamedTuple):
    seat: int  # or CHANCE
    code: int  # as in a log
    name: str
    forced: bool


class Walker:
    """A game from its opening that moves only when it is told what happens."""

    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset
        self.row = ruleset.opening.copy()
        self.state = ruleset.fields(self.row)
        self.actions: list[int] = []
        if self.state.seat != CHANCE:
            self.apply(NO_ACTION)

    def apply(self, code: int) -> None:
        apply_event(self.ruleset.engine, self.row, code)
        self.actions = legal_actions(self.state)

    def moves(self) -> dict[str, int]:
        return {self.ruleset.spec.move_name(self.state, action): action for action in self.actions}

    def event(self, code: int) -> Event:
        spec, seat = self.ruleset.spec, int(self.state.seat)
        name = spec.chance_name(self.state, ~code) if seat == CHANCE else spec.move_name(self.state, code)
        return Event(seat, code, name, len(self.actions) == 1)

    def forced_moves(self) -> Iterator[Event]:
        """Plays them. Each is given before it is applied."""
        while len(self.actions) == 1:
            yield self.event(self.actions[0])
            self.apply(self.actions[0])

    def events(self, log: Iterable[int]) -> Iterator[Event]:
        """Plays a log. Each event is given before it is applied."""
        yield from self.forced_moves()
        for code in log:
            yield self.event(code)
            self.apply(code)
            yield from self.forced_moves()
