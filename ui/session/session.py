"""Turns, undo, other lines, hints and saving. It shows nothing and asks nothing."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from zoogym.agents.advice.adviser import Advice, Adviser
from zoogym.envs.core.agent import Agent, AgentError, name_of
from zoogym.envs.core.header import CHANCE
from zoogym.envs.core.ruleset import key_of
from zoogym.envs.errors import InputError, printable, show, whole_number
from zoogym.envs.game import Game, luck_from
from zoogym.envs.kernel.interrupts import uninterrupted
from zoogym.envs.records.history import History
from zoogym.envs.records.stepper import Stepper
from zoogym.envs.storage.paths import PathLike
from zoogym.ui.session.keeping import Keeper
from zoogym.ui.session.lines import Log, as_notes, from_notes, game_after

HINTS, MOST_LINES = 5, 100
LINES, REFUSING = "lines", "refusing"  # in a record's notes


def _unforced(game: Game, moves: Sequence[str]) -> list[str]:
    """One seat's moves in a row, checked, and without those that the engine plays by itself."""
    trial, stepper = game.clone(0, "manual"), Stepper(game.ruleset.starting_at(game.state_bytes()))
    kept: list[str] = []
    for move in moves:
        if kept and (game.seat, game.ruleset.spec.spelling(move)) in stepper.forced:
            continue
        if kept and (trial.seat != game.seat or game.seat == CHANCE):
            raise InputError(f"{show(move)} is not this player's to make")
        trial.play(move)
        stepper.play(max(code := int(trial.history[-1]), ~code))
        kept.append(move)
    return kept


def ask(agent: Agent, game: Game) -> str:
    """A legal move. `game` is the agent's own copy."""
    untouched = game.clone(0)
    try:
        return untouched.move_of(untouched.action_of(agent.choose(game)))
    except Exception as error:
        raise AgentError(f"agent {show(name_of(agent), 200)} failed: {show(error, 200)}") from error


class Session:
    """`game` is the position that is shown: the end of the present line, or an earlier one of it.

    At a `table` people give the chance events. `agents` has None for a person's seat.
    """

    def __init__(
        self,
        game: Game,
        agents: Sequence[Agent | None],
        adviser: Adviser,
        seed: int | None = None,
        path: PathLike | None = None,
        table: bool = False,
    ) -> None:
        self._seeds = (None if seed is None else key_of(seed, index, 0) % 2**32 for index in itertools.count())
        self.ruleset, self.notes, self.agents, self.adviser = game.ruleset, dict(game.notes), list(agents), adviser
        self.game = game if game.chance == "manual" else game.clone(self.next_seed(), "manual")
        self.keeper, self.is_table, self.view = Keeper(path), table, game.ruleset.spec.view("controls")
        self.line, self.lines = 0, [tuple(game.history.tolist())]
        self.lines += from_notes(self.ruleset, self.lines[0], self.notes.pop(LINES, []))
        refusing = self.notes.pop(REFUSING, [])
        self.refusing = {seat for seat in range(game.players) if isinstance(refusing, list) and seat in refusing}
        self.changes, self._kept_changes, self._has_moved = 0, -1, False
        self._history = History(self.ruleset, self.log, self.notes)
        self._go_on()

    def next_seed(self) -> int | None:
        return next(self._seeds)

    @property
    def log(self) -> Log:
        return self.lines[self.line]

    @property
    def history(self) -> History:
        """Of the present line, to its end."""
        if self._history.log is not self.log:
            self._history = History(self.ruleset, self.log, self.notes)
        return self._history

    @property
    def positions(self) -> list[int]:
        """[entries of the log played]: the position in the trace."""
        return np.flatnonzero(~self.history.trace.forced).tolist()

    @property
    def stops(self) -> list[int]:
        """Where the line can be shown and left, as numbers of entries played."""
        return [*(index for index, code in enumerate(self.log) if code >= 0 or self.is_table), len(self.log)]

    @property
    def is_at_end(self) -> bool:
        return self.game.log_length == len(self.log)

    @property
    def waiting_agent(self) -> Agent | None:
        """Earlier in a line, a person may move for any seat."""
        seat = self.game.seat
        return self.agents[seat] if self.is_at_end and seat is not None and seat != CHANCE else None

    def play(self, *moves: str) -> None:
        """A person's move, the steps of one offer, or a chance event. If any is not legal, none is played."""
        if (agent := self.waiting_agent) is not None:
            raise InputError(f"it is {show(name_of(agent))}'s move")
        checked, trial = _unforced(self.game, moves), self.game.clone(0, "manual")
        for move in checked:
            trial.play(move)
        log = tuple(trial.history.tolist())
        if known := [line for line in (self.line, *range(len(self.lines))) if self.lines[line][: len(log)] == log]:
            self.line = known[0]
            return self.go(next((stop for stop in self._own_stops() if stop >= len(log)), len(self.log)))
        if not self.is_at_end:
            if len(self.lines) >= MOST_LINES:
                raise InputError(f"a game keeps at most {MOST_LINES} lines; forget one first")
            self.line, self.lines = len(self.lines), [*self.lines, log]
        self._has_moved = True
        self.add(*checked)

    def add(self, *moves: str) -> None:
        """Legal ones, to the end of the line."""
        with uninterrupted():
            for move in moves:
                self.game.play(move)
            self._go_on()

    def agents_copy(self) -> Game:
        """With another future, so that an agent cannot look ahead."""
        return self.game.clone(self.next_seed())

    def let_agents_move(self) -> None:
        while (agent := self.waiting_agent) is not None:
            self.add(ask(agent, self.agents_copy()))

    def go(self, entries: int, line: int | None = None) -> None:
        """Show a line after so many entries of its log, or at the next stop."""
        self.line = self.line if line is None else whole_number("line", line, 0, len(self.lines) - 1)
        stop = next((stop for stop in self.stops if stop >= entries), len(self.log))
        self.game, self.changes = game_after(self.ruleset, self.log[:stop], key_of(self.next_seed())), self.changes + 1
        if self.is_at_end:
            self._go_on()

    def last_own_stop(self) -> int | None:
        """Before the position shown: where a person last moved, or gave a chance event."""
        return max((stop for stop in self._own_stops() if stop < self.game.log_length), default=None)

    def undo(self) -> str:
        """Takes back the line's last entry by a person, with all after it. The luck is then drawn anew."""
        if not (stops := self._own_stops()):
            raise InputError("you have made no move to undo")
        code, self.lines[self.line] = self.log[stops[-1]], self.log[: stops[-1]]
        self.go(len(self.log))
        return self.game.move_of(code) if code >= 0 else self.ruleset.spec.chance_name(self.game.state, ~code)

    def forget_line(self) -> None:
        if len(self.lines) == 1:
            raise InputError("this is the game's only line")
        del self.lines[self.line]
        self.go(len(self.lines[0]), 0)

    def refuse_offers(self, seat: int, refuses: bool) -> None:
        if self.agents[whole_number("seat", seat, 0, len(self.agents) - 1)] is not None:
            raise InputError(f"player {seat} is an agent, and answers for itself")
        self.refusing = self.refusing | {seat} if refuses else self.refusing - {seat}
        self.go(self.game.log_length)

    def take_over(self, name: str) -> None:
        """A person plays on in the seat of the agent that is to move."""
        if self.waiting_agent is None or (seat := self.game.seat) is None:
            raise InputError("no agent is to move")
        self.agents[seat], self.changes = None, self.changes + 1
        self.notes["agents"] = [name if index == seat else old for index, old in enumerate(self.history.names)]

    def hints(self, game: Game) -> list[Advice]:
        if game.over or game.seat == CHANCE:
            raise InputError(
                f"{'the game is over' if game.over else 'no seat decides'}, so there is nothing to hint at"
            )
        return self.adviser.hints(game, HINTS)

    def standings(self) -> list[str]:
        """If the game stopped at the position shown."""
        places, names = self.game.places(), self.history.names
        return [f"{places[seat]}. player {seat} {printable(names[seat])}".strip() for seat in self.game.standings()]

    def whole_game(self) -> Game:
        """The present line to its end, with the others in its notes."""
        game = Game(self.ruleset, self.history.trace.rows[-1], luck_from(0), self.log, "manual")
        others = as_notes(self.ruleset, self.log, [*self.lines[: self.line], *self.lines[self.line + 1 :]])
        extras: dict[str, Any] = {LINES: others, REFUSING: sorted(self.refusing)}
        game.notes = self.notes | {key: value for key, value in extras.items() if value}
        return game

    def keep(self) -> None:
        """Writes the record, if anything has changed. A face calls this before it shows a position."""
        if self._kept_changes != self.changes or self.keeper.problem:
            with uninterrupted():
                self.keeper.keep(self.whole_game(), self._has_moved or all(self.agents))
                self._kept_changes = self.changes

    def _go_on(self) -> None:
        """Through what nobody has to be asked."""
        game = self.game
        while True:
            if game.seat == CHANCE and not self.is_table:
                game.draw()
            elif game.seat in self.refusing and (refusal := self._refusal(game)):
                game.play(refusal)
            else:
                break
        if (log := tuple(game.history.tolist())) != self.log:
            self.lines[self.line] = log
        self.changes += 1

    def _refusal(self, game: Game) -> str | None:
        return self.view.refusal(game.state) if self.agents[game.seat or 0] is None else None

    def _own_stops(self) -> list[int]:
        trace, own = self.history.trace, []
        for entries, (position, seat) in enumerate(
            zip(self.positions[:-1], trace.states.seat[self.positions].tolist(), strict=False)
        ):
            is_persons = self.is_table if seat == CHANCE else self.agents[seat] is None
            if is_persons and not (seat in self.refusing and self.view.refusal(trace.state(position))):
                own.append(entries)
        return own
