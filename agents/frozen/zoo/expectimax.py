"""The search of the layout `zoo-seat-1`: expectimax from each legal move to the next quiet position.

In goes a state, and out comes an action or each seat's win chance.
"""

import math

from zoogym.agents.frozen.zoo.evaluation import (
    SEAT_CACHE,
    Evaluator,
    SeatCache,
    call_best_offer,
    call_chances,
    clear_cache,
)
from zoogym.agents.networks.mlp import gumbel
from zoogym.agents.search.planning.planner import odds_of
from zoogym.agents.zoo.planning.evaluation import is_quiet
from zoogym.envs.core.header import CHANCES, NOBODY, OUTCOMES, Chances, first_legal
from zoogym.envs.core.loop import (
    APPLY_CHANCE,
    APPLY_MOVE,
    LIST_CHANCES,
    LIST_MOVES,
    call_apply,
    call_list_chances,
    call_list_moves,
)
from zoogym.envs.zoo import moves, phases
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.components import ALL_SPECIES
from zoogym.envs.zoo.holdings import race_for_next_place
from zoogym.envs.zoo.state import State
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import has, lowest, without_lowest
from zoogym.runtime.intrinsics.pointers import copy_of, scratch

# In log-odds. A rival can pick its offers where the network errs, so a small gain is not believed.
ANSWER_MARGIN = 0.06
TEMPERATURE_SCALE = 0.01  # at temperature 1


@helper
def expectimax(state: State, board: Board, evaluator: Evaluator, cache: SeatCache, out: Chances) -> None:
    is_judged = state.seat == NOBODY or is_quiet(state)
    call_chances(evaluator.evaluate if is_judged else evaluator.expand, (state, board, evaluator, cache, out))


@helper
def judge_move(state: State, board: Board, evaluator: Evaluator, cache: SeatCache, action: int, out: Chances) -> None:
    after = copy_of(state)
    call_apply(evaluator.engine[APPLY_MOVE], (after, board, action))
    expectimax(after, board, evaluator, cache, out)


@helper
def average_outcomes(state: State, board: Board, evaluator: Evaluator, cache: SeatCache, out: Chances) -> None:
    outcomes = scratch(OUTCOMES)
    outcomes.listed = 0
    call_list_chances(evaluator.engine[LIST_CHANCES], (state, board, outcomes))
    last = -1
    if state.phase == phases.DICE:  # the first roll that ends the trip stands for all the higher ones too
        zoo = state.zoos[state.turn]
        least_roll = zoo.vehicle + 1
        last = max(board.routes[zoo.route].length - zoo.position - least_roll, 0)
    chances = scratch(CHANCES)
    out.seats[:] = 0
    odds_left = 1.0
    for index in range(outcomes.listed):
        odds = odds_left if index == last else outcomes.odds[index]
        after = copy_of(state)
        call_apply(evaluator.engine[APPLY_CHANCE], (after, board, outcomes.codes[index]))
        expectimax(after, board, evaluator, cache, chances)
        for seat in range(state.players):
            out.seats[seat] += odds * chances.seats[seat]
        if index == last:
            return
        odds_left -= odds


@helper
def likely_bid(state: State) -> int:
    """Bidding is too long to follow, so a lot goes to its highest bidder, or else to the first who lacks it."""
    zoo = state.zoos[state.seat]
    is_wanted = zoo.cash >= state.price and not has(zoo.held, state.animal)
    return moves.BID if state.leader == NOBODY and is_wanted else moves.PASS


@kernel
def expand(state: State, board: Board, evaluator: Evaluator, cache: SeatCache, out: Chances) -> None:
    """One step deeper: the mean over chance, or the best for the seat that decides. It changes `state.legal`."""
    if state.seat < 0:
        average_outcomes(state, board, evaluator, cache, out)
        return
    if state.phase == phases.AUCTION:
        judge_move(state, board, evaluator, cache, likely_bid(state), out)
        return
    call_list_moves(evaluator.engine[LIST_MOVES], (state, board))
    if state.phase == phases.CATCH:  # a duplicate is seldom worth a guide
        state.legal[1] &= (ALL_SPECIES & ~state.zoos[state.seat].held) << (moves.FIRST_CATCH - 64)
    chances = scratch(CHANCES)
    best = -1.0
    for word in range(2):  # the later words hold offers
        actions = state.legal[word]
        while actions:
            judge_move(state, board, evaluator, cache, 64 * word + lowest(actions), chances)
            actions = without_lowest(actions)
            if chances.seats[state.seat] > best or best < 0:
                best = chances.seats[state.seat]
                for seat in range(state.players):
                    out.seats[seat] = chances.seats[seat]


@kernel
def choose(game: State, board: Board, evaluator: Evaluator, noise: int) -> int:
    if game.zoos[game.seat].place:  # a finished seat is asked only to sell, which costs it nothing
        return moves.ACCEPT
    state = copy_of(game)
    race_for_next_place(state)
    cache = scratch(SEAT_CACHE)
    clear_cache(cache, state.seat)
    is_offering = phases.OFFER_GIVE <= state.phase <= phases.OFFER_CASH
    if is_offering or (state.phase <= phases.TRAVEL and state.offers_left):
        action = call_best_offer(evaluator.best_offer, (state, board, evaluator, cache))
        if action != moves.NO_OFFER:
            return action
    chances = scratch(CHANCES)
    best, best_score = first_legal(state.legal), -math.inf
    for word in range(2):
        actions = state.legal[word]
        while actions:
            action = 64 * word + lowest(actions)
            actions = without_lowest(actions)
            judge_move(state, board, evaluator, cache, action, chances)
            score = math.log(odds_of(chances, state.seat, state.players))
            if action == moves.ACCEPT:
                score -= ANSWER_MARGIN
            if evaluator.network.temperature > 0:
                score += TEMPERATURE_SCALE * evaluator.network.temperature * gumbel(noise, action)
            if score > best_score:
                best, best_score = action, score
    return best


@kernel
def judge(state: State, board: Board, evaluator: Evaluator, own_seat: int, is_mean: int, out: Chances) -> None:
    """Any state's chances, for search. With `is_mean`, the mean of those after the chance event that is due."""
    position = copy_of(state)
    cache = scratch(SEAT_CACHE)
    clear_cache(cache, own_seat)
    if is_mean:
        call_chances(evaluator.expand, (position, board, evaluator, cache, out))
    else:
        expectimax(position, board, evaluator, cache, out)
