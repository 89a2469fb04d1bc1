"""Listing the lines of a ZOO decision: each move is followed over all rolls, to where the network can evaluate it.

In goes a decision, and out come lines in the beam. Bids and offers have searches of their own.
"""

from zoogym.agents.judging.scratch_states import copy_state
from zoogym.agents.search.planning.planner import (
    SEARCHING,
    Beam,
    Workspace,
    add_action,
    add_line,
    call_expectimax,
    is_thorough,
    line_at,
    log_odds,
)
from zoogym.agents.zoo.planning.auctions import call_list_bids
from zoogym.agents.zoo.planning.offers import call_list_offers
from zoogym.agents.zoo.planning.planner import ZooPlanner
from zoogym.envs.core.header import CHANCE, CHANCES
from zoogym.envs.core.loop import APPLY_MOVE, call_apply
from zoogym.envs.zoo import moves, phases
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.components import ALL_SPECIES, TRIP_SIZES
from zoogym.envs.zoo.state import State
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import lowest, without_lowest
from zoogym.runtime.intrinsics.pointers import copy_of, scratch

# In log-odds of winning.
ANSWER_MARGIN = 0.06  # a rival can pick its offers where the network errs, so a small gain is not believed
POOR_VEHICLE = 0.02
SHORT_ROUTES = sum(1 << (moves.FIRST_ROUTE + route) for route, size in enumerate(TRIP_SIZES) if size == 0)
PLAIN_WORDS = 2  # of a state's `legal`; the later words hold offers


@helper
def prune_moves(state: State, planner: ZooPlanner, beam: Beam) -> None:
    zoo = state.zoos[state.seat]
    if state.phase == phases.CATCH and beam.purpose == SEARCHING:  # a duplicate is seldom worth a guide
        state.legal[1] &= (ALL_SPECIES & ~zoo.held) << (moves.FIRST_CATCH - 64)
    if state.phase == phases.ANSWER and zoo.place:  # a finished seat is asked only to sell, which costs it nothing
        state.legal[0] = 1 << moves.ACCEPT
    if state.phase == phases.ROUTE and planner.short_routes_only:
        state.legal[0] &= SHORT_ROUTES


@helper
def is_poor_vehicle(
    after: State, seat: int, board: Board, planner: ZooPlanner, workspace: Workspace, beam: Beam
) -> bool:
    """`after` has just changed vehicle. Having it with a free choice bounds that from above, in one evaluation."""
    chances = scratch(CHANCES)
    after.phase = phases.TRAVEL
    after.seat = seat
    call_expectimax(planner.expectimax, (after, board, planner, workspace, 0, chances))
    after.phase = phases.DICE
    after.seat = CHANCE
    return log_odds(planner.math, chances, seat, after.players) < line_at(beam, 0).score - POOR_VEHICLE


@helper
def list_moves(state: State, board: Board, planner: ZooPlanner, workspace: Workspace, beam: Beam) -> None:
    """Those that open no trade."""
    chances = scratch(CHANCES)
    prunes_vehicles = (
        state.phase == phases.TRAVEL and planner.prunes_vehicles != 0 and not is_thorough(planner, workspace)
    )
    for word in range(PLAIN_WORDS):
        actions = state.legal[word]
        while actions:
            action = 64 * word + lowest(actions)
            actions = without_lowest(actions)
            after = copy_of(state)
            call_apply(planner.engine[APPLY_MOVE], (after, board, action))
            may_prune = prunes_vehicles and action != moves.ROLL  # which comes first, so the beam is not empty
            if may_prune and is_poor_vehicle(after, state.seat, board, planner, workspace, beam):
                continue
            call_expectimax(planner.expectimax, (after, board, planner, workspace, 0, chances))
            score = log_odds(planner.math, chances, state.seat, state.players)
            if action == moves.ACCEPT:
                score -= ANSWER_MARGIN
            if score > beam.floor:
                line = add_line(beam, score, chances)
                add_action(line, action)
                copy_state(planner.state_size, after.legal, line.after)


@kernel
def list_lines(state: State, board: Board, planner: ZooPlanner, workspace: Workspace, beam: Beam) -> None:
    if state.phase == phases.AUCTION:
        call_list_bids(planner.list_bids, (state, board, planner, workspace, beam))
        return
    if phases.OFFER_GIVE <= state.phase <= phases.OFFER_CASH:
        call_list_offers(planner.list_offers, (state, board, planner, workspace, beam))
        return
    prune_moves(state, planner, beam)
    is_before_roll_at_root = state.phase <= phases.TRAVEL and beam.purpose != SEARCHING
    scored_seats = workspace.scored_seats
    if is_before_roll_at_root and planner.scores_own_seat_only and not workspace.needs_chances:
        workspace.scored_seats = 1 << state.seat
    list_moves(state, board, planner, workspace, beam)
    workspace.scored_seats = scored_seats
    if is_before_roll_at_root and state.offers_left and planner.opens_trades:
        call_list_offers(planner.list_offers, (state, board, planner, workspace, beam))
