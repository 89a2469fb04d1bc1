"""Every seat's win chance by a lookahead policy's network, which scores each seat by itself."""

import math

from zoogym.agents.networks.mlp import SIGNALS, Network, run_layers
from zoogym.agents.zoo.features.seat import describe, view_of
from zoogym.envs.core.header import HEADER, NOBODY, Chances, share_win
from zoogym.envs.core.loop import BOARD
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.state import State
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.calls import by_address
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import mixed, scramble
from zoogym.runtime.intrinsics.pointers import as_row, scratch
from zoogym.runtime.rows import Row, dtype_of, field

REMEMBERED, MAX_SCORE = 256, 30.0


class Evaluator(Row):
    """The weights of a lookahead policy's compiled policy."""

    engine: Array = field("i8", BOARD)  # addresses: the rules' kernels, and those here and in `expectimax`
    appraise: int = field("i8")
    expand: int = field("i8")
    best_offer: int = field("i8")
    offers_weighed: int = field("i8")
    network: Network = field(Network)
    answers: Network = field(Network)  # gives the log-odds that an offer is taken


class Memo(Row):
    """What one seat has worked out so far. Most of the views that it meets in a decision, it has met before."""

    own_seat: int = field("i8")
    keys: Array = field("i8", REMEMBERED)
    odds: Array = field("f8", REMEMBERED)


MEMO = dtype_of(Memo)
call_chances = by_address(State, Board, Evaluator, Memo, Chances)
call_best_offer = by_address(State, Board, Evaluator, Memo, returns=int)


@helper
def clear_memo(memo: Memo, own_seat: int) -> None:
    memo.own_seat = own_seat
    for slot in range(REMEMBERED):
        memo.keys[slot] = 0


@kernel
def appraise(state: State, board: Board, evaluator: Evaluator, memo: Memo, out: Chances) -> None:
    if state.seat == NOBODY:
        share_win(as_row(state.legal, HEADER), out)
        return
    signals, total = scratch(SIGNALS), 0.0
    for seat in range(state.players):
        if state.zoos[seat].place:  # it is out of the race for the next place
            out.seats[seat] = 0
            continue
        view = view_of(state, seat, memo.own_seat)
        key = scramble(mixed(view, 1))
        slot = key & REMEMBERED - 1
        if memo.keys[slot] != key:
            describe(state, board, view, signals)
            run_layers(evaluator.network, signals)
            memo.keys[slot], memo.odds[slot] = key, math.exp(min(max(signals.values[0], -MAX_SCORE), MAX_SCORE))
        out.seats[seat] = memo.odds[slot]
        total += out.seats[seat]
    for seat in range(state.players):
        out.seats[seat] *= 1 / total
