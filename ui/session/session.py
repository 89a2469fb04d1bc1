"""Turns, undo, variations and hints. It shows nothing and asks nothing."""

import copy
import itertools
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from zoogym.agents import Agent
from zoogym.agents.advice.adviser import Advice, Adviser
from zoogym.agents.methods import name_of
from zoogym.agents.profile import profile_of
from zoogym.envs.core.header import CHANCE
from zoogym.envs.core.ruleset import key_of
from zoogym.envs.game import Game
from zoogym.envs.records.authors import REFUSING, UNKNOWN, seat_authors
from zoogym.envs.records.first_line import HUMAN
from zoogym.envs.records.history import History
from zoogym.envs.records.variations import Line, names_from, shared_start
from zoogym.envs.render.scripts import legible
from zoogym.runtime.errors import InputError, show, whole_number
from zoogym.runtime.files.paths import PathLike
from zoogym.runtime.interrupts import uninterrupted
from zoogym.ui.game_ui import ui_of
from zoogym.ui.session import corrections
from zoogym.ui.session.kept_game import KeptGame
from zoogym.ui.session.lines import PLAYED, LinesOfPlay, cut_line, first_move_words, game_after
from zoogym.ui.session.moves import after_moves, ask
from zoogym.ui.session.takebacks import Correction, Handover, Snapshot

HINTS = 5


class Session(KeptGame):
    """`game` is the position that is shown: the end of one of the `lines`, or an earlier one of it.

    At a real table people give the chance events. `agents` has None for a person's seat.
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
        super().__init__(opened, seat_notes, path, is_table, is_kept)
        self._seeds = (None if seed is None else key_of(seed, index, 0) % 2**32 for index in itertools.count())
        self.controls = ui_of(opened.ruleset.spec).load_controls()
        self.agents = list(agents)
        self.adviser = adviser
        self.guide = ui_of(opened.ruleset.spec).guide
        self.deleted: tuple[Line, ...] = ()  # variations, the latest last
        self._takebacks: tuple[Handover | Correction, ...] = ()  # undo reverses each when it gets back to it
        self._is_trying = False  # another move at the position shown is only tried, even at a real table
        self.undone: list[Snapshot] = []  # for `redo`
        self._edit: Snapshot | None = None  # while deleting or promoting a variation is the last thing done
        self.changes = 0  # of what is shown
        self.game = opened.clone(self.next_seed(), "manual") if opened.chance == "auto" else copy.copy(opened)
        self.game.variations = ()  # or an agent's copy would hold how the game went on
        self.game.authors = ()
        self.game.notes = self.notes
        if path is None and all(agents):  # nobody will touch it
            self._is_worth_saving = True
        self._go_on()

    def next_seed(self) -> int | None:
        return next(self._seeds)

    @property
    def positions(self) -> list[int]:
        """[entries of the log played]: the position in the trace."""
        return np.flatnonzero(~self.history.trace.forced).tolist()

    @property
    def stops(self) -> list[int]:
        """Where the line can be shown and left, as numbers of entries played."""
        trace = self.history.trace
        return np.flatnonzero((trace.codes[~trace.forced] >= 0) | self.is_table).tolist()

    @property
    def would_correct(self) -> bool:
        """Whether another entry at the position shown corrects the game, rather than starting a variation."""
        return self.is_table and self.lines.shown == PLAYED and not self.is_at_end and not self._is_trying

    @property
    def is_at_end(self) -> bool:
        return self.game.log_length == len(self.log)

    @property
    def is_just_set_up(self) -> bool:
        return self.ruleset.is_set_up and self.is_at_end and self.last_own_stop() is None

    @property
    def waiting_agent(self) -> Agent | None:
        """Earlier in a line, a person may move for any seat."""
        seat = self.game.seat
        return self.agents[seat] if self.is_at_end and seat is not None and seat != CHANCE else None

    def check_turn(self) -> None:
        if (agent := self.waiting_agent) is not None:
            raise InputError(f"it is {show(name_of(agent))}'s move")

    def play(self, *moves: str) -> str | None:
        """A person's move, the steps of one offer, or a chance event. If any is not legal, none is played.

        If that corrects the game, it says what became of the later entries.
        """
        self.check_turn()
        log = tuple(after_moves(self.game, moves).history.tolist())
        entered = names_from(self.ruleset, log, self.game.log_length)
        if not self.is_at_end:
            known = self.lines.through(log)
            if known == self.lines.shown or (known is not None and not self.would_correct):
                self.lines = self.lines.showing(known)
                self.go(next(self._own_stops(range(len(log), len(self.log))), len(self.log)))
                return None
            self._check_can_vary(shared_start(self.lines.logs[PLAYED], log))
            if self.would_correct:
                return self._correct(entered)
            self.lines = self.lines.with_variation(cut_line(self.lines.line, self.game.log_length))
        self._is_worth_saving = True
        self._add(entered, HUMAN)
        return None

    def _correct(self, entered: Sequence[str]) -> str:
        """If that leaves any later entry unplayed, the game as it was is kept as a variation."""
        former = self.lines.line
        waiting = self.waiting
        later = corrections.entries_after(self.game, former)
        self.lines.with_variation(former)  # there must be room for that
        with uninterrupted():
            self.lines = self.lines.cut_to(self.game.log_length)
            self.waiting = later + waiting
            self._is_worth_saving = True
            replayed = self._add(entered, HUMAN)
            is_whole = replayed[: len(later)] == later  # entries that waited before may have been played instead
            is_kept = not is_whole and former.log not in self.lines.logs
            if is_kept:
                self.lines = self.lines.keeping(former)
            self._takebacks += (Correction(self.log, former, waiting, is_kept),)
        if is_whole:
            return "corrected; all that followed was played again" if later else "corrected"
        return "corrected; what followed is played again where it applies, and the former game is kept as a variation"

    def _check_can_vary(self, entries: int) -> None:
        played = History(self.ruleset, self.lines.logs[PLAYED], self.notes)
        if entries < len(played.log) - len(played.recordable().log):
            raise InputError("this game's record starts at its first whole turn, so before that use undo instead")

    def add(self, move: str) -> None:
        """The legal move of the agent that is to move."""
        self._add([move], seat_authors(self.notes, len(self.agents))[self.game.seat or 0])

    def _add(self, moves: Sequence[str], author: str) -> corrections.Waiting:
        with uninterrupted():
            authors = []
            for move in moves:
                authors.append(UNKNOWN if self.game.seat == CHANCE else author)
                self.game.play(move)
            return self._go_on(authors)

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
        stops = self.stops
        stop = stops[min(bisect_left(stops, entries), len(stops) - 1)]
        self.game = game_after(self.ruleset, self.log[:stop], key_of(self.next_seed()))
        self.game.notes = self.notes
        self.changes += 1
        self._edit = None
        self._is_trying = False
        if self.is_at_end:
            self._go_on()

    def try_again(self, entries: int, line: int) -> None:
        """As `go`, but another move there starts a variation, also at a real table."""
        self.go(entries, line)
        self._is_trying = True

    def next_round_stop(self, is_onward: bool) -> int:
        """The first stop of the next round; or backwards, of the round that the stop before this one is in."""
        stops = self.stops
        rounds = self.history.trace.states.round_number[np.take(self.positions, stops)]
        here = stops.index(self.game.log_length)
        wanted = rounds[here] + 1 if is_onward else rounds[max(here - 1, 0)]
        return stops[min(int(np.searchsorted(rounds, wanted)), len(stops) - 1)]

    def last_own_stop(self) -> int | None:
        """Before the position shown: where a person last moved, or gave a chance event."""
        return next(self._own_stops(reversed(range(self.game.log_length))), None)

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
        stop = self.last_own_stop()
        if takeback := self._takeback_after(stop):
            return self._reverse(takeback)
        if stop is None:
            raise InputError("you have made no move to undo")
        seat = self.history.trace.state(self.positions[stop]).seat
        whose = f", by player {seat}" if seat >= 0 and self.agents.count(None) > 1 else ""
        before = self._snapshot(first_move_words(self.ruleset, self.log, stop) + whose)
        remark = "" if self.is_at_end else "; the later moves are kept"
        if self.is_at_end:
            lines = self.lines.cut_to(stop)
            if self.game.over and lines.shown == self.lines.shown == PLAYED:
                self._check_can_vary(stop)
                lines = lines.keeping(self.lines.line)
                remark = "; the finished game is kept as a variation"
            self.lines = lines
            self._is_worth_saving = True
        self.go(stop)
        self.undone.append(before)
        return f"took back: {before.change}{remark}"

    def _takeback_after(self, stop: int | None) -> Handover | Correction | None:
        """The latest of this line, if no person has entered anything since."""
        for takeback in reversed(self._takebacks if self.is_at_end else ()):
            is_of_this_line = isinstance(takeback, Handover) or self.lines.shown == PLAYED
            if is_of_this_line and self.log[: len(takeback.log)] == takeback.log:
                return takeback if stop is None or stop < len(takeback.log) else None
        return None

    def _reverse(self, takeback: Handover | Correction) -> str:
        if isinstance(takeback, Handover):
            before = self._snapshot(f"playing player {takeback.seat}'s seat")
            self._seat(takeback.seat, takeback.agent, takeback.name)
        else:
            before = self._snapshot("the correction")
            others = (line for line in self.lines.all[1:] if not (takeback.is_kept and line == takeback.former))
            self.lines = LinesOfPlay((takeback.former, *others))
            self.waiting = takeback.waiting
        self._takebacks = tuple(other for other in self._takebacks if other is not takeback)
        self.go(len(self.log))
        self.undone.append(before)
        return f"took back: {before.change}"

    def redo(self) -> str:
        if not self.undone:
            raise InputError("there is nothing to redo")
        snapshot = self.undone.pop()
        self._restore(snapshot)
        return f"put back: {snapshot.change}"

    def delete_variation(self) -> str:
        """The one shown."""
        self._edit_lines(self.lines.without_shown(), (*self.deleted, self.lines.line), "deleting the variation")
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

    def _edit_lines(self, lines: LinesOfPlay, deleted: tuple[Line, ...], change: str) -> None:
        before = self._snapshot(change)
        after = before._replace(lines=lines, entries=len(lines.line.log), deleted=deleted)
        if lines.all[PLAYED] is not self.lines.all[PLAYED]:  # its corrections were of the former game
            handovers = tuple(takeback for takeback in self._takebacks if isinstance(takeback, Handover))
            after = after._replace(waiting=(), takebacks=handovers)
        self._restore(after)
        self.undone = []
        self._edit = before
        self._is_worth_saving = True

    def _snapshot(self, change: str) -> Snapshot:
        seats = tuple(self.agents), self.history.names
        return Snapshot(change, self.lines, self.game.log_length, self.deleted, *seats, self._takebacks, self.waiting)

    def _restore(self, snapshot: Snapshot) -> None:
        self.lines = snapshot.lines
        self.deleted = snapshot.deleted
        self.agents = list(snapshot.agents)
        self.notes["agents"] = list(snapshot.names)
        self._takebacks = snapshot.takebacks
        self.waiting = snapshot.waiting
        self.go(snapshot.entries)

    def refuse_offers(self, seat: int, refuses: bool) -> None:
        if self.agents[whole_number("seat", seat, 0, len(self.agents) - 1)] is not None:
            raise InputError(f"player {seat} is an agent, and answers for itself")
        self.refusing = self.refusing | {seat} if refuses else self.refusing - {seat}
        self._is_worth_saving = True
        self.go(self.game.log_length)

    def take_over(self) -> None:
        """A person plays on in the seat of the agent that is to move."""
        if (agent := self.waiting_agent) is None or (seat := self.game.seat) is None:
            raise InputError("no agent is to move")
        self._takebacks += (Handover(self.log, seat, agent, self.history.names[seat]),)
        self._seat(seat, None, HUMAN)
        self.undone = []
        self._edit = None
        self._is_worth_saving = True
        self.changes += 1

    def _seat(self, seat: int, agent: Agent | None, name: str) -> None:
        self.agents[seat] = agent
        self.notes["agents"] = [name if index == seat else old for index, old in enumerate(self.history.names)]

    def hints(self, game: Game) -> list[Advice]:
        if game.over or game.seat == CHANCE:
            raise InputError(
                f"{'the game is over' if game.over else 'no seat decides'}, so there is nothing to hint at"
            )
        return self.adviser.hints(game, HINTS)

    def standings(self) -> list[str]:
        """If the game stopped at the position shown."""
        game = self.game
        places = game.places()
        agents = [
            "" if agent is None else f" ({legible(name)})"
            for agent, name in zip(self.agents, self.history.names, strict=True)
        ]
        scores = [self.guide.score(self.ruleset, game.state, seat) for seat in range(game.players)]
        return [f"{places[seat]}. player {seat}{agents[seat]}: {scores[seat]}" for seat in game.standings()]

    def shown_game(self) -> Game:
        """A copy of the position shown, with a future of its own. The lines that go elsewhere are its variations."""
        game = self.game.clone(self.next_seed(), "manual" if self.is_table else "auto")
        line = cut_line(self.lines.line, self.game.log_length)
        if game.log_length > len(line.log):  # the copy has drawn its own luck
            line = line._replace(log=tuple(game.history.tolist()))
        return self._with_the_rest(game, [line, *(other for other in self.lines.all if other.log != line.log)])

    def _go_on(self, authors: Sequence[str] = ()) -> corrections.Waiting:
        """Through what nobody has to be asked, after the entries that `authors` made. Gives those played again."""
        game = self.game
        authors = list(authors)
        replayed = []
        while True:
            if game.seat == CHANCE and not self.is_table:
                game.draw()
                authors.append(UNKNOWN)
            elif game.seat in self.refusing and (refusal := self._refusal(game)):
                game.play(refusal)
                authors.append(REFUSING)
            elif entry := self._next_waiting():
                game.play(entry.move)
                authors.append(entry.by)
                replayed.append(entry)
            else:
                break
        if authors:
            line = Line(tuple(game.history.tolist()), (*self.lines.line.authors, *authors))
            self.lines = self.lines.with_shown_as(line)
            self.undone = []
            self._edit = None
        self.changes += 1
        return tuple(replayed)

    def _next_waiting(self) -> corrections.TableEntry | None:
        if self.lines.shown != PLAYED:
            return None
        entry, self.waiting = corrections.next_entry(self.waiting, self.game)
        return entry

    def _refusal(self, game: Game) -> str | None:
        return self.controls.refusal(game.state) if self.agents[game.seat or 0] is None else None

    def _own_stops(self, among: Iterable[int]) -> Iterator[int]:
        """Those at which a person moved, or would now, or gave a chance event."""
        trace = self.history.trace
        positions = self.positions
        authors = self.lines.line.authors
        parting = shared_start(self.lines.all[PLAYED].log, self.log)  # an older record does not say who moved there
        is_offering = profile_of(self.ruleset.spec).is_offering
        for entries in among:
            state = trace.state(positions[entries])
            seat = int(state.seat)
            if seat == CHANCE:
                is_persons = self.is_table
            else:
                is_persons = self.agents[seat] is None or authors[entries] == HUMAN or entries == parting
            is_later_step = entries and is_offering(state)  # an offer is one move
            if is_persons and not is_later_step and not (seat in self.refusing and self.controls.refusal(state)):
                yield entries
