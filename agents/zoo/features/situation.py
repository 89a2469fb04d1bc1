"""The inputs about a seat's money, its trip and its prospects. Nearly every move changes some of them."""

import math

import numpy as np

from zoogym.agents.networks.inputs import add_amount, add_flag, add_input, add_set
from zoogym.agents.networks.mlp import Activations
from zoogym.agents.zoo.features import layout
from zoogym.agents.zoo.measures.board import BoardSummary, asking_prices, circuits_needed
from zoogym.agents.zoo.measures.rivals import MANY, NONE, RICH, RivalFacts
from zoogym.agents.zoo.measures.seat import SeatFacts, can_ride, means_of, place_of, squares_left_of
from zoogym.envs.zoo import phases
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.components import CAR, FARES, FOOT, HOME
from zoogym.envs.zoo.holdings import unfinished
from zoogym.envs.zoo.odds import landing_odds, odds_of_getting, squares_ahead
from zoogym.envs.zoo.state import State
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.bits import count, has, lowest, unsigned, without_lowest

NO_AUCTION = 30  # in place of the rounds to the next one

# [a species' squares ahead]: about the chance of landing on one during the trip, for a seat that tries to.
FINDING = (1 - 0.68 ** np.arange(65)).astype(np.float32)


@helper
def describe_finds(own: SeatFacts, board: Board, ahead: int, out: Activations) -> int:
    """Of the wanted species `ahead`. Gives the squares ahead of those that the seat can pay for."""
    place = place_of(own, board)
    vehicle = unsigned(own.vehicle)
    finds, affordable_finds, bill = 0.0, 0.0, 0.0
    targets = 0
    while ahead:
        species = lowest(ahead)
        ahead = without_lowest(ahead)
        squares = squares_ahead(board, place, species)
        is_affordable = board.prices[species] <= means_of(own)
        chance = FINDING[max(count(squares), 1)]
        chance_now = max(landing_odds(squares, FOOT), landing_odds(squares, vehicle))
        block = layout.IN_REACH if is_affordable else layout.TOO_DEAR
        add_input(out, block + species, 2 * chance)
        add_input(out, layout.NEXT_ROLL + species, 4 * is_affordable * chance_now)
        finds += chance
        bill += chance * board.prices[species]
        affordable_finds += chance * is_affordable
        targets |= squares if is_affordable else 0
    add_input(out, layout.FINDS, finds * 0.4)
    add_input(out, layout.AFFORDABLE_FINDS, affordable_finds * 0.4)
    add_input(out, layout.BILL, bill * 0.06)
    add_input(out, layout.UNPAID_BILL, max(bill - own.cash, 0.0) * 0.06)
    return targets


@helper
def describe_trip(own: SeatFacts, board: Board, out: Activations) -> None:
    place = place_of(own, board)
    wanted = own.lacking & ~own.sold_out
    ahead = wanted & board.ahead[place]
    add_input(out, layout.OUT_OF_REACH, count(wanted & ~ahead) * 0.3)
    add_amount(out, layout.SQUARES_LEFT, squares_left_of(own, board))
    if own.route == HOME:
        return
    trip_size = FARES[own.route, CAR] - 1
    add_input(out, layout.TRANSPORT + layout.VEHICLES * trip_size + own.vehicle, 1.0)
    if own.guides:
        add_set(out, layout.WITH_GUIDE, ahead, 0.5)
    targets = describe_finds(own, board, ahead, out)
    best_city_odds = 0.0
    for vehicle in range(layout.VEHICLES):
        is_open = can_ride(own, vehicle)
        city_odds = is_open * landing_odds(board.cities[place], vehicle)
        add_input(out, layout.FIND_ODDS + vehicle, 2 * is_open * landing_odds(targets, vehicle))
        add_input(out, layout.CITY_ODDS + vehicle, 2 * city_odds)
        best_city_odds = max(best_city_odds, city_odds)
    is_card_known = count(own.next_cards) == 1
    if is_card_known and own.phase != phases.CARD:
        add_set(out, layout.NEXT_CARD, own.next_cards, 3 * best_city_odds)
        add_set(out, layout.SECOND_CARD, own.second_card, 0.5)


@helper
def describe_situation(
    state: State, board: Board, own: SeatFacts, price_lacking: int, is_rival: bool, out: Activations
) -> None:
    """`state` is read only for its options, and for how many seats are in the race."""
    funds = own.cash - own.debt
    add_amount(out, layout.SHORTFALL, price_lacking - funds + 20)
    describe_trip(own, board, out)
    add_amount(out, layout.CASH, own.cash)
    add_input(out, layout.FUNDS, min(max(funds, -100), 100) * 0.05)
    add_input(out, layout.DEBT, min(own.debt, 100) * 0.1)
    add_input(out, layout.GUIDES, min(own.guides, 3) * 1.0)
    add_input(out, layout.MISSES, own.misses * 0.5)
    add_amount(out, layout.RIVAL_LACKING, own.rival_lacking)
    add_amount(out, layout.TO_AUCTION, own.to_auction)
    add_amount(out, layout.ROUNDS_LEFT, own.rounds_left)
    add_input(out, layout.PLAYERS + max(count(unfinished(state)) - 2, 0), 1.0)
    add_flag(out, layout.TRADING, state.offers_per_turn > 0)
    add_flag(out, layout.IS_RIVAL, is_rival)
    add_input(out, layout.WAIT, own.wait / state.players)
    if own.phase == phases.CARD:
        add_set(out, layout.DRAWING, own.next_cards, 3 / count(own.next_cards))
    elif own.phase == phases.SWAP_TAKE:
        add_input(out, layout.SWAPPED_WITH if own.wait else layout.SWAPPING, 1.0)
    elif own.phase == phases.AUCTION:
        add_input(out, layout.AT_AUCTION, 1.0)
        add_input(out, layout.OWN_LOTS, own.own_lots * 0.5)


@helper
def describe_prospects(
    own: SeatFacts, rivals: RivalFacts, board: Board, summary: BoardSummary, out: Activations
) -> None:
    place = place_of(own, board)
    squares_left = squares_left_of(own, board)
    to_find = own.lacking & ~rivals.at_rivals
    missed = to_find & ~board.ahead[place]  # by this trip
    add_input(out, layout.CIRCUITS_AFTER_TRIP + circuits_needed(summary, missed), 1.0)

    if rivals.at_rivals:
        to_auction = 0 if own.phase == phases.AUCTION else (own.to_auction or NO_AUCTION)
        purse = own.cash - asking_prices(board, rivals.at_rivals)
        add_amount(out, layout.PURSE_SOON if to_auction <= 2 else layout.PURSE_LATER, purse + 20)
        add_amount(out, layout.LOTS_WANTED if to_find else layout.ONLY_LOTS_LEFT, to_auction)
    if rivals.rivals_cash >= 0:
        if rivals.contested:
            add_amount(out, layout.CASH_LEAD, own.cash - rivals.rivals_cash + 12)
        if rivals.demanded | rivals.fought_over:
            add_amount(out, layout.BIDDERS_CASH, rivals.rivals_cash)

    if not own.lacking:
        add_amount(out, layout.HOMEWARD, squares_left)
        add_amount(out, layout.SHORT_AT_HOME, own.debt - own.cash)
    elif not missed:
        add_amount(out, layout.LAST_TRIP if to_find else layout.HOMEWARD_FOR_LOTS, squares_left)
    if own.route != HOME:
        passes_nothing = to_find == missed
        add_input(out, layout.PASSING + (own.guides > 0), min(squares_left, 60) * 0.02 * passes_nothing)
        add_amount(out, layout.CITIES_NEAR, count(board.cities[place]))
        length = board.routes[unsigned(own.route)].length
        add_input(out, layout.ROUTE + own.route, board.is_default * squares_left / length)

    if own.cash > RICH:
        add_amount(out, layout.WEALTH, own.cash - RICH)
    if rivals.richest != NONE:
        add_amount(out, layout.SHARE_OF_CASH, 1000 * own.cash // (own.cash + rivals.richest))


@helper
def describe_auction(own: SeatFacts, rivals: RivalFacts, board: Board, out: Activations) -> None:
    lacking = rivals.lacking_after
    add_amount(out, layout.LACKING_AFTER, count(lacking))
    add_amount(out, layout.CASH_CHANGE, rivals.cash_after - own.cash + 30)
    add_input(out, layout.LOTS_WON + min(count(own.lacking & ~lacking), 3), 1.0)
    add_input(out, layout.LOTS_MISSED + min(count(lacking & rivals.at_rivals), 3), 1.0)
    add_flag(out, layout.RIVAL_LACKING_AFTER + rivals.rival_lacking_after, rivals.rival_lacking_after < MANY)
    if not lacking:
        wins = own.route == HOME and rivals.cash_after >= own.debt
        is_open = own.phase == phases.AUCTION
        add_amount(out, layout.HOMEWARD_AFTER, squares_left_of(own, board))
        add_input(out, layout.WINS_AT_AUCTION + is_open, 2.0 * wins)


@helper
def describe_way_home(own: SeatFacts, board: Board, out: Activations) -> None:
    """For a seat that wins by getting there, in the fastest vehicle that leaves it out of debt."""
    vehicle = own.vehicle
    for faster in range(own.vehicle + 1, layout.VEHICLES):
        if FARES[own.route, faster] <= own.cash - own.debt:
            vehicle = faster
    for later_turns in range(own.misses, 3):
        rolls = 1 + later_turns - own.misses
        odds = odds_of_getting(squares_left_of(own, board), vehicle, rolls)
        add_input(out, layout.HOME_ODDS + 2 * later_turns + (own.wait > 0), 2 * odds)


@helper
def describe_last_find(own: SeatFacts, board: Board, species: int, out: Activations) -> None:
    squares = squares_ahead(board, place_of(own, board), species)
    squares_left = squares_left_of(own, board)
    add_amount(out, layout.LAST_PURSE, own.cash - board.prices[species] + 15)
    add_input(out, layout.LAST_FINDS + min(count(squares), 3), 1.0)
    if not squares:
        add_amount(out, layout.WASTED_TRIP, squares_left)
        return
    distance = lowest(squares) + 1
    add_amount(out, layout.TO_LAST_FIND, distance)
    add_amount(out, layout.FROM_LAST_FIND, squares_left - distance)
    for vehicle in range(layout.VEHICLES):
        add_input(out, layout.LAST_ODDS + vehicle, 5 * can_ride(own, vehicle) * landing_odds(squares, vehicle))


@helper
def describe_ending(own: SeatFacts, rivals: RivalFacts, board: Board, out: Activations) -> None:
    """Where a game turns on one roll, one lot or one card."""
    if rivals.lacking_after != NONE:
        describe_auction(own, rivals, board, out)
    if rivals.squares_to_win != NONE:
        add_amount(out, layout.RIVAL_HOMEWARD, rivals.squares_to_win)
    if rivals.swap != NONE:
        is_victim = own.wait > 0
        price = rivals.swap >> 1
        is_spare = (rivals.swap & 1) == 1
        add_amount(out, layout.SWAP_LOSS if is_victim else layout.SWAP_GAIN, price)
        add_flag(out, layout.SWAP_OF_SPARE + is_victim, is_spare)
    if own.route == HOME:
        return
    if not own.lacking and own.cash >= own.debt:
        describe_way_home(own, board, out)
    to_find = own.lacking & ~rivals.at_rivals
    if count(to_find) == 1:
        describe_last_find(own, board, lowest(to_find), out)


@helper
def describe_roll(own: SeatFacts, rivals: RivalFacts, board: Board, out: Activations) -> None:
    """What to expect of the roll that is about to fall."""
    place = place_of(own, board)
    vehicle = unsigned(own.vehicle)
    city_odds = landing_odds(board.cities[place], vehicle)
    add_input(out, layout.ROLLING + vehicle, 1.0)
    add_input(out, layout.ROLL_ENDS_TRIP, 2 * odds_of_getting(squares_left_of(own, board), vehicle, 1))
    add_input(out, layout.ROLL_CITY, 3 * city_odds)
    if count(own.next_cards) == 1:
        add_set(out, layout.ROLL_CARD, own.next_cards, 3 * city_odds)
    finds, too_dear, bill, need, passes, loss = 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
    wanted = own.lacking & ~own.sold_out & board.ahead[place]
    while wanted:
        species = lowest(wanted)
        wanted = without_lowest(wanted)
        squares = squares_ahead(board, place, species)
        lands = landing_odds(squares, vehicle)
        price = board.prices[species]
        if price > means_of(own):
            too_dear += lands
            continue
        # It is the more urgent if no rival has it spare, if it has few squares, and if little else is lacking.
        urgency = (2 - has(rivals.at_rivals, species)) / (max(count(squares), 1) * math.sqrt(count(own.lacking)))
        goes_past = odds_of_getting(lowest(squares) + 2, vehicle, 1)
        finds += lands
        bill += lands * price
        need += lands * urgency
        passes += goes_past
        loss += goes_past * urgency
    add_input(out, layout.ROLL_FINDS, 3 * finds)
    add_input(out, layout.ROLL_TOO_DEAR, 3 * too_dear)
    add_input(out, layout.ROLL_BILL, 0.5 * bill)
    add_input(out, layout.ROLL_NEED, 5 * need)
    add_input(out, layout.ROLL_PASSES, 0.5 * passes)
    add_input(out, layout.ROLL_LOSS, loss)
