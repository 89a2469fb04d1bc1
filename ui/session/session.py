"""Turns, undo, variations, hints and saving. It shows nothing and asks nothing."""

import copy
import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from zoogym.agents import Agent
from zoogym.agents.advice.adviser import Advice, Adviser
from zoogym.agents.methods import name_of
from zoogym.agents.profile import profile_of
from zoogym.envs.core.header import CHANCE
from zoogym.envs.core.ruleset import key_of
from zoogym.envs.game import Game
from zoogym.envs.records.history import History
from zoogym.envs.records.variations import Log, names_from, shared_start
from zoogym.runtime.errors import InputError, printable, show, whole_number
from zoogym.runtime.files.paths import PathLike
from zoogym.runtime.interrupts import uninterrupted
from zoogym.ui import naming
from zoogym.ui.game_ui import ui_of
from zoogym.ui.session.autosave import Autosave
from zoogym.ui.session.corrections import TableEntry, entries_after, next_entry
from zoogym.ui.session.lines import PLAYED, LinesOfPlay, first_move_words, game_after
from zoogym.ui.session.moves import after_moves, ask

HINTS = 5
REFUSING = "refusing"  # in a record's notes


class Snapshot(NamedTuple):
    """The board before a change that can be reversed."""

    lines: LinesOfPlay
    entries: int  # played at the position shown
    deleted: tuple[Log, ...]
    change: str  # in words


class Session:
    """`game` is the position that is shown: the end of one of the `lines`, or an earlier one of it.

    At a real table people give the chance events. `agents` has None for a person's seat. Unless it `is_kept`, nothing
    is ever written.
    """

    def __init__(
        self,
        opened: Game,
        agents: Sequence[Agent | None],
        seat_notes: dict[str, list[str]],
        adviser: Adviser,
        seed: int | None,
        path: PathLike | None,
        is_table: bool,
        is_kept: bool = True,
    ) -> None:
        self._seeds = (None if seed is None else key_of(seed, index, 0) % 2**32 for index in itertools.count())
        self.ruleset = opened.ruleset
        self.controls = ui_of(opened.ruleset.spec).load_controls()
        self.agents = list(agents)
        self.adviser = adviser
        self.guide = ui_of(opened.ruleset.spec).guide
        self.is_table = is_table
        self._is_kept = is_kept
        self._to_replay: list[TableEntry] = []  # what followed an entry that was corrected
        self.notes = copy.deepcopy(opened.notes) | seat_notes
        refusing = self.notes.pop(REFUSING) if isinstance(self.notes.get(REFUSING), list) else []
        self.refusing = {seat for seat in range(opened.players) if seat in refusing}
        self.lines = LinesOfPlay((tuple(opened.history.tolist()), *opened.variations))
        self.deleted: tuple[Log, ...] = ()  # variations, the latest last
        self.undone: list[Snapshot] = []  # for `redo`
        self._edit: Snapshot | None = None  # while deleting or promoting a variation is the last thing done
        self._history = History(self.ruleset, self.log, self.notes)
        self.changes = 0  # of what is shown
        self.game = opened.clone(self.next_seed(), "manual") if opened.chance == "auto" else copy.copy(opened)
        self.game.variations = ()  # or an agent's copy would hold how the game went on
        self.game.notes = self.notes
        self.autosave = Autosave(path, opened)
        # Opening a record changes nothing, and an unnamed game that nobody has touched is not worth a file.
        self._is_worth_saving = all(agents) if path is None else not self.autosave.place
        self._saved: Any = None
        self._go_on()

    def next_seed(self) -> int | None:
        return next(self._seeds)

    @property
    def log(self) -> Log:
        return self.lines.log

    @property
    def history(self) -> History:
        """Of the line shown, to its end."""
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

    def check_turn(self) -> None:
        if (agent := self.waiting_agent) is not None:
            raise InputError(f"it is {show(name_of(agent))}'s move")

    def play(self, *moves: str) -> None:
        """A person's move, the steps of one offer, or a chance event. If any is not legal, none is played."""
        self.check_turn()
        log = tuple(after_moves(self.game, moves).history.tolist())
        if not self.is_at_end:
            if (known := self.lines.through(log)) is not None:
                self.lines = self.lines.showing(known)
                return self.go(next((stop for stop in self._own_stops() if stop >= len(log)), len(self.log)))
            self._check_can_vary(shared_start(self.lines.logs[PLAYED], log))
            later = entries_after(self.game, self.log) if self.game.seat == CHANCE else []
            self.lines = self.lines.with_variation(log)
            self._to_replay = later
            self.undone = []
        self._is_worth_saving = True
        self.add(*names_from(self.ruleset, log, self.game.log_length))

    def _check_can_vary(self, entries: int) -> None:
        played = History(self.ruleset, self.lines.logs[PLAYED], self.notes)
        if entries < len(played.log) - len(played.recordable().log):
            raise InputError("this game's record starts at its first whole turn, so before that use undo instead")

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
        if line is not None:
            self.lines = self.lines.showing(whole_number("line", line, 0, len(self.lines.logs) - 1))
        stop = next((stop for stop in self.stops if stop >= entries), len(self.log))
        self.game = game_after(self.ruleset, self.log[:stop], key_of(self.next_seed()))
        self.game.notes = self.notes
        self.changes += 1
        self._edit = None
        self._to_replay = []
        if self.is_at_end:
            self._go_on()

    def next_round_stop(self, is_onward: bool) -> int:
        """The first stop of the next round; or backwards, of the round that the stop before this one is in."""
        stops = self.stops
        rounds = self.history.trace.states.round_number[np.take(self.positions, stops)]
        here = stops.index(self.game.log_length)
        wanted = rounds[here] + 1 if is_onward else rounds[max(here - 1, 0)]
        return stops[min(int(np.searchsorted(rounds, wanted)), len(stops) - 1)]

    def last_own_stop(self) -> int | None:
        """Before the position shown: where a person last moved, or gave a chance event."""
        return max((stop for stop in self._own_stops() if stop < self.game.log_length), default=None)

    def last_move_of(self, seat: int) -> int:
        """Before the position shown: the position in the trace at which that seat last chose a move, or 0."""
        trace = self.history.trace
        earlier = trace.decisions[trace.decisions < self.positions[self.game.log_length]]
        return int(earlier[trace.states.seat[earlier] == seat].max(initial=0))

    def undo(self) -> str:
        """Takes back a person's last entry before the position shown, and says which. Its luck is then drawn anew.

        Only at a line's end does that shorten the line, and even then a finished game is kept, as a variation.
        """
        if (edit := self._edit) is not None:
            edited = self._snapshot(edit.change)
            self._restore(edit)
            self.undone.append(edited)
            return f"took back: {edit.change}"
        if (stop := self.last_own_stop()) is None:
            raise InputError("you have made no move to undo")
        seat = self.history.trace.state(self.positions[stop]).seat
        whose = f", by player {seat}" if seat >= 0 and self.agents.count(None) > 1 else ""
        before = self._snapshot(first_move_words(self.ruleset, self.log, stop) + whose)
        remark = "" if self.is_at_end else "; the later moves are kept"
        if self.is_at_end:
            lines = self.lines.cut_to(stop)
            if self.game.over and lines.shown == self.lines.shown == PLAYED:
                self._check_can_vary(stop)
                lines = lines if self.log in lines.logs else lines.with_variation(self.log).showing(PLAYED)
                remark = "; the finished game is kept as a variation"
            self.lines = lines
            self._is_worth_saving = True
        self.go(stop)
        self.undone.append(before)
        return f"took back: {before.change}{remark}"

    def redo(self) -> str:
        if not self.undone:
            raise InputError("there is nothing to redo")
        snapshot = self.undone.pop()
        self._restore(snapshot)
        return f"put back: {snapshot.change}"

    def delete_variation(self) -> str:
        """The one shown."""
        self._edit_lines(self.lines.without_shown(), (*self.deleted, self.log), "deleting the variation")
        return "the variation is deleted"

    def restore_variation(self) -> str:
        """The one deleted last."""
        if not self.deleted:
            raise InputError("no variation has been deleted")
        self._edit_lines(self.lines.with_variation(self.deleted[-1]), self.deleted[:-1], "restoring the variation")
        return "the variation is back"

    def promote_variation(self) -> str:
        """The one shown."""
        self._edit_lines(self.lines.promoted(), self.deleted, "making the variation the game")
        return "this is now the game, and the former one is a variation"

    def _edit_lines(self, lines: LinesOfPlay, deleted: tuple[Log, ...], change: str) -> None:
        before = self._snapshot(change)
        self._restore(Snapshot(lines, len(lines.log), deleted, change))
        self.undone = []
        self._edit = before
        self._is_worth_saving = True

    def _snapshot(self, change: str) -> Snapshot:
        return Snapshot(self.lines, self.game.log_length, self.deleted, change)

    def _restore(self, snapshot: Snapshot) -> None:
        self.lines = snapshot.lines
        self.deleted = snapshot.deleted
        self.go(snapshot.entries)

    def refuse_offers(self, seat: int, refuses: bool) -> None:
        if self.agents[whole_number("seat", seat, 0, len(self.agents) - 1)] is not None:
            raise InputError(f"player {seat} is an agent, and answers for itself")
        self.refusing = self.refusing | {seat} if refuses else self.refusing - {seat}
        self._is_worth_saving = True
        self.go(self.game.log_length)

    def rename(self, names: Any) -> None:
        tidy = naming.checked_names(names, len(self.agents))
        self.notes.pop(naming.NOTE, None)
        if any(tidy):
            self.notes[naming.NOTE] = tidy
        self._is_worth_saving = True
        self.changes += 1

    def take_over(self, name: str) -> None:
        """A person plays on in the seat of the agent that is to move."""
        if self.waiting_agent is None or (seat := self.game.seat) is None:
            raise InputError("no agent is to move")
        self.agents[seat] = None
        self.notes["agents"] = [name if index == seat else old for index, old in enumerate(self.history.names)]
        self._is_worth_saving = True
        self.changes += 1

    def hints(self, game: Game) -> list[Advice]:
        if game.over or game.seat == CHANCE:
            raise InputError(
                f"{'the game is over' if game.over else 'no seat decides'}, so there is nothing to hint at"
            )
        return self.adviser.hints(game, HINTS)

    def standings(self) -> list[str]:
        """If the game stopped at the position shown."""
        places = self.game.places()
        names = self.history.names
        return [f"{places[seat]}. player {seat} {printable(names[seat])}".strip() for seat in self.game.standings()]

    def shown_game(self) -> Game:
        """A copy of the position shown, with a future of its own. The lines that go elsewhere are its variations."""
        game = self.game.clone(self.next_seed(), "manual" if self.is_table else "auto")
        log = tuple(game.history.tolist())
        return self._with_the_rest(game, [other for other in self.lines.logs if other != log])

    def played_game(self) -> Game:
        """All that the record holds."""
        return self._with_the_rest(game_after(self.ruleset, self.lines.logs[PLAYED]), self.lines.logs[1:])

    def _with_the_rest(self, game: Game, variations: Sequence[Log]) -> Game:
        game.notes = copy.deepcopy(self.notes) | ({REFUSING: sorted(self.refusing)} if self.refusing else {})
        game.variations = tuple(variations)
        game.is_table = self.is_table
        return game

    def whereabouts(self) -> str:
        """Of the record, in words. Empty if there is none."""
        place = self.autosave.place
        if self.autosave.problem or not place:
            return printable(self.autosave.problem)
        return printable(f"{place} is unchanged" if self._saved is None else f"saved as {place}")

    def save(self) -> None:
        """Writes the record, if it has changed. A face calls this before it shows a position."""
        content = (self.lines.logs, self.history.names, sorted(self.refusing), self.notes.get(naming.NOTE))
        if self._is_kept and self._is_worth_saving and (content != self._saved or self.autosave.problem):
            with uninterrupted():
                self.autosave.write(self.played_game())
                self._saved = content

    def save_as(self, path: PathLike | None) -> None:
        """And keep it there from now on. With no path, where it is."""
        if path is not None:
            self.autosave.move_to(path, self.played_game())
        self._is_worth_saving = True
        self.save()

    def _go_on(self) -> None:
        """Through what nobody has to be asked."""
        game = self.game
        while True:
            if game.seat == CHANCE and not self.is_table:
                game.draw()
            elif game.seat in self.refusing and (refusal := self._refusal(game)):
                game.play(refusal)
            elif entry := next_entry(self._to_replay, game):
                game.play(entry)
            else:
                break
        log = tuple(game.history.tolist())
        if log != self.log:
            self.lines = self.lines.with_shown_as(log)
            self.undone = []
            self._edit = None
        self.changes += 1

    def _refusal(self, game: Game) -> str | None:
        return self.controls.refusal(game.state) if self.agents[game.seat or 0] is None else None

    def _own_stops(self) -> list[int]:
        """Also where a variation leaves the played game, as a person may have moved for an agent there."""
        trace = self.history.trace
        positions = self.positions[:-1]
        parting = shared_start(self.lines.logs[PLAYED], self.log)
        is_offering = profile_of(self.ruleset.spec).is_offering
        own = []
        for entries, seat in enumerate(trace.states.seat[positions].tolist()):
            is_persons = self.is_table if seat == CHANCE else self.agents[seat] is None or entries == parting
            if not is_persons:
                continue
            state = trace.state(positions[entries])
            is_later_step = entries and is_offering(state)  # an offer is one move
            if not is_later_step and not (seat in self.refusing and self.controls.refusal(state)):
                own.append(entries)
        return own
