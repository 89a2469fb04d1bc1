"""A compiled judge: an evaluation function that gives each seat's win chance in any position, for search."""

import math
from typing import Any, NamedTuple

import numpy as np

from zoogym.envs.core.header import CHANCES, NOBODY, Chances, Header, share_win
from zoogym.envs.core.spec import GameSpec
from zoogym.runtime.arrays import Array, ByteRows, DoubleRows
from zoogym.runtime.compiling.calls import by_address
from zoogym.runtime.compiling.compiler import Kernel, kernel
from zoogym.runtime.interrupts import allow_interrupt
from zoogym.runtime.intrinsics.pointers import scratch
from zoogym.runtime.rows import NUMBER, Number, Row, field

EVERYONE = -1  # in place of the seat that a judge takes for its own
# The state, the board, weights, the own seat, whether to give the mean over the chance event that is due, the result.
call_judge = by_address(Header, Row, Row, int, int, Chances)
call_standing = by_address(Header, Row, Row, int, Number)


class CompiledJudge(NamedTuple):
    kernel: Kernel
    weights: Array
    knows_chances: bool = False  # it gives every seat's well, and their mean over a chance event
    keeps: Any = None  # all that the weights point into

    def address(self, spec: GameSpec) -> int:
        return self.kernel.link(call_judge, spec.state, spec.board, self.weights)

    def ask(self, positions: Any, own_seat: int = EVERYONE) -> Array:
        """[row, seat]"""
        ruleset = positions.ruleset
        chances = np.empty((len(positions), ruleset.players))
        judge = self.address(ruleset.spec)
        weights = self.weights.ctypes.data
        judge_rows(judge, weights, positions.state_bytes(), ruleset.board.ctypes.data, own_seat, chances)
        return chances


class Standings(Row):
    standing: int = field("i8")  # the addresses of an expert's kernel and its weights
    weights: int = field("i8")


@kernel
def judge_by_standings(game: Header, board: int, expert: Standings, own_seat: int, is_mean: int, out: Chances) -> None:
    """The softmax of an expert's log-odds for each seat."""
    if game.seat == NOBODY:
        share_win(game, out)
        return
    number = scratch(NUMBER)
    total = 0.0
    for seat in range(game.players):
        call_standing(expert.standing, (game, board, expert.weights, seat, number))
        out.seats[seat] = math.exp(min(max(number.value, -50), 50))
        total += out.seats[seat]
    for seat in range(game.players):
        out.seats[seat] /= total


@kernel
def judge_rows(judge: int, weights: int, states: ByteRows, board: int, own_seat: int, chances: DoubleRows) -> None:
    out = scratch(CHANCES)
    for row in range(len(states)):
        call_judge(judge, (states[row], board, weights, own_seat, 0, out))
        for seat in range(chances.shape[1]):
            chances[row, seat] = out.seats[seat]
        if row % 32 == 31:
            allow_interrupt()
