"""Going through a ZOO decision: each move is followed over all rolls, to where the network can judge the game."""

from zoogym.agents.judging.scratch_states import copy_state
from zoogym.agents.search.planning.planner import (
    SEARCHING,
    Lines,
    Memo,
    Planner,
    add_action,
    add_line,
    call_expectimax,
    call_list_lines,
    line_at,
    log_odds,
)
from zoogym.agents.zoo.planning.auctions import LIST_BIDS
from zoogym.agents.zoo.planning.offers import ANSWER_MARGIN, LIST_OFFERS
from zoogym.envs.core.header import CHANCE, CHANCES
from zoogym.envs.core.loop import APPLY_MOVE, call_apply
from zoogym.envs.zoo import moves, phases
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.components import ALL_SPECIES, TRIP_SIZES
from zoogym.envs.zoo.state import State
from zoogym.runtime.compiling.compiler import kernel
from zoogym.runtime.intrinsics.bits import lowest, without_lowest
from zoogym.runtime.intrinsics.pointers import copy_of, scratch

POOR_VEHICLE = 0.02  # in log-odds
# A hasty policy weighs only the trips round one circuit. A longer one is seldom much better.
SHORT_ROUTES = sum(1 << moves.FIRST_ROUTE + route for route, size in enumerate(TRIP_SIZES) if size == 0)


@kernel
def list_lines(state: State, board: Board, planner: Planner, memo: Memo, lines: Lines) -> None:
    zoo, chances, arguments = state.zoos[state.seat], scratch(CHANCES), (state, board, planner, memo, lines)
    if state.phase == phases.AUCTION:
        call_list_lines(planner.own_kernels[LIST_BIDS], arguments)
        return
    if phases.OFFER_GIVE <= state.phase <= phases.OFFER_CASH:
        call_list_lines(planner.own_kernels[LIST_OFFERS], arguments)
        return
    if state.phase == phases.CATCH and lines.purpose == SEARCHING:  # a duplicate is seldom worth a guide
        state.legal[1] &= (ALL_SPECIES & ~zoo.held) << moves.FIRST_CATCH - 64
    if state.phase == phases.ANSWER and zoo.place:  # a finished seat is asked only to sell, which costs it nothing
        state.legal[0] = 1 << moves.ACCEPT
    if state.phase == phases.ROUTE and planner.is_hasty:
        state.legal[0] &= SHORT_ROUTES
    scored = memo.scored
    is_own_choice = lines.purpose != SEARCHING and not memo.needs_chances
    if planner.is_hasty and is_own_choice and state.phase <= phases.TRAVEL:
        memo.scored = 1 << state.seat  # a route or a vehicle hardly changes the rivals' scores
    is_filtered = state.phase == phases.TRAVEL and not memo.is_thorough and not planner.is_hasty
    for word in range(2):  # the later words hold offers
        actions = state.legal[word]
        while actions:
            action, actions, after = 64 * word + lowest(actions), without_lowest(actions), copy_of(state)
            call_apply(planner.engine[APPLY_MOVE], (after, board, action))
            if is_filtered and action != moves.ROLL:
                # The filter: having this vehicle already would be no worse than taking it for this roll.
                after.phase, after.seat = phases.TRAVEL, state.seat
                call_expectimax(planner.expectimax, (after, board, planner, memo, 0, chances))
                after.phase, after.seat = phases.DICE, CHANCE
                if log_odds(planner, chances, state.seat, state.players) < line_at(lines, 0).score - POOR_VEHICLE:
                    continue
            call_expectimax(planner.expectimax, (after, board, planner, memo, 0, chances))
            score = log_odds(planner, chances, state.seat, state.players) - ANSWER_MARGIN * (action == moves.ACCEPT)
            if score > lines.floor:
                line = add_line(lines, score, chances)
                add_action(line, action)
                copy_state(planner.state_size, after.legal, line.after)
    memo.scored = scored
    if state.phase <= phases.TRAVEL and state.offers_left and planner.opens_trades and lines.purpose != SEARCHING:
        call_list_lines(planner.own_kernels[LIST_OFFERS], arguments)
