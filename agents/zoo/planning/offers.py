"""Finding the best whole offers: the partner, the cards, and the payment with the highest expected gain.

In goes a decision at which a trade is open or can be opened, and out come lines in the beam. For each pair of cards, a
bracketing search finds the most that the proposer could pay and still gain. Lower payments are then weighted by the
answer network's chance that they are taken. Each refusal in a row costs more, so the policy presses a careless
partner, and leaves a firm one alone.

A *deal* is a copy of the state in which the partner has to answer the offer that is being tried.
"""

import math

import numpy as np

from zoogym.agents.search.planning.planner import (
    ADVISING,
    Beam,
    Workspace,
    add_action,
    add_line,
    call_expectimax,
    call_forward,
    copy_chances,
    exp_of,
    line_at,
    log_odds,
)
from zoogym.agents.zoo.features.offer import describe_answers, describe_gains, describe_terms
from zoogym.agents.zoo.measures.reputations import CARELESS, reputation_of
from zoogym.agents.zoo.planning.planner import ZooPlanner
from zoogym.envs.core.header import Chances, first_legal, is_legal
from zoogym.envs.core.loop import APPLY_MOVE, NO_ACTION, call_apply
from zoogym.envs.zoo import moves, phases
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.components import NOTHING
from zoogym.envs.zoo.holdings import seat_after
from zoogym.envs.zoo.market import payment_range, spares_on_sale
from zoogym.envs.zoo.state import State
from zoogym.runtime.compiling.calls import by_address
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import below, derive, has, lowest, wide, without_lowest
from zoogym.runtime.intrinsics.pointers import copy_of, scratch
from zoogym.runtime.rows import Row, dtype_of, field

# In log-odds of winning.
OFFER_MARGIN = 0.03  # a smaller gain may be the network's error
USUAL_THOUSAND = 0.03  # it only guides the search for a payment
REFUSAL_COSTS = np.array([0.005, 0.02, 0.06, 0.2, 0.6])  # [the partner's refusals in a row]; then it leaves off
# Above temperature 0 it explores, to learn the answers: it makes offers with at least this chance of being taken,
EXPLORING_ODDS = 0.15
LONG_SHOT_ODDS = 0.03  # and with this one
LONG_SHOT_PERIOD = 8  # in one of so many turns.
CARD_PERIOD = 2  # turns between two offers of the same spare cards. Each card that is not spare doubles it


class OfferSearch(Row):
    """The working memory for one decision."""

    weighs_all: int = field("i8")  # offers, and not only those that are due in this turn
    least_odds: float = field("f8")  # of being taken
    margin: float = field("f8")
    plain_score: float = field("f8")  # these two are of the best line without an offer
    plain_chances: Chances = field(Chances)
    found: int = field("i8")  # offers that were added to the beam
    before: Chances = field(Chances)  # with no trade
    # What `evaluate_deal` finds.
    after: Chances = field(Chances)
    gain: float = field("f8")  # the proposer's, in log-odds
    odds_taken: float = field("f8")


OFFER_SEARCH = dtype_of(OfferSearch)
call_list_offers = by_address(State, Board, ZooPlanner, Workspace, Beam)
call_evaluate_deal = by_address(State, Board, ZooPlanner, Workspace, OfferSearch, int)
GAIN_ONLY, WITH_ODDS = range(2)  # its last argument


@helper
def is_trade_open(state: State) -> bool:
    return state.phase >= phases.OFFER_GIVE


@helper
def gain_of(planner: ZooPlanner, search: OfferSearch, seat: int, players: int) -> float:
    return log_odds(planner.math, search.after, seat, players) - log_odds(planner.math, search.before, seat, players)


@kernel
def evaluate_deal(
    deal: State, board: Board, planner: ZooPlanner, workspace: Workspace, search: OfferSearch, wanted: int
) -> None:
    """WITH_ODDS also asks the answer network, whose inputs then stay in the workspace."""
    after = copy_of(deal)
    call_apply(planner.engine[APPLY_MOVE], (after, board, moves.ACCEPT))
    # What the answer would show about the partner is no gain of the deal's.
    known, shown = deal.memory[deal.partner], after.memory[deal.partner]
    shown.taken = known.taken
    shown.least_taken = known.least_taken
    call_expectimax(planner.expectimax, (after, board, planner, workspace, 0, search.after))
    search.gain = gain_of(planner, search, deal.turn, deal.players)
    search.odds_taken = 1.0
    if wanted == GAIN_ONLY or deal.zoos[deal.partner].place:  # a finished seat is taken to sell
        return
    activations = workspace.activations
    describe_terms(deal, board, activations)
    describe_gains(search.gain, gain_of(planner, search, deal.partner, deal.players), activations)
    if planner.remembers_answers:
        describe_answers(deal, board, activations)
    workspace.part_count = 0
    call_forward(planner.forward, (planner.answers, workspace))
    search.odds_taken = 1 / (1 + exp_of(planner.math, -activations.outputs[0]))


@helper
def without_trade(state: State, board: Board, planner: ZooPlanner, workspace: Workspace, out: Chances) -> None:
    plain = copy_of(state)
    plain.seat = state.turn
    if is_trade_open(state):
        plain.phase = state.resume
    call_expectimax(planner.expectimax, (plain, board, planner, workspace, 0, out))


@kernel
def describe_question(state: State, board: Board, planner: ZooPlanner, workspace: Workspace) -> int:
    if state.phase != phases.ANSWER or state.zoos[state.partner].place:
        return NO_ACTION
    search = scratch(OFFER_SEARCH)
    without_trade(state, board, planner, workspace, search.before)
    call_evaluate_deal(planner.evaluate_deal, (state, board, planner, workspace, search, WITH_ODDS))
    return moves.ACCEPT


@helper
def is_due(state: State, deal: State, planner: ZooPlanner) -> bool:
    """Whether these cards are weighed in this turn. A seat's last card of a species changes hands only seldom."""
    own, partner = deal.zoos[deal.turn], deal.zoos[deal.partner]
    if partner.place:
        return True
    gives_last = has(own.held & ~own.spares, deal.given)
    last_cards = gives_last + has(partner.held & ~partner.spares, deal.taken)
    clock = state.round_number + state.offers_left + is_trade_open(state)  # the same at each step of an offer
    if planner.partner_period:
        return last_cards == 0 and (clock + deal.partner) % planner.partner_period == 0
    if planner.remembers_answers:
        is_careless = reputation_of(deal.memory[deal.partner]) >= CARELESS
        if last_cards == 0 or (is_careless and not gives_last):
            return True
    cards = deal.partner << 10 | deal.given << 5 | deal.taken
    offset = (derive(cards, deal.turn) >> 8) & 0xFFFF
    period = max(CARD_PERIOD, state.offers_per_turn) << last_cards  # so never twice in a turn
    return (clock + offset) % period == 0


@helper
def refusals_of(deal: State) -> int:
    """In a row, of this proposer's offers."""
    return deal.memory[deal.partner].refusals[deal.turn]


@helper
def most_worth_paying(
    deal: State, board: Board, planner: ZooPlanner, workspace: Workspace, search: OfferSearch, least: int, most: int
) -> int:
    """The highest payment from `least` to `most` that gains more than the margin, or one less than `least`."""
    worth = least - 1
    too_dear = most + 1
    guess = board.prices[deal.taken] - board.prices[deal.given]
    while too_dear - worth > 1:
        payment = min(max(guess, worth + 1), too_dear - 1)
        deal.payment = payment
        call_evaluate_deal(planner.evaluate_deal, (deal, board, planner, workspace, search, GAIN_ONLY))
        if search.gain > search.margin:
            worth = payment
        else:
            too_dear = payment
        thousands_to_spare = (search.gain - search.margin) / USUAL_THOUSAND
        guess = payment + math.floor(min(max(thousands_to_spare, -60.0), 60.0))
    return worth


@helper
def best_payment(deal: State, board: Board, planner: ZooPlanner, workspace: Workspace, search: OfferSearch) -> float:
    """Leaves it in `deal`, and gives the gain to expect, or 0 if no payment gains."""
    partner = deal.zoos[deal.partner]
    least, most = payment_range(deal, board, partner, deal.taken)
    if partner.place:  # it is taken to sell at the least price
        most = least
    worth = most_worth_paying(deal, board, planner, workspace, search, least, most)
    if worth < least:
        return 0.0
    refusal_cost = 0.0
    if planner.remembers_answers and search.margin:  # advice that is asked for has neither margin nor cost
        refusal_cost = REFUSAL_COSTS[min(refusals_of(deal), len(REFUSAL_COSTS) - 1)]
    best, best_gain = wide(least), 0.0
    for step in range(planner.discount_count):
        payment = max(worth - planner.discounts[step], least)
        deal.payment = payment
        call_evaluate_deal(planner.evaluate_deal, (deal, board, planner, workspace, search, WITH_ODDS))
        if search.odds_taken < search.least_odds:
            break
        gain = search.odds_taken * (search.gain - search.margin) - (1 - search.odds_taken) * refusal_cost
        if gain > best_gain:
            best, best_gain = payment, gain
        if payment == least:
            break
    deal.payment = best
    return best_gain


@helper
def trade_action(state: State, partner: int) -> int:
    """It names the partner by how many seats on that sits."""
    return moves.TRADE + partner - state.turn + (state.players if partner < state.turn else 0)


@helper
def add_offer(state: State, deal: State, beam: Beam, search: OfferSearch, score: float) -> None:
    """Its line has the steps that are still to be made."""
    line = add_line(beam, score, search.plain_chances)
    line.is_final = True
    line.odds_taken = search.odds_taken
    line.gain_if_taken = search.after.seats[state.turn] - search.before.seats[state.turn]
    for seat in range(state.players):
        change = search.odds_taken * (search.after.seats[seat] - search.before.seats[seat])
        line.chances.seats[seat] = min(max(line.chances.seats[seat] + change, 0.0), 1.0)
    if state.phase < phases.OFFER_GIVE:
        add_action(line, trade_action(state, deal.partner))
    if state.phase <= phases.OFFER_GIVE:
        add_action(line, moves.GIVE + deal.given)
    if state.phase <= phases.OFFER_TAKE:
        add_action(line, moves.TAKE + deal.taken)
    add_action(line, moves.NO_CASH + deal.payment)
    search.found += 1


@helper
def cards_to_weigh(state: State, board: Board, partner: int) -> tuple[int, int]:
    """Sets of species, with NOTHING: those to give and those to take. Terms that are named already stand."""
    if is_trade_open(state) and partner != state.partner:
        return 0, 0
    own, other = state.zoos[state.turn], state.zoos[partner]
    if other.place:
        gives = 1 << NOTHING
        takes = spares_on_sale(board, other, own)
    else:
        gives = 1 << NOTHING | (own.held & ~other.held)
        takes = 1 << NOTHING | (other.held & ~own.held)
    if state.phase >= phases.OFFER_TAKE:
        gives = 1 << state.given
    if state.phase == phases.OFFER_CASH:
        takes = 1 << state.taken
    return gives, takes


@helper
def add_offers_to(
    state: State, deal: State, board: Board, planner: ZooPlanner, workspace: Workspace, beam: Beam, search: OfferSearch
) -> None:
    """The best one for each pair of cards, to the partner that `deal` names."""
    gives, all_takes = cards_to_weigh(state, board, deal.partner)
    while gives:
        deal.given = lowest(gives)
        gives = without_lowest(gives)
        takes = all_takes & ~(1 << deal.given)
        while takes:
            deal.taken = lowest(takes)
            takes = without_lowest(takes)
            if not search.weighs_all and not is_due(state, deal, planner):
                continue
            gain = best_payment(deal, board, planner, workspace, search)
            score = search.plain_score + gain
            if gain > 0 and score > beam.floor:
                call_evaluate_deal(planner.evaluate_deal, (deal, board, planner, workspace, search, WITH_ODDS))
                add_offer(state, deal, beam, search, score)


@helper
def add_offers(
    state: State, board: Board, planner: ZooPlanner, workspace: Workspace, beam: Beam, search: OfferSearch
) -> None:
    deal = copy_of(state)
    if not is_trade_open(state):
        deal.resume = state.phase
    deal.phase = phases.ANSWER
    for places in range(1, state.players):
        deal.partner = seat_after(state, state.turn, places)
        deal.seat = deal.partner
        has_given_up = planner.remembers_answers != 0 and refusals_of(deal) >= len(REFUSAL_COSTS)
        if search.weighs_all or not has_given_up:
            add_offers_to(state, deal, board, planner, workspace, beam, search)


@helper
def set_limits(state: State, planner: ZooPlanner, beam: Beam, search: OfferSearch) -> None:
    search.weighs_all = beam.purpose == ADVISING
    search.margin = OFFER_MARGIN
    search.least_odds = planner.least_odds_taken
    if beam.purpose == ADVISING and is_trade_open(state):  # whoever opened it wants the best offers, however poor
        search.margin = 0.0
        search.least_odds = 0.0
    elif planner.temperature > 0:
        is_long_shot = below(derive(state.round_number, state.zoos[state.turn].held), LONG_SHOT_PERIOD) == 0
        search.least_odds = LONG_SHOT_ODDS if is_long_shot else min(EXPLORING_ODDS, planner.least_odds_taken)


@kernel
def list_offers(state: State, board: Board, planner: ZooPlanner, workspace: Workspace, beam: Beam) -> None:
    """After the decision's other lines, or in a trade that is open."""
    search = scratch(OFFER_SEARCH)
    without_trade(state, board, planner, workspace, search.before)
    if is_trade_open(state):
        way_out = add_line(beam, log_odds(planner.math, search.before, state.turn, state.players), search.before)
        can_cancel = is_legal(state.legal, moves.CANCEL)  # only once the cards are named
        add_action(way_out, moves.CANCEL if can_cancel else first_legal(state.legal))
        way_out.is_final = True
    search.plain_score = line_at(beam, 0).score
    copy_chances(line_at(beam, 0).chances, search.plain_chances)
    search.found = 0
    set_limits(state, planner, beam, search)
    while True:
        add_offers(state, board, planner, workspace, beam, search)
        if search.found or search.weighs_all or not is_trade_open(state):
            return
        search.weighs_all = True  # someone else opened this trade in the policy's seat, so no offer was due
