"""Bidding, by a memoised search of the lot's whole game tree.

In goes a decision to bid or pass, and out come those two lines. The searching seat takes its better move. A rival bids
with a chance that is logistic in what winning the lot at that price would gain it. So the policy knows who would get a
lot that it leaves, and can drive up a price that a rival will surely pay. Near the end it also follows the next lot
that it needs, so it saves its cash for that, or drains a rival's.
"""

from zoogym.agents.search.planning.planner import (
    SEARCHING,
    Beam,
    Workspace,
    add_action,
    add_line,
    call_expectimax,
    copy_chances,
    exp_of,
    is_thorough,
    log_odds,
)
from zoogym.agents.zoo.measures.rivals import USUAL_RAISES
from zoogym.agents.zoo.planning.evaluation import is_quiet
from zoogym.agents.zoo.planning.planner import ZooPlanner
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

# In log-odds.
DOUBT = 0.05  # how unsure a rival's limit is
RIVALS_RISK, OWN_RISK = 0.15, 0.5  # a bid that would lose more than this by winning the lot is not searched
# Past either of these, everyone is taken to pass.
MOST_RAISES = 30
MOST_POSITIONS = 600
CACHE_SIZE = 256
FEW_LACKING = 3  # species, for it to look to the next lot


class Bidding(Row):
    """The working memory for one lot."""

    seat: int = field("i8")  # that searches
    highest: int = field("i8")  # price that is followed
    positions_left: int = field("i8")
    looks_ahead: int = field("i8")  # to one more lot
    is_starting: int = field("i8")  # the first state is the lot's start, and not the end of the one before
    keys: Array = field("i8", CACHE_SIZE)
    chances: list[Chances] = field(Chances, CACHE_SIZE)


BIDDING = dtype_of(Bidding)
call_list_bids = by_address(State, Board, ZooPlanner, Workspace, Beam)
call_follow_bids = by_address(State, Board, ZooPlanner, Workspace, Bidding, Chances)
call_follow_next_lot = by_address(State, Board, ZooPlanner, Workspace, int, Chances)


@helper
def is_open(state: State) -> bool:
    """After a bid or a pass: whether the same lot goes on."""
    return state.phase == phases.AUCTION and state.seat != NOBODY and not is_quiet(state)


@helper
def after_move(
    state: State, board: Board, planner: ZooPlanner, workspace: Workspace, bidding: Bidding, action: int, out: Chances
) -> None:
    after = copy_of(state)
    call_apply(planner.engine[APPLY_MOVE], (after, board, action))
    call_follow_bids(planner.follow_bids, (after, board, planner, workspace, bidding, out))


@helper
def if_all_pass(
    state: State, board: Board, planner: ZooPlanner, workspace: Workspace, first_action: int, out: Chances
) -> None:
    after = copy_of(state)
    call_apply(planner.engine[APPLY_MOVE], (after, board, first_action))
    while is_open(after):
        call_apply(planner.engine[APPLY_MOVE], (after, board, moves.PASS))
    call_expectimax(planner.expectimax, (after, board, planner, workspace, 0, out))


@helper
def start_bidding(bidding: Bidding, seat: int, price: int) -> None:
    bidding.seat = seat
    bidding.highest = price + MOST_RAISES
    bidding.positions_left = MOST_POSITIONS
    bidding.looks_ahead = False
    bidding.is_starting = False
    bidding.keys[:] = 0


@helper
def later_lots(state: State) -> int:
    """A set of species."""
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
def follow_next_lot(
    state: State, board: Board, planner: ZooPlanner, workspace: Workspace, seat: int, out: Chances
) -> None:
    """The chances after the next lot whose species the seat lacks."""
    after = copy_of(state)
    bidding = scratch(BIDDING)
    while after.seat != NOBODY and has(phases.AT_AUCTION, after.phase):
        lacking = ~after.zoos[seat].held
        if after.phase == phases.AUCTION and has(lacking, after.animal):
            start_bidding(bidding, seat, after.price)
            bidding.is_starting = True
            call_follow_bids(planner.follow_bids, (after, board, planner, workspace, bidding, out))
            return
        if not lacking & later_lots(after):
            break
        call_apply(planner.engine[APPLY_MOVE], (after, board, usual_move(after, board)))
    call_expectimax(planner.expectimax, (after, board, planner, workspace, 0, out))


@helper
def mix_in_bid(
    state: State, board: Board, planner: ZooPlanner, workspace: Workspace, bidding: Bidding, out: Chances
) -> None:
    """`out` has the chances after a pass. They move towards those after a bid, by how likely the bid is."""
    seat, players = state.seat, state.players
    is_own = seat == bidding.seat
    after_win = scratch(CHANCES)
    if_all_pass(state, board, planner, workspace, moves.BID, after_win)
    passed = log_odds(planner.math, out, seat, players)
    gain = log_odds(planner.math, after_win, seat, players) - passed
    risk = OWN_RISK if is_own and count(state.bidders) > 1 else RIVALS_RISK
    if gain <= -risk:
        return
    after_bid = scratch(CHANCES)
    after_move(state, board, planner, workspace, bidding, moves.BID, after_bid)
    if is_own:
        odds_of_bid = 1.0 if log_odds(planner.math, after_bid, seat, players) > passed else 0.0
    else:
        odds_of_bid = 1 / (1 + exp_of(planner.math, -gain / DOUBT))
    for other in range(players):
        out.seats[other] += odds_of_bid * (after_bid.seats[other] - out.seats[other])


@kernel
def follow_bids(
    state: State, board: Board, planner: ZooPlanner, workspace: Workspace, bidding: Bidding, out: Chances
) -> None:
    """The chances once the lot has been bid for."""
    if not is_open(state) and not bidding.is_starting:
        if bidding.looks_ahead:
            call_follow_next_lot(planner.follow_next_lot, (state, board, planner, workspace, bidding.seat, out))
        else:
            call_expectimax(planner.expectimax, (state, board, planner, workspace, 0, out))
        return
    bidding.is_starting = False
    key = state.price << 16 | state.bidders << 8 | (state.leader & 7) << 4 | state.seat
    slot = scramble(key) & (CACHE_SIZE - 1)
    if bidding.keys[slot] == key:
        copy_chances(bidding.chances[slot], out)
        return
    bidding.positions_left -= 1
    is_within_limits = state.price <= bidding.highest and bidding.positions_left > 0
    after_move(state, board, planner, workspace, bidding, moves.PASS, out)
    if is_within_limits and state.zoos[state.seat].cash >= state.price:
        mix_in_bid(state, board, planner, workspace, bidding, out)
    bidding.keys[slot] = key
    copy_chances(out, bidding.chances[slot])


@kernel
def list_bids(state: State, board: Board, planner: ZooPlanner, workspace: Workspace, beam: Beam) -> None:
    bidding = scratch(BIDDING)
    start_bidding(bidding, state.seat, state.price)
    if planner.follows_next_lot and is_thorough(planner, workspace) and beam.purpose != SEARCHING:
        lacking = ALL_SPECIES & ~state.zoos[state.seat].held
        bidding.looks_ahead = count(lacking) <= FEW_LACKING and (lacking & later_lots(state)) != 0
    chances = scratch(CHANCES)
    for action in (moves.PASS, moves.BID):
        if not is_legal(state.legal, action):
            continue
        bidding.positions_left = MOST_POSITIONS
        if planner.follows_bidding:
            after_move(state, board, planner, workspace, bidding, action, chances)
        else:
            if_all_pass(state, board, planner, workspace, action, chances)
        score = log_odds(planner.math, chances, state.seat, state.players)
        if score > beam.floor:
            line = add_line(beam, score, chances)
            add_action(line, action)
            line.is_final = True
