"""The ZOO expert: a greedy player with a tuned value function, which `expert_values.py` has.

In go a state and the weights, and out comes the action that leaves its zoo worth the most. `expert_travel.py` chooses
routes and vehicles, and `expert_market.py` offers, swaps and bids.
"""

import math

from zoogym.agents.zoo.expert_market import answer_gain, best_deal, best_swap, bid_gain
from zoogym.agents.zoo.expert_travel import TRAVEL_VALUES, best_catch, best_route, best_vehicle, note_finds
from zoogym.agents.zoo.expert_values import ZooAccount, account_of, card_value, changed, worth
from zoogym.agents.zoo.expert_weights import ZooWeights
from zoogym.agents.zoo.greedy import cheapest_payment
from zoogym.envs.core.header import first_legal, is_legal
from zoogym.envs.zoo import moves, phases
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.cities import dearest
from zoogym.envs.zoo.components import ALL_SPECIES, BIG_LOAN, MAX_PRICE, NOTHING
from zoogym.envs.zoo.state import State
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import has, lowest
from zoogym.runtime.intrinsics.pointers import scratch
from zoogym.runtime.rows import Number

LOGITS_PER_TURN = 0.033  # fitted to who won games between experts


@helper
def offer_action(state: State, board: Board, weights: ZooWeights, account: ZooAccount) -> int:
    deal = best_deal(state, board, weights, account)
    if state.phase == phases.OFFER_CASH:
        return moves.NO_CASH + deal.payment if deal.gain > 0 else moves.CANCEL
    if state.phase < phases.OFFER_GIVE:
        return moves.TRADE + deal.places if deal.gain > 0 else moves.NO_OFFER
    action = moves.GIVE + deal.given if state.phase == phases.OFFER_GIVE else moves.TAKE + deal.taken
    return action if is_legal(state.legal, action) else first_legal(state.legal)


@helper
def payment_action(state: State, board: Board, weights: ZooWeights, account: ZooAccount) -> int:
    action = cheapest_payment(state)
    if state.phase != phases.BUY:
        return action
    interest = 1.0 if action == moves.BORROW_SMALL else 2.0 if action == moves.BORROW_BIG else 0.0
    gain = card_value(state, board, weights, account, state.animal, state.price + interest)
    return moves.PASS if gain <= 0 else action


@helper
def travel_action(state: State, board: Board, weights: ZooWeights, account: ZooAccount, noise: int) -> int:
    values = scratch(TRAVEL_VALUES)
    if state.phase == phases.ROUTE:
        note_finds(state, board, weights, account, state.in_supply, values)
        return best_route(state, board, weights, account, values, noise)
    zoo = state.zoos[state.seat]
    ahead = board.ahead[board.routes[zoo.route].first + zoo.position]
    affordable = board.affordable[min(zoo.cash or BIG_LOAN, MAX_PRICE)]
    note_finds(state, board, weights, account, state.in_supply & ahead & affordable, values)
    return best_vehicle(state, board, weights, account, values)


@helper
def swap_action(state: State, board: Board, weights: ZooWeights, account: ZooAccount) -> int:
    swap = best_swap(state, board, weights, account)
    if state.phase == phases.SWAP_GIVE:
        return moves.GIVE + swap.given
    return moves.TAKE + swap.taken if swap.gain > 0 else moves.PASS


@kernel
def choose(state: State, board: Board, weights: ZooWeights, noise: int) -> int:
    zoo = state.zoos[state.seat]
    phase = state.phase
    account = account_of(state, board, weights, state.seat)
    is_offering = phases.OFFER_GIVE <= phase <= phases.OFFER_CASH
    if is_offering or (phase <= phases.TRAVEL and state.offers_left):
        action = offer_action(state, board, weights, account)
        if action != moves.NO_OFFER:
            return action
    if phase <= phases.TRAVEL:
        return travel_action(state, board, weights, account, noise)
    if phase == phases.ANSWER:
        return moves.ACCEPT if zoo.place or answer_gain(state, board, weights, account) > 0 else moves.REJECT
    if phase == phases.CATCH:
        return best_catch(state, board, weights, account)
    if phase == phases.AUCTION:
        return moves.BID if bid_gain(state, board, weights, account) > 0 else moves.PASS
    if phase == phases.UNSOLD:
        poorer = changed(state, board, weights, account, NOTHING, state.animal)
        half_price = float(board.prices[state.animal] >> 1)
        is_better_sold = worth(state, weights, poorer, -half_price) > worth(state, weights, account, 0.0)
        return moves.SELL if is_better_sold else moves.KEEP
    if phase in (phases.SWAP_TAKE, phases.SWAP_GIVE):
        return swap_action(state, board, weights, account)
    if phase == phases.LOSE:
        choices = dearest(board, zoo.held)
        return moves.GIVE + lowest((choices & zoo.spares) or choices)
    return payment_action(state, board, weights, account)


@kernel
def standing(state: State, board: Board, weights: ZooWeights, seat: int, out: Number) -> None:
    """A seat's log-odds against the others', for search."""
    zoo = state.zoos[seat]
    if has(state.finished, seat):  # it is out of the race for the next place
        out.value = -math.inf
        return
    left = board.routes[zoo.route].length - zoo.position
    turns_a_square = weights.pace + (0.1 if zoo.held == ALL_SPECIES else 0.0)
    on_the_road = zoo.misses - weights.guide * zoo.guides + left * turns_a_square
    account = account_of(state, board, weights, seat)
    out.value = LOGITS_PER_TURN * (worth(state, weights, account, 0.0) - on_the_road)
