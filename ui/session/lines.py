"""The lines of play on a board: the played game, and its variations."""

from collections.abc import Sequence
from typing import NamedTuple

from zoogym.agents.profile import profile_of
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.game import Game, luck_from
from zoogym.envs.records.trace import row_after
from zoogym.envs.records.variations import MOST_VARIATIONS, Line, Log, names_from
from zoogym.runtime.errors import InputError
from zoogym.ui.words import line_words

PLAYED = 0  # the played game's number among the lines
MOST_STEPS = 4  # of an offer


def game_after(ruleset: Ruleset, log: Sequence[int], key: int = 0) -> Game:
    """It waits at chance."""
    return Game(ruleset, row_after(ruleset, log), luck_from(key), log, "manual")


def first_move_words(ruleset: Ruleset, log: Log, start: int) -> str:
    """Of the log's entry after the first `start`, with the further steps if it opens an offer."""
    game = game_after(ruleset, log[:start])
    is_offering = profile_of(ruleset.spec).is_offering
    after = game.clone(0, "manual")
    moves = []
    for move in names_from(ruleset, log[: start + MOST_STEPS], start):
        moves.append(move)
        after.play(move)
        if after.over or not is_offering(after.state):
            break
    return line_words(game, moves)


def cut_line(line: Line, entries: int) -> Line:
    return Line(line.log[:entries], line.authors[:entries])


class LinesOfPlay(NamedTuple):
    """Each change gives new ones, so the old ones are all that it takes to go back."""

    all: tuple[Line, ...]
    shown: int = PLAYED

    @property
    def logs(self) -> tuple[Log, ...]:
        return tuple(line.log for line in self.all)

    @property
    def line(self) -> Line:
        return self.all[self.shown]

    def through(self, start: Log) -> int | None:
        """A line that begins so: the one shown, if that does."""
        numbers = (self.shown, *range(len(self.all)))
        return next((number for number in numbers if self.all[number].log[: len(start)] == start), None)

    def showing(self, number: int) -> "LinesOfPlay":
        return LinesOfPlay(self.all, number)

    def with_shown_as(self, line: Line) -> "LinesOfPlay":
        return LinesOfPlay((*self.all[: self.shown], line, *self.all[self.shown + 1 :]), self.shown)

    def with_variation(self, line: Line) -> "LinesOfPlay":
        # The played game counts too, as it is a variation in the record of any earlier position.
        if len(self.all) >= MOST_VARIATIONS:
            raise InputError(f"a board keeps at most {MOST_VARIATIONS} lines of play; delete a variation first")
        return LinesOfPlay((*self.all, line), len(self.all))

    def keeping(self, line: Line) -> "LinesOfPlay":
        """As a variation, unless it is one already."""
        return self if line.log in self.logs else self.with_variation(line).showing(self.shown)

    def without_shown(self) -> "LinesOfPlay":
        if self.shown == PLAYED:
            raise InputError("this is the played game; only a variation can be deleted")
        return LinesOfPlay(self.all[: self.shown] + self.all[self.shown + 1 :])

    def promoted(self) -> "LinesOfPlay":
        """The variation shown and the played game change places."""
        if self.shown == PLAYED:
            raise InputError("this is the played game already")
        return LinesOfPlay((self.line, *self.with_shown_as(self.all[PLAYED]).all[1:]))

    def cut_to(self, entries: int) -> "LinesOfPlay":
        """A variation that is left with no move of its own goes."""
        rest = cut_line(self.line, entries)
        if self.shown != PLAYED and (other := self.without_shown().through(rest.log)) is not None:
            return self.without_shown().showing(other)
        return self.with_shown_as(rest)
