"""Why one line of play is better than another, from what differs between the positions that they lead to."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from zoogym.agents.advice.adviser import after_line
from zoogym.envs.game import Game


class Reason(NamedTuple):
    """Each text goes on from "this move"."""

    against: str  # the worse line
    in_favour: str  # of the better one


def either_way(sentence: str, worse: object, better: object) -> Reason:
    """`sentence` takes a line's own figure, and then the other's."""
    return Reason(sentence.format(worse, better), sentence.format(better, worse))


class PlayedLine(NamedTuple):
    start: Game
    moves: tuple[str, ...]  # up to the next chance event, or to another seat's turn
    end: Game

    @property
    def seat(self) -> int:
        """Whose moves they are."""
        assert self.start.seat is not None
        return self.start.seat

    @property
    def rivals(self) -> list[int]:
        return [seat for seat in range(self.start.players) if seat != self.seat]


ReasonFinder = Callable[[PlayedLine, PlayedLine], Reason | None]  # (worse, better): one kind, if it favours `better`


def played_line(start: Game, moves: Sequence[str]) -> PlayedLine:
    return PlayedLine(start, tuple(moves), after_line(start, moves))
