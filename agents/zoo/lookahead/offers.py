"""A lookahead policy's offers.

It remembers no refusal, so each turn it weighs another handful of offers.
"""

import math

from zoogym.agents.networks.mlp import SIGNALS, run_layers
from zoogym.agents.search.planning.planner import odds_of
from zoogym.agents.zoo.features.offer import describe_offer
from zoogym.agents.zoo.lookahead.appraisal import Evaluator, Memo
from zoogym.agents.zoo.lookahead.expectimax import expectimax, judge_move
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
    useful, kind = state.zoos[giver].held & ~state.zoos[taker].held, noise & 7
    spares = useful & state.zoos[giver].spares
    cards = 0 if kind < 2 else spares if kind < 6 and spares else useful * (kind > 3)
    return nth(cards, below(noise, count(cards))) if cards else NOTHING


@helper
def draw_offer(deal: State, board: Board, noise: int) -> None:
    deal.partner = seat_after(deal, deal.turn, 1 + below(noise, deal.players - 1))
    deal.given = draw_card(deal, deal.turn, deal.partner, derive(noise, 0))
    deal.taken = draw_card(deal, deal.partner, deal.turn, derive(noise, 1))
    listed = (
        board.prices[deal.taken] - board.prices[deal.given] + 6 * ((deal.taken != NOTHING) - (deal.given != NOTHING))
    )
    payment = listed + below(derive(noise, 2), 12) - below(derive(noise, 3), 9)
    partner = deal.zoos[deal.partner]
    if partner.place:  # a finished seat only sells, and is taken to do so at the least price
        is_on_sale = has(spares_on_sale(board, partner, deal.zoos[deal.turn]), deal.taken)
        deal.given, deal.taken, payment = NOTHING, deal.taken if is_on_sale else NOTHING, 0
    least, most = payment_range(deal, board, partner, deal.taken)
    deal.payment = min(max(payment, least), most)


@helper
def next_step(state: State, deal: State) -> int:
    """The action that goes on towards the offer in `deal`, or moves.NO_OFFER if other terms have been chosen."""
    if deal.given == deal.taken:
        return moves.NO_OFFER
    if state.phase < phases.OFFER_GIVE:
        return moves.TRADE + deal.partner - state.turn + state.players * (deal.partner < state.turn)
    if deal.partner != state.partner:
        return moves.NO_OFFER
    if state.phase == phases.OFFER_GIVE:
        return moves.GIVE + deal.given
    return moves.TAKE + deal.taken if deal.given == state.given else moves.NO_OFFER


@helper
def promise_of(deal: State, board: Board, evaluator: Evaluator, memo: Memo, before: float, noise: int) -> float:
    """The gain from the offer in `deal`, weighted by the chance that it is taken.

    A refusal costs little, as there is another offer next turn. So the chance counts for less than it would in a
    mean, and for more in some turns than in others, so that a price that was refused comes down.
    """
    signals, after = scratch(SIGNALS), scratch(CHANCES)
    describe_offer(deal, board, signals)
    run_layers(evaluator.answers, signals)
    if deal.zoos[deal.partner].place:
        signals.values[0] = math.inf
    if signals.values[0] < HOPELESS:
        return 0.0
    judge_move(deal, board, evaluator, memo, moves.ACCEPT, after)
    gain = math.log(odds_of(after, deal.turn, deal.players)) - before - MARGIN
    caution = LEAST_CAUTION + (MOST_CAUTION - LEAST_CAUTION) * below(noise, 16) / 15
    return gain * math.pow(1 + math.exp(-signals.values[0]), -caution)


@kernel
def best_offer(state: State, board: Board, evaluator: Evaluator, memo: Memo) -> int:
    """The next step of the most promising offer. Every step draws the same handful, so it needs no memory."""
    deal, chances = copy_of(state), scratch(CHANCES)
    seat, is_open, is_priced = int(state.turn), state.phase >= phases.OFFER_GIVE, state.phase == phases.OFFER_CASH
    deal.phase = deal.resume = state.resume if is_open else state.phase
    expectimax(deal, board, evaluator, memo, chances)
    before, deal.phase = math.log(odds_of(chances, seat, state.players)), phases.ANSWER
    noise = derive(state.round_number * MAX_SEATS + seat, state.offers_left + is_open)
    best, best_promise = moves.NO_OFFER, LEAST_PROMISE * (not is_open)
    for number in range(2 * MAX_OFFER + 1 if is_priced else evaluator.offers_weighed):
        if is_priced:  # the cards are settled, so it weighs every payment
            deal.payment = number - MAX_OFFER
            action = (
                moves.NO_CASH + deal.payment if is_legal(state.legal, moves.NO_CASH + deal.payment) else moves.NO_OFFER
            )
        else:
            draw_offer(deal, board, derive(noise, number))
            action = next_step(state, deal)
        if action != moves.NO_OFFER:
            promise = promise_of(deal, board, evaluator, memo, before, noise)
            if promise > best_promise:
                best, best_promise = action, promise
            if is_priced and promise < 0:  # paying more is worse still
                break
    if best == moves.NO_OFFER and is_open:  # someone else opened it in this seat
        return moves.CANCEL if is_priced else first_legal(state.legal)
    return best
