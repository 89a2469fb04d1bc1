"""A judge is a kernel that scores any position, for search. Here are its form, and the expert's."""

import math
from typing import Any, NamedTuple

from zoogym.envs.core.header import NOBODY, Chances, Header, share_win
from zoogym.envs.kernel.calls import by_address
from zoogym.envs.kernel.compiler import Kernel, kernel
from zoogym.envs.kernel.pointers import scratch
from zoogym.envs.kernel.rows import NUMBER, Array, Number, Row, field

EVERYONE = -1  # in place of the seat that a judge takes for its own
# The state, the board, weights, the own seat, whether to give the mean over the chance event that is due, the result.
call_judge = by_address(Header, Row, Row, int, int, Chances)
call_standing = by_address(Header, Row, Row, int, Number)


class Judge(NamedTuple):
    kernel: Kernel
    weights: Array
    knows_chances: bool = False  # it gives every seat's well, and their mean over a chance event
    keeps: Any = None  # all that the weights point into


class Standings(Row):
    standing: int = field("i8")  # the addresses of an expert's kernel and its weights
    weights: int = field("i8")


@kernel
def judge_by_standings(game: Header, board: int, expert: Standings, own_seat: int, is_mean: int, out: Chances) -> None:
    if game.seat == NOBODY:
        share_win(game, out)
        return
    number, total = scratch(NUMBER), 0.0
    for seat in range(game.players):
        call_standing(expert.standing, (game, board, expert.weights, seat, number))
        out.seats[seat] = math.exp(min(max(number.value, -50), 50))
        total += out.seats[seat]
    for seat in range(game.players):
        out.seats[seat] /= total
