"""Bidding, by following a lot to its end.

A rival is taken to bid while winning the lot would leave it better off than passing, and to be unsure near its limit.
So the policy knows who would get a lot that it leaves, and can drive up a price that a rival will surely pay.
"""

import math

from zoogym.agents.search.planning.planner import (
    Lines,
    Memo,
    Planner,
    add_action,
    add_line,
    call_expectimax,
    copy_chances,
    log_odds,
)
from zoogym.agents.zoo.features.seat import is_at_rest
from zoogym.envs.core.header import CHANCES, NOBODY, Chances, is_legal
from zoogym.envs.core.loop import APPLY_MOVE, call_apply
from zoogym.envs.kernel.bits import count, scramble
from zoogym.envs.kernel.calls import by_address
from zoogym.envs.kernel.compiler import helper, kernel
from zoogym.envs.kernel.pointers import copy_of, scratch
from zoogym.envs.kernel.rows import Array, Row, dtype_of, field
from zoogym.envs.zoo import moves, phases
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.state import State

LIST_BIDS, FOLLOW_BIDS = 1, 2  # in `Planner.own_kernels`
# In log-odds: how unsure a rival's limit is, and the most that a rival and the policy would risk by a bid.
DOUBT, RIVALS_RISK, OWN_RISK = 0.05, 0.15, 0.5
MOST_RAISES, MOST_POSITIONS, SLOTS = 30, 600, 256  # past those, everyone is taken to pass


class Bidding(Row):
    seat: int = field("i8")
    highest: int = field("i8")  # price that is followed
    positions_left: int = field("i8")
    keys: Array = field("i8", SLOTS)
    chances: list[Chances] = field(Chances, SLOTS)


BIDDING = dtype_of(Bidding)
call_follow_bids = by_address(State, Board, Planner, Memo, Bidding, Chances)


@helper
def is_open(state: State) -> bool:
    """After a bid or a pass: whether the same lot goes on."""
    return state.phase == phases.AUCTION and state.seat != NOBODY and not is_at_rest(state)


@helper
def after_move(
    state: State, board: Board, planner: Planner, memo: Memo, bidding: Bidding, action: int, out: Chances
) -> None:
    after = copy_of(state)
    call_apply(planner.engine[APPLY_MOVE], (after, board, action))
    call_follow_bids(planner.own_kernels[FOLLOW_BIDS], (after, board, planner, memo, bidding, out))


@helper
def if_all_pass(state: State, board: Board, planner: Planner, memo: Memo, first_action: int, out: Chances) -> None:
    after = copy_of(state)
    call_apply(planner.engine[APPLY_MOVE], (after, board, first_action))
    while is_open(after):
        call_apply(planner.engine[APPLY_MOVE], (after, board, moves.PASS))
    call_expectimax(planner.expectimax, (after, board, planner, memo, 0, out))


@kernel
def follow_bids(state: State, board: Board, planner: Planner, memo: Memo, bidding: Bidding, out: Chances) -> None:
    if not is_open(state):
        call_expectimax(planner.expectimax, (state, board, planner, memo, 0, out))
        return
    seat, players = state.seat, state.players
    key = state.price << 16 | state.bidders << 8 | (state.leader & 7) << 4 | seat
    slot = scramble(key) & SLOTS - 1
    if bidding.keys[slot] == key:
        copy_chances(bidding.chances[slot], out)
        return
    bidding.positions_left -= 1
    may_bid = state.zoos[seat].cash >= state.price and state.price <= bidding.highest and bidding.positions_left > 0
    won, bid = scratch(CHANCES), scratch(CHANCES)
    after_move(state, board, planner, memo, bidding, moves.PASS, out)
    if may_bid:
        if_all_pass(state, board, planner, memo, moves.BID, won)
        passed = log_odds(out, seat, players)
        gain = log_odds(won, seat, players) - passed
        if gain > -(OWN_RISK if seat == bidding.seat and count(state.bidders) > 1 else RIVALS_RISK):
            after_move(state, board, planner, memo, bidding, moves.BID, bid)
            is_better = log_odds(bid, seat, players) > passed
            odds = 1.0 * is_better if seat == bidding.seat else 1 / (1 + math.exp(-gain / DOUBT))
            for other in range(players):
                out.seats[other] += odds * (bid.seats[other] - out.seats[other])
    bidding.keys[slot] = key
    copy_chances(out, bidding.chances[slot])


@kernel
def list_bids(state: State, board: Board, planner: Planner, memo: Memo, lines: Lines) -> None:
    bidding, chances = scratch(BIDDING), scratch(CHANCES)
    bidding.seat, bidding.highest, bidding.keys[:] = state.seat, state.price + MOST_RAISES, 0
    for action in (moves.PASS, moves.BID):
        if is_legal(state.legal, action):
            bidding.positions_left = MOST_POSITIONS
            after_move(state, board, planner, memo, bidding, action, chances)
            if log_odds(chances, state.seat, state.players) > lines.floor:
                line = add_line(lines, log_odds(chances, state.seat, state.players), chances)
                add_action(line, action)
                line.is_final = 1
