"""What a lookahead policy's network is told about one seat: a few dozen inputs that are not zero."""

from typing import NamedTuple

import numpy as np

from zoogym.agents.judging.judges import EVERYONE
from zoogym.agents.networks.inputs import Inputs, add_amount, add_input, add_set
from zoogym.agents.networks.mlp import Signals
from zoogym.envs.core.header import MAX_SEATS, NOBODY
from zoogym.envs.zoo import phases
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.components import ALL_SPECIES, BIG_LOAN, CAR, CARDS, FARES, HOME, PLANE, ROLL_ODDS, SPECIES
from zoogym.envs.zoo.holdings import unfinished
from zoogym.envs.zoo.state import State
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.bits import count, has, lowest, unsigned, without_lowest
from zoogym.runtime.simd.vectors import places_of

LAYOUT = "zoo-seat-1"
_inputs = Inputs()
# One input for each species. A wanted one is lacking and in the supply; a cornered one is spare and sold out.
WANTED, SCARCE, SOLD_OUT, AT_RIVAL, UNDER_HAMMER = (_inputs.block(SPECIES) for _ in range(5))
SPARE, CORNERED, LEADER_LACKS = (_inputs.block(SPECIES) for _ in range(3))
IN_REACH, TOO_DEAR, WITH_GUIDE, NEXT_ROLL = (_inputs.block(SPECIES) for _ in range(4))
# One for each city card.
DRAWING, NEXT_CARD, SECOND_CARD = (_inputs.block(CARDS) for _ in range(3))
CASH = _inputs.scale(0, 1, 2, 4, 6, 8, 10, 12, 15, 20, 28, 40, 70)
LACKING = _inputs.scale(0, 1, 2, 3, 4, 6, 9, 12, 16, 20)
RIVAL_LACKING = _inputs.scale(0, 1, 2, 4, 8, 20)
SHORTFALL = _inputs.scale(0, 10, 15, 20, 25, 30, 40, 60, 90, 140)  # from 20 to spare
SQUARES_LEFT = _inputs.scale(0, 1, 4, 7, 11, 18, 28, 42, 56, 80)
TO_AUCTION = _inputs.scale(0, 1, 2, 4, 7, 10, 30)
ROUNDS_LEFT = _inputs.scale(0, 3, 10, 25, 60)
TRANSPORT, PLAYERS = _inputs.block(9), _inputs.block(MAX_SEATS - 1)  # [size of trip, vehicle]; from 2 on
FIND_ODDS, CITY_ODDS = _inputs.block(3), _inputs.block(3)  # [vehicle]: at the next roll
IS_OWN, WAIT, SWAPPING, SWAPPED_WITH, AT_AUCTION, OWN_LOTS, TRADING = (_inputs.block() for _ in range(7))
FUNDS, DEBT, GUIDES, MISSES, PRICE_LACKING, SOLD_OUT_COUNT, SPARE_CARDS = (_inputs.block() for _ in range(7))
CORNERED_COUNT, FINDS, AFFORDABLE_FINDS, BILL, UNPAID_BILL, OUT_OF_REACH = (_inputs.block() for _ in range(6))
INPUTS = _inputs.size

# [a species' squares ahead]: about the chance of landing on one, for a seat that tries to.
REACH = (1 - 0.68 ** np.arange(65)).astype(np.float32)
# [six squares' place among the next 18, a set of them, vehicle]: the chance of landing in the set.
LANDING = np.einsum("sb,vgb->gsv", np.arange(64)[:, None] >> np.arange(6) & 1, ROLL_ODDS[:, 1:].reshape(3, 3, 6))
LANDING = np.ascontiguousarray(LANDING, np.float32)


class View(NamedTuple):
    """All that a seat's inputs depend on. It leaves out what it can, so that most moves change one view only."""

    lacking: int  # sets of species
    sold_out: int
    scarce: int
    at_rival: int
    under_hammer: int
    spares: int
    leader_lacks: int
    spare_cards: int
    own_lots: int
    cash: int
    debt: int
    route: int
    position: int
    vehicle: int
    guides: int
    misses: int
    rival_lacking: int  # how many species the nearest rival lacks
    next_cards: int  # sets of city cards
    second_card: int
    phase: int  # CARD, SWAP_TAKE or AUCTION where that concerns the seat, or else 0
    wait: int  # turns until its own
    to_auction: int
    rounds_left: int
    is_own: int


@helper
def is_at_rest(state: State) -> bool:
    """Whether the network judges such a state. These are also the states that it learns from."""
    if state.phase == phases.AUCTION:
        return state.leader == NOBODY and state.bidders == unfinished(state) & ~(1 << state.owner)
    is_unknown_card = state.phase == phases.CARD and count(state.next_cards) > 1
    return state.phase <= phases.TRAVEL or state.phase == phases.SWAP_TAKE or is_unknown_card


@helper
def wide(number: int) -> int:
    """As an int64, which `int` does not make of a narrow field."""
    return number


@helper
def view_of(state: State, seat: int, own_seat: int) -> View:
    zoo, rivals_spares, lots, leader_lacks = state.zoos[unsigned(seat)], 0, 0, ALL_SPECIES
    for other in range(state.players):
        if other != seat:
            rival = state.zoos[other]
            rivals_spares, lots = rivals_spares | rival.spares, lots | state.lot_species[other]
            if count(ALL_SPECIES & ~rival.held) < count(leader_lacks) and not rival.place:
                leader_lacks = ALL_SPECIES & ~rival.held
    lacking, spare_cards, spares = ALL_SPECIES & ~zoo.held, 0, int(zoo.spares)
    while spares:
        spare_cards, spares = spare_cards + zoo.cards[lowest(spares)] - 1, without_lowest(spares)
    wait = seat - state.turn + state.players * (seat < state.turn)
    phase, own_lots = 0, count(state.lot_species[seat])
    if state.phase == phases.AUCTION:
        phase, wait, lots, own_lots = phases.AUCTION, seat, lots | 1 << state.animal, own_lots + (state.owner == seat)
    elif (state.phase == phases.CARD and wait == 0) or (state.phase == phases.SWAP_TAKE and wait <= 1):
        phase = int(state.phase)
    return View(
        lacking,
        (lacking | zoo.spares) & ~state.in_supply,
        lacking & places_of(state.supply, 0, 1),
        lacking & rivals_spares & state.in_supply,
        lacking & lots,
        wide(zoo.spares),
        zoo.spares & leader_lacks,
        spare_cards,
        own_lots,
        wide(zoo.cash),
        wide(zoo.debt),
        wide(zoo.route),
        wide(zoo.position),
        wide(zoo.vehicle),
        wide(zoo.guides),
        wide(zoo.misses),
        count(leader_lacks),
        wide(state.next_cards),
        places_of(state.wait, 0, 1),
        phase,
        wait,
        wide(state.to_auction),
        min(state.max_rounds - state.round_number, len(ROUNDS_LEFT) - 1),
        wide(int(own_seat in (seat, EVERYONE))),
    )


@helper
def landing(squares: int, vehicle: int) -> float:
    return (
        LANDING[0, squares & 63, vehicle]
        + LANDING[1, squares >> 6 & 63, vehicle]
        + LANDING[2, squares >> 12 & 63, vehicle]
    )


@helper
def describe_holdings(view: View, board: Board, signals: Signals) -> int:
    """Gives the price of all that the seat lacks."""
    prices, lacking = 0, view.lacking
    while lacking:
        species, lacking = lowest(lacking), without_lowest(lacking)
        add_input(signals, (SOLD_OUT if has(view.sold_out, species) else WANTED) + species, 1.0)
        prices += board.prices[species]
    add_set(signals, SCARCE, view.scarce, 0.5)
    add_set(signals, AT_RIVAL, view.at_rival, 1.0)
    add_set(signals, UNDER_HAMMER, view.under_hammer, 1.0)
    add_set(signals, SPARE, view.spares & ~view.sold_out, 1.0)
    add_set(signals, CORNERED, view.spares & view.sold_out, 1.0)
    add_set(signals, LEADER_LACKS, view.leader_lacks, 0.5)
    add_input(signals, SOLD_OUT_COUNT, count(view.lacking & view.sold_out) * 0.5)
    add_input(signals, CORNERED_COUNT, count(view.spares & view.sold_out) * 0.5)
    add_input(signals, SPARE_CARDS, view.spare_cards * 0.3)
    add_input(signals, PRICE_LACKING, prices * 0.03)
    add_amount(signals, LACKING, count(view.lacking))
    return prices


@helper
def describe_trip(view: View, board: Board, signals: Signals) -> None:
    route, vehicle = board.routes[unsigned(view.route)], unsigned(view.vehicle)
    position, wanted = unsigned(view.position), view.lacking & ~view.sold_out
    ahead, within_means = wanted & board.ahead[route.first + position], view.cash if view.cash else BIG_LOAN
    add_input(signals, OUT_OF_REACH, count(wanted & ~ahead) * 0.3)
    add_amount(signals, SQUARES_LEFT, route.length - position)
    if view.route == HOME:
        return
    add_input(signals, TRANSPORT + 3 * (FARES[view.route, CAR] - 1) + vehicle, 1.0)
    if view.guides:
        add_set(signals, WITH_GUIDE, ahead, 0.5)
    finds, affordable_finds, bill, targets = 0.0, 0.0, 0.0, 0
    while ahead:
        species, ahead = lowest(ahead), without_lowest(ahead)
        squares, is_affordable = (
            places_of(board.squares, route.first + position + 1, species),
            board.prices[species] <= within_means,
        )
        chance = REACH[max(count(squares), 1)]
        add_input(signals, (IN_REACH if is_affordable else TOO_DEAR) + species, 2 * chance)
        add_input(signals, NEXT_ROLL + species, 4 * is_affordable * max(landing(squares, 0), landing(squares, vehicle)))
        finds, affordable_finds = finds + chance, affordable_finds + chance * is_affordable
        bill, targets = bill + chance * board.prices[species], targets | squares * is_affordable
    add_input(signals, FINDS, finds * 0.4)
    add_input(signals, AFFORDABLE_FINDS, affordable_finds * 0.4)
    add_input(signals, BILL, bill * 0.06)
    add_input(signals, UNPAID_BILL, max(bill - view.cash, 0.0) * 0.06)
    city = 0.0
    for other in range(PLANE + 1):
        is_open = other == vehicle or FARES[view.route, other] <= view.cash
        add_input(signals, FIND_ODDS + other, 2 * is_open * landing(targets, other))
        add_input(signals, CITY_ODDS + other, 2 * is_open * landing(board.cities[route.first + position], other))
        city = max(city, is_open * landing(board.cities[route.first + position], other))
    if count(view.next_cards) == 1 and view.phase != phases.CARD:
        add_set(signals, NEXT_CARD, view.next_cards, 3 * city)
        add_set(signals, SECOND_CARD, view.second_card, 0.5)


@helper
def describe(state: State, board: Board, view: View, signals: Signals) -> None:
    """`state` is read only for its options, and for how many seats are in the race."""
    signals.found = 0
    describe_situation(state, board, view, describe_holdings(view, board, signals), signals)


@helper
def describe_situation(state: State, board: Board, view: View, price_lacking: int, signals: Signals) -> None:
    funds = view.cash - view.debt
    add_amount(signals, SHORTFALL, price_lacking - funds + 20)
    describe_trip(view, board, signals)
    add_amount(signals, CASH, view.cash)
    add_input(signals, FUNDS, min(max(funds, -100), 100) * 0.05)
    add_input(signals, DEBT, min(view.debt, 100) * 0.1)
    add_input(signals, GUIDES, min(view.guides, 3) * 1.0)
    add_input(signals, MISSES, view.misses * 0.5)
    add_amount(signals, RIVAL_LACKING, view.rival_lacking)
    add_amount(signals, TO_AUCTION, view.to_auction)
    add_amount(signals, ROUNDS_LEFT, view.rounds_left)
    add_input(signals, PLAYERS + max(count(unfinished(state)) - 2, 0), 1.0)
    add_input(signals, TRADING, 1.0 * (state.offers_per_turn > 0))
    add_input(signals, IS_OWN, float(view.is_own))
    add_input(signals, WAIT, view.wait / state.players)
    if view.phase == phases.CARD:
        add_set(signals, DRAWING, view.next_cards, 3 / count(view.next_cards))
    elif view.phase == phases.SWAP_TAKE:
        add_input(signals, SWAPPED_WITH if view.wait else SWAPPING, 1.0)
    elif view.phase == phases.AUCTION:
        add_input(signals, AT_AUCTION, 1.0)
        add_input(signals, OWN_LOTS, view.own_lots * 0.5)
