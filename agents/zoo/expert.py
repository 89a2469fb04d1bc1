"""The ZOO expert: each decision goes to whatever leaves its zoo worth the most."""

from zoogym.agents.zoo.expert_market import answer_gain, best_deal, best_swap, bid_gain
from zoogym.agents.zoo.expert_travel import NOTES, best_catch, best_route, best_vehicle, note_finds
from zoogym.agents.zoo.expert_values import Account, account_of, card_value, changed, worth
from zoogym.agents.zoo.expert_weights import Weights
from zoogym.agents.zoo.greedy import cheapest_payment
from zoogym.envs.kernel.bits import lowest
from zoogym.envs.kernel.compiler import helper, kernel
from zoogym.envs.kernel.pointers import scratch
from zoogym.envs.kernel.rows import Number
from zoogym.envs.status import first_legal, is_legal
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.cities import dearest
from zoogym.envs.zoo.state import (
    ACCEPT,
    ANSWER,
    AUCTION,
    BID,
    BORROW_BIG,
    BORROW_SMALL,
    BUY,
    CANCEL,
    CATCH,
    GIVE,
    KEEP,
    LOSE,
    NO_CASH,
    OFFER_CASH,
    OFFER_GIVE,
    PASS,
    REJECT,
    ROUTE,
    SELL,
    SWAP_GIVE,
    SWAP_TAKE,
    TAKE,
    TRADE,
    TRAVEL,
    UNSOLD,
    State,
)
from zoogym.envs.zoo.tables import ALL_SPECIES, NOTHING, PRICES, TOP_PRICE

LOGITS_PER_TURN = 0.033  # fitted to who won games between experts
NO_OFFER = -1


@helper
def offer_action(state: State, board: Board, weights: Weights, account: Account) -> int:
    deal = best_deal(state, board, weights, account)
    if state.phase == OFFER_CASH:
        return NO_CASH + deal.payment if deal.gain > 0 else CANCEL
    if state.phase < OFFER_GIVE:
        return TRADE + deal.places if deal.gain > 0 else NO_OFFER
    action = GIVE + deal.given if state.phase == OFFER_GIVE else TAKE + deal.taken
    return action if is_legal(state.legal, action) else first_legal(state.legal)


@helper
def payment_action(state: State, board: Board, weights: Weights, account: Account) -> int:
    action = cheapest_payment(state)
    interest = (action == BORROW_SMALL) + 2.0 * (action == BORROW_BIG)
    if state.phase == BUY and card_value(state, board, weights, account, state.animal, state.price + interest) <= 0:
        return PASS
    return action


@kernel
def choose(state: State, board: Board, weights: Weights, noise: int) -> int:
    zoo, phase, account = state.zoos[state.seat], state.phase, account_of(state, board, weights, state.seat)
    if OFFER_GIVE <= phase <= OFFER_CASH or (phase <= TRAVEL and state.offers_left):
        action = offer_action(state, board, weights, account)
        if action != NO_OFFER:
            return action
    if phase <= TRAVEL:
        notes = scratch(NOTES)
        note_finds(state, board, weights, account, TOP_PRICE if phase == ROUTE else zoo.cash, notes)
        if phase == ROUTE:
            return best_route(state, board, weights, account, notes, noise)
        return best_vehicle(state, board, weights, account, notes)
    if phase == ANSWER:
        return ACCEPT if answer_gain(state, board, weights, account) > 0 else REJECT
    if phase == CATCH:
        return best_catch(state, board, weights, account)
    if phase == AUCTION:
        return BID if bid_gain(state, board, weights, account) > 0 else PASS
    if phase == UNSOLD:
        poorer = changed(state, board, weights, account, NOTHING, state.animal)
        sold = worth(state, weights, poorer, -float(PRICES[state.animal] >> 1))
        return SELL if sold > worth(state, weights, account, 0.0) else KEEP
    if phase in (SWAP_TAKE, SWAP_GIVE):
        swap = best_swap(state, board, weights, account)
        return GIVE + swap.given if phase == SWAP_GIVE else TAKE + swap.taken if swap.gain > 0 else PASS
    if phase == LOSE:
        return GIVE + lowest(dearest(zoo.held) & zoo.spares or dearest(zoo.held))
    return payment_action(state, board, weights, account)


@kernel
def standing(state: State, board: Board, weights: Weights, seat: int, out: Number) -> None:
    """A seat's log-odds against the others', for search."""
    zoo = state.zoos[seat]
    left = board.routes[zoo.route].length - zoo.position
    on_the_road = zoo.misses - weights.guide * zoo.guides + left * (weights.pace + 0.1 * (zoo.held == ALL_SPECIES))
    out.value = LOGITS_PER_TURN * (worth(state, weights, account_of(state, board, weights, seat), 0.0) - on_the_road)
