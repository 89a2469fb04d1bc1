"""Why one line of play is better than another, from what differs between the positions that they lead to."""

from collections.abc import Sequence
from typing import NamedTuple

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


def played_line(start: Game, moves: Sequence[str]) -> PlayedLine:
    end = start.clone(0, "manual")
    for move in moves:
        end.play(move)
    return PlayedLine(start, tuple(moves), end)


def reason_between(worse: PlayedLine, better: PlayedLine) -> tuple[str, Reason] | None:
    """The weightiest kind of difference that favours `better`, and its name. None if no kind does."""
    for kind in worse.start.ruleset.spec.view("teaching.reasons").KINDS:
        if reason := kind(worse, better):
            return kind.__name__, reason
    return None
