"""A judge is a kernel that scores any position, for search. Here are its form, the expert's, and asking one."""

import math
from typing import Any, NamedTuple

import numpy as np

from zoogym.agents.advice.wins import sure_wins
from zoogym.agents.profile import link_narrow_race
from zoogym.agents.scratch_states import call_narrow_race
from zoogym.envs.core.header import CHANCE, CHANCES, NOBODY, Chances, Header, seat_shares, share_win
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.kernel.calls import by_address
from zoogym.envs.kernel.compiler import Kernel, kernel
from zoogym.envs.kernel.interrupts import allow_interrupt
from zoogym.envs.kernel.pointers import scratch
from zoogym.envs.kernel.rows import NUMBER, Array, ByteRows, DoubleRows, Ints, Number, Row, field
from zoogym.envs.positions import Positions

EVERYONE = -1  # in place of the seat that a judge takes for its own
LEAST = 1e-4  # of a chance that a value head gives
# The state, the board, weights, the own seat, whether to give the mean over the chance event that is due, the result.
call_judge = by_address(Header, Row, Row, int, int, Chances)
call_standing = by_address(Header, Row, Row, int, Number)


class Judge(NamedTuple):
    kernel: Kernel
    weights: Array
    knows_chances: bool = False  # it gives every seat's well, and their mean over a chance event
    keeps: Any = None  # all that the weights point into
    is_one_sided: bool = False  # it gives only the own seat's chance

    def address(self, spec: GameSpec) -> int:
        return self.kernel.link(call_judge, spec.state, spec.board, self.weights)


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


@kernel
def judge_rows(judge: int, weights: int, states: ByteRows, board: int, own_seats: Ints, chances: DoubleRows) -> None:
    out = scratch(CHANCES)
    for row in range(len(states)):
        call_judge(judge, (states[row], board, weights, own_seats[row], 0, out))
        for seat in range(chances.shape[1]):
            chances[row, seat] = out.seats[seat]
        if row & 31 == 31:
            allow_interrupt()


@kernel
def narrow_rows(narrow_race: int, states: ByteRows) -> None:
    for row in range(len(states)):
        call_narrow_race(narrow_race, (states[row],))


def _ask(judge: Judge, positions: Positions, own_seats: Array) -> Array:
    ruleset, states = positions.ruleset, positions.state_bytes()
    if ruleset.by_place and (narrow_race := link_narrow_race(ruleset.spec)):
        narrow_rows(narrow_race, states)
    address, chances = judge.address(ruleset.spec), np.empty((len(states), ruleset.players))
    judge_rows(address, judge.weights.ctypes.data, states, ruleset.board.ctypes.data, own_seats, chances)
    return chances


def _ask_each_side(judge: Judge, positions: Positions, depth: int = 2) -> Array:
    """A value head has learnt from deciding seats alone. So that seat's own chance stands and the others share the
    rest, and a position where chance is due gets the mean of its outcomes."""
    seats, count = positions.seat, len(positions)
    sides = [_ask(judge, positions, np.full(count, seat))[:, seat] for seat in range(positions.players)]
    own, decides = np.clip(np.stack(sides, axis=1), LEAST, 1 - LEAST), seats[:, None] == np.arange(positions.players)
    rest = (1 - (own * decides).sum(axis=1, keepdims=True)) / (own * ~decides).sum(axis=1, keepdims=True)
    chances = np.where(decides, own, own * rest)
    if depth and len(rows := np.flatnonzero(seats == CHANCE)):
        children, parents, choices = positions[rows].children()
        chances[rows], odds = 0, positions[rows].chances()[parents, choices]
        np.add.at(chances, rows[parents], odds[:, None] * decided(children, _ask_each_side(judge, children, depth - 1)))
    return chances


def decided(positions: Positions, chances: Array) -> Array:
    """`chances`, with the win shares in their place where the winners are known, or a seat can win at once."""
    states, wins = positions.state, sure_wins(positions.ruleset, positions.state_bytes())
    chances[wins] = np.eye(positions.players)[states.seat[wins]]
    is_known = (states.winners != 0) | (states.seat == NOBODY)
    chances[is_known] = seat_shares(states.winners[is_known], positions.players)
    return chances


def win_chances_by(judge: Judge, positions: Positions) -> Array:
    if judge.is_one_sided:
        return decided(positions, _ask_each_side(judge, positions))
    return decided(positions, _ask(judge, positions, np.full(len(positions), EVERYONE)))
