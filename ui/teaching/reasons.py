"""How a move differs from a better one. A reason follows from the two moves and the rules, and never from a judge."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from zoogym.agents.advice.adviser import after_line
from zoogym.envs.game import Game
from zoogym.envs.render.marks import Layer


class Reason(NamedTuple):
    """Each text goes on from "this move"."""

    against: str  # the worse move
    in_favour: str  # of the better one
    squares: tuple[str, ...] = ()  # to mark: those that the texts speak of
    way: tuple[str, str] | None = None  # to mark, from one square to another


def either_way(sentence: str, worse: object, better: object, squares: Sequence[str] = ()) -> Reason:
    """`sentence` takes a move's own figure, and then the other's."""
    return Reason(sentence.format(worse, better), sentence.format(better, worse), tuple(squares))


def percent(chance: float) -> str:
    return f"{chance:.0%}" if chance > 0.005 else "<1%"


class TriedMove(NamedTuple):
    start: Game
    move: str
    end: Game  # after the move, and whatever the rules then force

    @property
    def seat(self) -> int:
        """Whose move it is."""
        assert self.start.seat is not None
        return self.start.seat

    @property
    def rivals(self) -> list[int]:
        return [seat for seat in range(self.start.players) if seat != self.seat]


def tried(start: Game, move: str) -> TriedMove:
    return TriedMove(start, move, after_line(start, [move]))


class LabelledMove(NamedTuple):
    tried: TriedMove
    label: str  # its number in a sequel, or one word
    colour: str


class MarksView(Protocol):
    """Each layer is laid over the picture of the position in which the first move is chosen."""

    def mark_reason(self, game: Game, reason: Reason) -> Layer:
        """Its squares and its way."""

    def mark_sequel(self, moves: Sequence[LabelledMove]) -> Layer:
        """Moves in a row, and the costly move that the first replaces."""


class ReasonsView(Protocol):
    @property
    def SUPPOSES_CHANCE(self) -> bool:
        """Whether a sequel goes on to the next seat's turn, with an outcome supposed for the chance event between."""

    @property
    def LONGEST_SEQUEL(self) -> int:
        """In moves."""

    @property
    def UNTOLD(self) -> Sequence[str]:
        """The moves that go without saying, later in a sequel."""

    def reason(self, worse: TriedMove, better: TriedMove) -> Reason | None:
        """The weightiest difference that favours `better`, if there is one."""

    def load_marks(self) -> MarksView:
        """It draws, which imports matplotlib, so it waits until it is used."""
