"""Bidding, by following a lot to its end.

A rival is taken to bid while winning the lot would leave it better off than passing, and to be unsure near its limit.
So the policy knows who would get a lot that it leaves, and can drive up a price that a rival will surely pay. Near the
end it also follows the next lot that it needs, so it saves its cash for that, or drains a rival's.
"""

from zoogym.agents.search.planning.planner import (
    SEARCHING,
    Lines,
    Memo,
    Planner,
    add_action,
    add_line,
    call_expectimax,
    copy_chances,
    exp_of,
    log_odds,
)
from zoogym.agents.zoo.features.seat import is_at_rest
from zoogym.agents.zoo.planning.rivals import USUAL_RAISES
from zoogym.envs.core.header import CHANCES, NOBODY, Chances, is_legal
from zoogym.envs.core.loop import APPLY_MOVE, call_apply
from zoogym.envs.zoo import moves, phases
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.components import ALL_SPECIES
from zoogym.envs.zoo.state import State
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.calls import by_address
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import count, has, scramble
from zoogym.runtime.intrinsics.pointers import copy_of, scratch
from zoogym.runtime.rows import Row, dtype_of, field

LIST_BIDS, FOLLOW_BIDS, FOLLOW_NEXT_LOT = 1, 2, 5  # in `Planner.own_kernels`
# In log-odds: how unsure a rival's limit is, and the most that a rival and the policy would risk by a bid.
DOUBT, RIVALS_RISK, OWN_RISK = 0.05, 0.15, 0.5
MOST_RAISES, MOST_POSITIONS, SLOTS = 30, 600, 256  # past those, everyone is taken to pass
FEW_LACKING = 3  # species, for it to look to the next lot


class Bidding(Row):
    seat: int = field("i8")
    highest: int = field("i8")  # price that is followed
    positions_left: int = field("i8")
    looks_ahead: int = field("i8")  # to one more lot
    is_starting: int = field("i8")  # the first state is the lot's start, and not the end of the one before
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


@helper
def start_bidding(bidding: Bidding, seat: int, price: int) -> None:
    bidding.seat = seat
    bidding.highest = price + MOST_RAISES
    bidding.positions_left = MOST_POSITIONS
    bidding.looks_ahead = bidding.is_starting = False
    bidding.keys[:] = 0


@helper
def later_lots(state: State) -> int:
    species = 0
    for owner in range(state.players):
        species |= state.lot_species[owner]
    return species


@helper
def usual_move(state: State, board: Board) -> int:
    """On a lot that is not followed."""
    if state.phase == phases.UNSOLD:
        return moves.KEEP
    zoo = state.zoos[state.seat]
    is_wanted = not has(zoo.held, state.animal) and state.price <= board.prices[state.animal] + USUAL_RAISES
    return moves.BID if is_wanted and zoo.cash >= state.price else moves.PASS


@kernel
def follow_next_lot(state: State, board: Board, planner: Planner, memo: Memo, seat: int, out: Chances) -> None:
    """The next whose species the seat lacks."""
    after, bidding = copy_of(state), scratch(BIDDING)
    while after.seat != NOBODY and has(phases.AT_AUCTION, after.phase):
        lacking = ~after.zoos[seat].held
        if after.phase == phases.AUCTION and has(lacking, after.animal):
            start_bidding(bidding, seat, after.price)
            bidding.is_starting = True
            call_follow_bids(planner.own_kernels[FOLLOW_BIDS], (after, board, planner, memo, bidding, out))
            return
        if not lacking & later_lots(after):
            break
        call_apply(planner.engine[APPLY_MOVE], (after, board, usual_move(after, board)))
    call_expectimax(planner.expectimax, (after, board, planner, memo, 0, out))


@kernel
def follow_bids(state: State, board: Board, planner: Planner, memo: Memo, bidding: Bidding, out: Chances) -> None:
    if not is_open(state) and not bidding.is_starting:
        if bidding.looks_ahead:
            call_expectimax(planner.own_kernels[FOLLOW_NEXT_LOT], (state, board, planner, memo, bidding.seat, out))
        else:
            call_expectimax(planner.expectimax, (state, board, planner, memo, 0, out))
        return
    bidding.is_starting = False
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
        passed = log_odds(planner, out, seat, players)
        gain = log_odds(planner, won, seat, players) - passed
        if gain > -(OWN_RISK if seat == bidding.seat and count(state.bidders) > 1 else RIVALS_RISK):
            after_move(state, board, planner, memo, bidding, moves.BID, bid)
            is_better = log_odds(planner, bid, seat, players) > passed
            odds = 1.0 * is_better if seat == bidding.seat else 1 / (1 + exp_of(planner, -gain / DOUBT))
            for other in range(players):
                out.seats[other] += odds * (bid.seats[other] - out.seats[other])
    bidding.keys[slot] = key
    copy_chances(out, bidding.chances[slot])


@kernel
def list_bids(state: State, board: Board, planner: Planner, memo: Memo, lines: Lines) -> None:
    bidding, chances = scratch(BIDDING), scratch(CHANCES)
    start_bidding(bidding, state.seat, state.price)
    lacking = ALL_SPECIES & ~state.zoos[state.seat].held
    may_look = memo.is_thorough and not planner.is_older and lines.purpose != SEARCHING
    bidding.looks_ahead = may_look and count(lacking) <= FEW_LACKING and lacking & later_lots(state) != 0
    for action in (moves.PASS, moves.BID):
        if is_legal(state.legal, action):
            bidding.positions_left = MOST_POSITIONS
            if planner.is_hasty:
                if_all_pass(state, board, planner, memo, action, chances)
            else:
                after_move(state, board, planner, memo, bidding, action, chances)
            if log_odds(planner, chances, state.seat, state.players) > lines.floor:
                line = add_line(lines, log_odds(planner, chances, state.seat, state.players), chances)
                add_action(line, action)
                line.is_final = 1
