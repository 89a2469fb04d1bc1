"""The offers of the layout `zoo-seat-1`, by random search.

In goes a decision, and out comes the next step of the most promising offer, if there is one. It remembers no refusal,
so each turn it weighs another sample of offers.
"""

import math

from zoogym.agents.frozen.zoo.evaluation import Evaluator, SeatCache
from zoogym.agents.frozen.zoo.expectimax import expectimax, judge_move
from zoogym.agents.networks.mlp import ACTIVATION_ROW, run_layers
from zoogym.agents.search.planning.planner import odds_of
from zoogym.agents.zoo.features.offer import describe_terms
from zoogym.agents.zoo.planning.offers import trade_action
from zoogym.envs.core.header import CHANCES, MAX_SEATS, first_legal, is_legal
from zoogym.envs.zoo import moves, phases
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.components import MAX_OFFER, NOTHING
from zoogym.envs.zoo.holdings import seat_after
from zoogym.envs.zoo.market import payment_range, spares_on_sale
from zoogym.envs.zoo.state import State
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import below, count, derive, has, nth
from zoogym.runtime.intrinsics.pointers import copy_of, scratch

HOPELESS = -4.0  # the log-odds that an offer is taken
MARGIN, LEAST_PROMISE = 0.03, 0.007  # in log-odds of winning
LEAST_CAUTION, MOST_CAUTION = 0.5, 1.2  # powers of the chance that an offer is taken


@helper
def draw_card(state: State, giver: int, taker: int, noise: int) -> int:
    """A species that the taker lacks, most often a spare one, or NOTHING."""
    useful = state.zoos[giver].held & ~state.zoos[taker].held
    spares = useful & state.zoos[giver].spares
    eighth = noise & 7
    cards = 0
    if 2 <= eighth < 6 and spares:
        cards = spares
    elif eighth >= 4:
        cards = useful
    return nth(cards, below(noise, count(cards))) if cards else NOTHING


@helper
def draw_offer(deal: State, board: Board, noise: int) -> None:
    deal.partner = seat_after(deal, deal.turn, 1 + below(noise, deal.players - 1))
    deal.given = draw_card(deal, deal.turn, deal.partner, derive(noise, 0))
    deal.taken = draw_card(deal, deal.partner, deal.turn, derive(noise, 1))
    cards_gained = (deal.taken != NOTHING) - (deal.given != NOTHING)
    listed = board.prices[deal.taken] - board.prices[deal.given] + 6 * cards_gained
    payment = listed + below(derive(noise, 2), 12) - below(derive(noise, 3), 9)
    partner = deal.zoos[deal.partner]
    if partner.place:  # a finished seat only sells, and is taken to do so at the least price
        is_on_sale = has(spares_on_sale(board, partner, deal.zoos[deal.turn]), deal.taken)
        deal.given = NOTHING
        deal.taken = deal.taken if is_on_sale else NOTHING
        payment = 0
    least, most = payment_range(deal, board, partner, deal.taken)
    deal.payment = min(max(payment, least), most)


@helper
def next_step(state: State, deal: State) -> int:
    """The action that goes on towards the offer in `deal`, or moves.NO_OFFER if other terms have been chosen."""
    if deal.given == deal.taken:
        return moves.NO_OFFER
    if state.phase < phases.OFFER_GIVE:
        return trade_action(state, deal.partner)
    if deal.partner != state.partner:
        return moves.NO_OFFER
    if state.phase == phases.OFFER_GIVE:
        return moves.GIVE + deal.given
    return moves.TAKE + deal.taken if deal.given == state.given else moves.NO_OFFER


@helper
def promise_of(deal: State, board: Board, evaluator: Evaluator, cache: SeatCache, before: float, noise: int) -> float:
    """The gain from the offer in `deal`, weighted by the chance that it is taken.

    A refusal costs little, as there is another offer next turn. So the chance counts for less than it would in a
    mean, and for more in some turns than in others, so that a price that was refused comes down.
    """
    activations = scratch(ACTIVATION_ROW)
    describe_terms(deal, board, activations)
    run_layers(evaluator.answers, activations)
    if deal.zoos[deal.partner].place:
        activations.outputs[0] = math.inf
    if activations.outputs[0] < HOPELESS:
        return 0.0
    after = scratch(CHANCES)
    judge_move(deal, board, evaluator, cache, moves.ACCEPT, after)
    gain = math.log(odds_of(after, deal.turn, deal.players)) - before - MARGIN
    caution = LEAST_CAUTION + (MOST_CAUTION - LEAST_CAUTION) * below(noise, 16) / 15
    return gain * math.pow(1 + math.exp(-activations.outputs[0]), -caution)


@kernel
def best_offer(state: State, board: Board, evaluator: Evaluator, cache: SeatCache) -> int:
    """The next step of the most promising offer. Every step draws the same handful, so it needs no memory."""
    seat = int(state.turn)
    is_open = state.phase >= phases.OFFER_GIVE
    are_cards_named = state.phase == phases.OFFER_CASH
    deal = copy_of(state)
    deal.resume = state.resume if is_open else state.phase
    deal.phase = deal.resume
    chances = scratch(CHANCES)
    expectimax(deal, board, evaluator, cache, chances)
    before = math.log(odds_of(chances, seat, state.players))
    deal.phase = phases.ANSWER
    noise = derive(state.round_number * MAX_SEATS + seat, state.offers_left + is_open)
    best = moves.NO_OFFER
    best_promise = 0.0 if is_open else LEAST_PROMISE
    trials = 2 * MAX_OFFER + 1 if are_cards_named else evaluator.offers_weighed
    for number in range(trials):
        if are_cards_named:  # so it weighs every payment
            deal.payment = number - MAX_OFFER
            action = moves.NO_CASH + deal.payment
            if not is_legal(state.legal, action):
                action = moves.NO_OFFER
        else:
            draw_offer(deal, board, derive(noise, number))
            action = next_step(state, deal)
        if action != moves.NO_OFFER:
            promise = promise_of(deal, board, evaluator, cache, before, noise)
            if promise > best_promise:
                best, best_promise = action, promise
            if are_cards_named and promise < 0:  # paying more is worse still
                break
    if best == moves.NO_OFFER and is_open:  # someone else opened it in this seat
        return moves.CANCEL if are_cards_named else first_legal(state.legal)
    return best
