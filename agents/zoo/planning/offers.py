"""Whole offers: the cards, and the payment that gives the most, weighted by the chance that it is taken.

The guess at an answer goes by the partner's earlier ones, and each refusal in a row costs more. So the policy presses a
careless partner, and leaves a firm one alone. The older layout remembers no answer: so as not to pester, it weighs each
pair of cards only in some turns, and offers it only with a real chance.
"""

import math

import numpy as np

from zoogym.agents.networks.inputs import add_amount, add_input
from zoogym.agents.search.planning.planner import (
    ADVISING,
    Lines,
    Memo,
    Planner,
    add_action,
    add_line,
    call_expectimax,
    call_score,
    copy_chances,
    exp_of,
    line_at,
    log_odds,
)
from zoogym.agents.zoo.features.offer import describe_offer
from zoogym.agents.zoo.planning.reputations import (
    CARELESS,
    PARTNERS_GAIN,
    PROPOSERS_GAIN,
    describe_answers,
    reputation_of,
)
from zoogym.envs.core.header import CHANCES, Chances, first_legal, is_legal
from zoogym.envs.core.loop import APPLY_MOVE, NO_ACTION, call_apply
from zoogym.envs.zoo import moves, phases
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.components import MAX_OFFER, NOTHING
from zoogym.envs.zoo.holdings import seat_after
from zoogym.envs.zoo.market import payment_range, spares_on_sale
from zoogym.envs.zoo.state import State
from zoogym.runtime.compiling.calls import by_address
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import below, derive, has, lowest, without_lowest
from zoogym.runtime.intrinsics.pointers import copy_of, scratch
from zoogym.runtime.rows import Row, dtype_of, field

LIST_OFFERS, WEIGH_DEAL = 3, 4  # in `Planner.own_kernels`
# In log-odds of winning. A rival can pick its offers where the network errs, so a small gain is not believed.
ANSWER_MARGIN, OFFER_MARGIN = 0.06, 0.03
# That an offer is taken. Above temperature 0 it asks for less, and now and then for little, to learn the answers.
REAL_CHANCE, TRIAL_CHANCE, LONG_SHOT = 0.25, 0.15, 0.03
PERIOD = 2  # turns between two offers of the same spare cards
USUAL_THOUSAND = 0.03  # in log-odds; it only guides the search for a payment
MOST_PAYMENTS = 12  # that are tried for one pair of cards
# With a memory of answers, it may ask for more: so much less than the most is tried,
DISCOUNTS = np.array([0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 17, 23, 2 * MAX_OFFER])
SLIM_CHANCE = 0.08  # down to this chance,
REFUSAL_COSTS = np.array([0.005, 0.02, 0.06, 0.2, 0.6])  # [the partner's refusals in a row]; then it leaves off
HASTY_PERIOD = 8  # turns between two offers to one partner, which are of spare cards alone


class Terms(Row):
    """What `weigh_deal` finds."""

    before: Chances = field(Chances)
    after: Chances = field(Chances)
    gain: float = field("f8")  # the proposer's, in log-odds
    odds_taken: float = field("f8")


TERMS = dtype_of(Terms)
call_weigh_deal = by_address(State, Board, Planner, Memo, Terms, int)


@helper
def gain_of(planner: Planner, terms: Terms, seat: int, players: int) -> float:
    return log_odds(planner, terms.after, seat, players) - log_odds(planner, terms.before, seat, players)


@kernel
def weigh_deal(deal: State, board: Board, planner: Planner, memo: Memo, terms: Terms, asks: int) -> None:
    """For a state in which the partner has to answer. If it `asks`, the answer's inputs stay in the memo."""
    after, players, signals = copy_of(deal), deal.players, memo.signals
    call_apply(planner.engine[APPLY_MOVE], (after, board, moves.ACCEPT))
    # What the answer would show about the partner is no gain of the deal's.
    known, shown = deal.memory[deal.partner], after.memory[deal.partner]
    shown.taken = known.taken
    shown.least_taken = known.least_taken
    call_expectimax(planner.expectimax, (after, board, planner, memo, 0, terms.after))
    terms.gain = gain_of(planner, terms, deal.turn, players)
    terms.odds_taken = 1.0
    if asks and not deal.zoos[deal.partner].place:
        theirs = gain_of(planner, terms, deal.partner, players)
        describe_offer(deal, board, signals)
        add_amount(signals, PARTNERS_GAIN, int(100 * theirs + 50.5))
        add_input(signals, PROPOSERS_GAIN, min(max(terms.gain, -2.0), 2.0))
        if not planner.is_older:
            describe_answers(deal, board, signals)
        memo.parts_listed = 0
        call_score(planner.score, (planner.answers, memo))
        terms.odds_taken = 1 / (1 + exp_of(planner, -signals.values[0]))


@helper
def without_trade(state: State, board: Board, planner: Planner, memo: Memo, out: Chances) -> None:
    plain = copy_of(state)
    plain.seat, plain.phase = plain.turn, state.resume if state.phase >= phases.OFFER_GIVE else state.phase
    call_expectimax(planner.expectimax, (plain, board, planner, memo, 0, out))


@kernel
def describe_question(state: State, board: Board, planner: Planner, memo: Memo) -> int:
    if state.phase != phases.ANSWER or state.zoos[state.partner].place:
        return NO_ACTION
    terms = scratch(TERMS)
    without_trade(state, board, planner, memo, terms.before)
    call_weigh_deal(planner.own_kernels[WEIGH_DEAL], (state, board, planner, memo, terms, 1))
    return moves.ACCEPT


@helper
def is_due(state: State, deal: State, planner: Planner) -> bool:
    """A seat's last card of a species changes hands more seldom than a spare one, unless the partner is careless."""
    own, other = deal.zoos[deal.turn], deal.zoos[deal.partner]
    singles = has(own.held & ~own.spares, deal.given) + has(other.held & ~other.spares, deal.taken)
    offer = state.offers_left + (state.phase >= phases.OFFER_GIVE)
    moment = derive(deal.partner << 10 | deal.given << 5 | deal.taken, deal.turn) >> 8 & 0xFFFF
    period = max(PERIOD, state.offers_per_turn) << singles  # so never twice in a turn
    if not planner.is_older and not other.place:
        reputation = reputation_of(deal.memory[deal.partner])
        if planner.is_hasty:
            return not singles and (deal.partner + state.round_number + offer) % HASTY_PERIOD == 0
        if not singles or (reputation >= CARELESS and not has(own.held & ~own.spares, deal.given)):
            return True
    return other.place != 0 or (moment + state.round_number + offer) % period == 0


@helper
def refusals_of(deal: State) -> int:
    return deal.memory[deal.partner].refusals[deal.turn]


@helper
def best_payment(
    deal: State, board: Board, planner: Planner, memo: Memo, terms: Terms, least_odds: float, margin: float
) -> float:
    """Leaves it in `deal`, and gives the gain to expect. It starts from the most that the cards are worth."""
    weigh, arguments = planner.own_kernels[WEIGH_DEAL], (deal, board, planner, memo, terms, 0)
    least, most = payment_range(deal, board, deal.zoos[deal.partner], deal.taken)
    worth, dear = least - 1, least + 1 if deal.zoos[deal.partner].place else most + 1
    guess = board.prices[deal.taken] - board.prices[deal.given]
    while dear - worth > 1:
        deal.payment = min(max(guess, worth + 1), dear - 1)
        call_weigh_deal(weigh, arguments)
        worth, dear = (deal.payment + 0, dear) if terms.gain > margin else (worth, deal.payment + 0)
        steps = (terms.gain - margin) / USUAL_THOUSAND
        guess = deal.payment + math.floor(min(max(steps, -60.0), 60.0))
    best, best_payment = 0.0, least
    is_refusal_free = planner.is_older or not margin  # advice that is asked for has no margin
    refusal_cost = 0.0 if is_refusal_free else REFUSAL_COSTS[min(refusals_of(deal), len(REFUSAL_COSTS) - 1)]
    payment = worth + 1
    for step in range(MOST_PAYMENTS if planner.is_older else len(DISCOUNTS)):
        if payment <= least:
            break
        deal.payment = payment = max(worth - (step if planner.is_older else DISCOUNTS[step]), least)
        call_weigh_deal(weigh, (deal, board, planner, memo, terms, 1))
        if terms.odds_taken < least_odds:
            break
        expected = terms.odds_taken * (terms.gain - margin) - (1 - terms.odds_taken) * refusal_cost
        if expected > best:
            best, best_payment = expected, payment
    deal.payment = best_payment
    return best


@helper
def add_offer(state: State, deal: State, lines: Lines, terms: Terms, score: float, plain: Chances) -> None:
    line = add_line(lines, score, plain)
    line.odds_taken, line.is_final = terms.odds_taken, 1
    line.gain_if_taken = terms.after.seats[state.turn] - terms.before.seats[state.turn]
    for seat in range(state.players):
        change = terms.odds_taken * (terms.after.seats[seat] - terms.before.seats[seat])
        line.chances.seats[seat] = min(max(line.chances.seats[seat] + change, 0.0), 1.0)
    if state.phase < phases.OFFER_GIVE:
        add_action(line, moves.TRADE + deal.partner - state.turn + state.players * (deal.partner < state.turn))
    if state.phase <= phases.OFFER_GIVE:
        add_action(line, moves.GIVE + deal.given)
    if state.phase <= phases.OFFER_TAKE:
        add_action(line, moves.TAKE + deal.taken)
    add_action(line, moves.NO_CASH + deal.payment)


@helper
def cards_to_weigh(state: State, board: Board, partner: int) -> tuple[int, int]:
    """Sets of species, with NOTHING: those to give and those to take."""
    own, other = state.zoos[state.turn], state.zoos[partner]
    gives = 1 << NOTHING | (0 if other.place else own.held & ~other.held)
    takes = spares_on_sale(board, other, own) if other.place else 1 << NOTHING | other.held & ~own.held
    if state.phase >= phases.OFFER_GIVE and partner != state.partner:
        return 0, 0
    gives = 1 << state.given if state.phase >= phases.OFFER_TAKE else gives
    return gives, 1 << state.taken if state.phase == phases.OFFER_CASH else takes


@kernel
def list_offers(state: State, board: Board, planner: Planner, memo: Memo, lines: Lines) -> None:
    """After the decision's other lines, or in a trade that is open."""
    terms, deal, plain, is_open = scratch(TERMS), copy_of(state), scratch(CHANCES), state.phase >= phases.OFFER_GIVE
    without_trade(state, board, planner, memo, terms.before)
    if is_open:  # it can only be cancelled once the cards are named
        way_out = add_line(lines, log_odds(planner, terms.before, state.turn, state.players), terms.before)
        add_action(way_out, moves.CANCEL if is_legal(state.legal, moves.CANCEL) else first_legal(state.legal))
        way_out.is_final = 1
    else:
        deal.resume = state.phase
    usual, deal.phase, found = line_at(lines, 0).score, phases.ANSWER, 0
    copy_chances(line_at(lines, 0).chances, plain)
    least_odds = REAL_CHANCE if planner.is_older else SLIM_CHANCE
    margin = OFFER_MARGIN
    if planner.temperature > 0:
        is_trial = below(derive(state.round_number, state.zoos[state.turn].held), 8)
        least_odds = min(TRIAL_CHANCE, least_odds) if is_trial else LONG_SHOT
    if is_open and lines.purpose == ADVISING:  # someone who has opened a trade wants the best offers, however poor
        least_odds, margin = 0.0, 0.0
    # In a trade that someone else opened in this seat, no offer may be due.
    for weighs_all in range(lines.purpose == ADVISING, 1 + (is_open or lines.purpose == ADVISING)):
        for places in range(1, state.players if not found else 0):
            deal.seat = deal.partner = seat_after(state, state.turn, places)
            if not weighs_all and not planner.is_older and refusals_of(deal) >= len(REFUSAL_COSTS):
                continue
            gives, all_takes = cards_to_weigh(state, board, deal.partner)
            while gives:
                deal.given, gives = lowest(gives), without_lowest(gives)
                takes = all_takes & ~(1 << deal.given)
                while takes:
                    deal.taken, takes = lowest(takes), without_lowest(takes)
                    if weighs_all or is_due(state, deal, planner):
                        gain = best_payment(deal, board, planner, memo, terms, least_odds, margin)
                        if gain > 0 and usual + gain > lines.floor:
                            call_weigh_deal(planner.own_kernels[WEIGH_DEAL], (deal, board, planner, memo, terms, 1))
                            add_offer(state, deal, lines, terms, usual + gain, plain)
                            found += 1
