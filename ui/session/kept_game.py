"""All that a board's record holds, and saving it."""

import copy
from collections.abc import Sequence
from typing import Any

from zoogym.envs.game import Game, lines_of
from zoogym.envs.records.authors import REFUSING, refusing_seats
from zoogym.envs.records.history import History
from zoogym.envs.records.variations import Line, Log
from zoogym.runtime.errors import printable, whole_number
from zoogym.runtime.files.paths import PathLike
from zoogym.runtime.interrupts import uninterrupted
from zoogym.ui import naming
from zoogym.ui.session import corrections
from zoogym.ui.session.autosave import Autosave
from zoogym.ui.session.lines import PLAYED, LinesOfPlay, game_after


def _with_every_author(opened: Game, line: Line) -> Line:
    """So that they stay as they are when a seat changes hands."""
    return Line(line.log, tuple(History(opened.ruleset, line.log, opened.notes, line.authors).authors))


class KeptGame:
    """Unless it `is_kept`, nothing is ever written."""

    def __init__(
        self, opened: Game, seat_notes: dict[str, list[str]], path: PathLike | None, is_table: bool, is_kept: bool
    ) -> None:
        self.ruleset = opened.ruleset
        self.is_table = is_table
        self._is_kept = is_kept
        self.notes = copy.deepcopy(opened.notes) | seat_notes
        if refusing := refusing_seats(self.notes):
            del self.notes[REFUSING]
        self.refusing = {seat for seat in range(opened.players) if seat in refusing}
        # What followed a corrected entry of the played game, until it applies again.
        self.waiting = corrections.waiting_in(self.notes.get(corrections.NOTE)) or ()
        if self.waiting:
            del self.notes[corrections.NOTE]
        self.lines = LinesOfPlay(tuple(_with_every_author(opened, line) for line in lines_of(opened)))
        self._history = History(self.ruleset, (), self.notes)
        self.autosave = Autosave(path, opened)
        # Opening a record changes nothing, and an unnamed game that nobody has touched is not worth a file.
        self._is_worth_saving = path is not None and not self.autosave.place
        self._saved: Any = None

    @property
    def log(self) -> Log:
        return self.lines.line.log

    @property
    def history(self) -> History:
        """Of the line shown, to its end."""
        if self._history.log is not self.log:
            self._history = History(self.ruleset, self.log, self.notes, self.lines.line.authors)
        return self._history

    def rename(self, seat: Any, name: Any) -> None:
        names = naming.given_names(self.history)
        names[whole_number("seat", seat, 0, len(names) - 1)] = name
        tidy = naming.checked_names(names, len(names))
        self.notes.pop(naming.NOTE, None)
        if any(tidy):
            self.notes[naming.NOTE] = tidy
        self._is_worth_saving = True

    def played_game(self) -> Game:
        """All that the record holds."""
        return self._with_the_rest(game_after(self.ruleset, self.lines.all[PLAYED].log), self.lines.all)

    def _with_the_rest(self, game: Game, lines: Sequence[Line]) -> Game:
        """The first line is the game's own."""
        game.notes = copy.deepcopy(self.notes) | ({REFUSING: sorted(self.refusing)} if self.refusing else {})
        if self.waiting and lines[0].log == self.lines.all[PLAYED].log:
            game.notes[corrections.NOTE] = [entry._asdict() for entry in self.waiting]
        game.variations = tuple(line.log for line in lines[1:])
        game.authors = tuple(line.authors for line in lines)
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
        content = self.lines.all, self.history.names, sorted(self.refusing), self.notes.get(naming.NOTE), self.waiting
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
