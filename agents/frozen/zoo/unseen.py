"""The scripted test opponents of the suite zoo-v1. Their play is frozen, and they count in whole numbers."""

from typing import NamedTuple

import numpy as np

from zoogym.agents.profile import UnseenParts
from zoogym.envs.core.header import first_legal, is_legal
from zoogym.envs.zoo import moves, phases
from zoogym.envs.zoo.board import LOOKAHEAD, Board
from zoogym.envs.zoo.cities import dearest
from zoogym.envs.zoo.components import ALL_SPECIES, FARES, NOTHING, PLANE, ROLL_ODDS, ROUTE_COUNT, SPECIES
from zoogym.envs.zoo.market import payment_range
from zoogym.envs.zoo.state import State, Zoo
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import below, count, derive, has, lowest, without_lowest
from zoogym.runtime.rows import Row, field

ROLLS_IN_216 = np.rint(216 * ROLL_ODDS).astype(np.int64)  # [vehicle, pips]
TIES = 1 << 10
NO_TRADES = 100  # as a margin


class ZooStyle(Row):
    """Amounts are in thousands."""

    craving: int = field("i8")  # what a lacking species is worth above its price
    margin: int = field("i8")  # the least that a trade must gain it; below 0 it loses by trades
    spoils: int = field("i8")  # 1 if it never trades away a rival's last lacking species
    run_up: int = field("i8")  # it bids so far above the price for a card that only a rival lacks
    hoards: int = field("i8")  # it buys duplicates while the supply has at most so many
    haste: int = field("i8")  # what 100 squares of the way are worth
    long_trips: int = field("i8")  # squares that it adds to every route's length, so that long ones look better
    ally: int = field("i8")  # so many seats on; 0 for none


class Offer(NamedTuple):
    given: int
    taken: int
    payment: int


@helper
def ally_of(state: State, style: ZooStyle) -> int:
    """Of the seat that decides. Without one, that seat itself."""
    places = style.ally if state.players > 2 else 0
    return (state.seat + places) % state.players


@helper
def gain_by(board: Board, style: ZooStyle, zoo: Zoo, species: int) -> int:
    is_lacking = has(ALL_SPECIES & ~zoo.held, species)
    return board.prices[species] + style.craving if is_lacking else board.prices[species] >> 1


@helper
def loss_by(board: Board, style: ZooStyle, zoo: Zoo, species: int) -> int:
    is_last = has(zoo.held & ~zoo.spares, species)
    return board.prices[species] + style.craving * is_last


@helper
def dearest_or_nothing(board: Board, species: int) -> int:
    return lowest(dearest(board, species)) if species else NOTHING


@helper
def route_action(state: State, board: Board, style: ZooStyle, zoo: Zoo, noise: int) -> int:
    """The most wanted species for its length; with none to be found, the most money."""
    wanted = state.in_supply & ~zoo.held
    best, best_score = 0, -1
    for index in range(ROUTE_COUNT):
        route = board.routes[index]
        worth = int(board.grants[index])
        for species in range(SPECIES):
            worth += has(wanted, species) * 12 * min(route.stock[species], 3)
        rate = 1000 * worth // (route.length + style.long_trips)
        score = rate * TIES + below(derive(noise, index), TIES)
        if score > best_score:
            best, best_score = index, score
    return moves.FIRST_ROUTE + best


@helper
def vehicle_action(state: State, board: Board, style: ZooStyle, zoo: Zoo) -> int:
    """By the next roll alone: what it may land on, how far it gets, and the fare."""
    route = board.routes[zoo.route]
    wanted = state.in_supply & ~zoo.held
    best, best_score = moves.ROLL, -(1 << 62)
    for vehicle in range(PLANE + 1):
        action = moves.ROLL if vehicle == zoo.vehicle else moves.WALK + vehicle
        score = -100 * 216 * FARES[zoo.route, vehicle] * (vehicle != zoo.vehicle)
        for pips in range(1, LOOKAHEAD + 1):
            place = min(zoo.position + pips, route.length)
            is_wanted = has(wanted, board.squares[route.first + place])
            score += ROLLS_IN_216[vehicle, pips] * (100 * 2 * style.craving * is_wanted + style.haste * place)
        if is_legal(state.legal, action) and score > best_score:
            best, best_score = action, score
    return best


@helper
def payment_action(state: State, style: ZooStyle, zoo: Zoo) -> int:
    if state.phase == phases.BUY and has(zoo.held, state.animal):
        return moves.PAY if state.supply[state.animal] <= style.hoards and zoo.cash > state.price else moves.PASS
    for action in (moves.PAY, moves.BORROW_SMALL, moves.BORROW_BIG):
        if is_legal(state.legal, action):
            return action
    return moves.PASS


@helper
def offer_to_ally(state: State, board: Board, zoo: Zoo, ally: Zoo) -> Offer:
    """Spares go to the one that lacks them for nothing. Late in the game, the one that is behind gives its all."""
    is_late = count(zoo.held | ally.held) >= SPECIES - 2
    is_behind = count(zoo.held) < count(ally.held)
    given = (zoo.held if is_late and is_behind else zoo.spares) & ~ally.held
    taken = (ally.held if is_late and not is_behind else ally.spares) & ~zoo.held
    return Offer(dearest_or_nothing(board, given), dearest_or_nothing(board, taken), 0)


@helper
def offer_to(state: State, board: Board, style: ZooStyle, partner: int) -> Offer:
    """A spare that the partner lacks, for one that it lacks itself, at the price that leaves it just its margin."""
    zoo, other = state.zoos[state.seat], state.zoos[partner]
    if partner == ally_of(state, style):
        return offer_to_ally(state, board, zoo, other)
    keeps_back = style.spoils and count(other.held) == SPECIES - 1
    given = dearest_or_nothing(board, 0 if keeps_back else zoo.spares & ~other.held)
    taken = dearest_or_nothing(board, other.spares & ~zoo.held)
    payment = gain_by(board, style, zoo, taken) - loss_by(board, style, zoo, given) - style.margin
    least, most = payment_range(state, board, other, taken)
    return Offer(given, taken, min(payment, most)) if payment >= least else Offer(NOTHING, NOTHING, 0)


@helper
def offer_action(state: State, board: Board, style: ZooStyle) -> int:
    """It asks its ally, or else each seat in turn. Nothing changes while it names the terms, so it needs no memory."""
    is_open = state.phase >= phases.OFFER_GIVE
    in_turn = 1 + (state.round_number + state.offers_left) % (state.players - 1)
    places = (style.ally % state.players) or in_turn
    partner = state.partner if is_open else (state.seat + places) % state.players
    offer = offer_to(state, board, style, partner)
    is_wanted = (offer.given != NOTHING or offer.taken != NOTHING) and not state.zoos[partner].place
    if not is_open:
        return moves.TRADE + places if is_wanted else moves.NO_OFFER
    if state.phase == phases.OFFER_GIVE:
        return moves.GIVE + offer.given
    if state.phase == phases.OFFER_TAKE:
        return moves.TAKE + offer.taken
    is_as_planned = is_wanted and offer.given == state.given and offer.taken == state.taken
    return moves.NO_CASH + offer.payment if is_as_planned else moves.CANCEL


@helper
def accepts(state: State, board: Board, style: ZooStyle, zoo: Zoo) -> bool:
    if state.turn == ally_of(state, style) or zoo.place:
        return True
    if style.spoils and state.zoos[state.turn].held | 1 << state.taken == ALL_SPECIES:
        return False
    gain = gain_by(board, style, zoo, state.given) - loss_by(board, style, zoo, state.taken) + state.payment
    return gain >= style.margin


@helper
def bids(state: State, board: Board, style: ZooStyle, zoo: Zoo) -> bool:
    above_price = state.price - board.prices[state.animal]
    if state.leader == ally_of(state, style):
        return False
    if not has(zoo.held, state.animal):
        return above_price <= style.craving or not has(state.in_supply, state.animal)
    rivals = state.bidders & ~(1 << state.seat)
    while rivals:
        rival = state.zoos[lowest(rivals)]
        rivals = without_lowest(rivals)
        if not has(rival.held, state.animal) and rival.cash > state.price:
            return above_price <= style.run_up
    return False


@helper
def cheapest_to_lose(board: Board, zoo: Zoo, species: int) -> int:
    best = 1 << 62
    while species:
        one = lowest(species)
        species = without_lowest(species)
        # A byte each, so that a spare comes first, and then the cheapest.
        best = min(best, has(~zoo.spares, one) << 16 | board.prices[one] << 8 | one)
    return best & 255


@helper
def wished_action(state: State, board: Board, style: ZooStyle, noise: int) -> int:
    zoo = state.zoos[state.seat]
    phase = state.phase
    is_offering = phases.OFFER_GIVE <= phase <= phases.OFFER_CASH
    if is_offering or (phase <= phases.TRAVEL and state.offers_left):
        action = offer_action(state, board, style)
        if is_offering or is_legal(state.legal, action):
            return action
    if phase == phases.ROUTE:
        return route_action(state, board, style, zoo, noise)
    if phase == phases.TRAVEL:
        return vehicle_action(state, board, style, zoo)
    if phase == phases.ANSWER:
        return moves.ACCEPT if accepts(state, board, style, zoo) else moves.REJECT
    if phase == phases.AUCTION:
        return moves.BID if bids(state, board, style, zoo) else moves.PASS
    if phase == phases.UNSOLD:
        return moves.KEEP if style.hoards or style.ally else moves.SELL
    if phase in (phases.CATCH, phases.SWAP_TAKE):
        is_catch = phase == phases.CATCH
        wanted = (state.catchable if is_catch else state.zoos[state.partner].held) & ~zoo.held
        first = moves.FIRST_CATCH if is_catch else moves.TAKE
        return first + dearest_or_nothing(board, wanted) if wanted else moves.PASS
    if phase in (phases.SWAP_GIVE, phases.LOSE):
        return moves.GIVE + cheapest_to_lose(board, zoo, dearest(board, zoo.held) if phase == phases.LOSE else zoo.held)
    return payment_action(state, style, zoo)


@kernel
def choose(state: State, board: Board, style: ZooStyle, noise: int) -> int:
    action = wished_action(state, board, style, noise)
    return action if is_legal(state.legal, action) else first_legal(state.legal)  # in an offer that it did not open


ALLY = {"craving": 5, "margin": NO_TRADES, "haste": 20}
UNSEEN = UnseenParts(
    choose,
    ZooStyle,
    styles={
        "careless": {"craving": 3, "margin": -7, "haste": 10},
        "bargainer": {"craving": 9, "margin": 6, "spoils": 1, "haste": 30},
        "bidder": {"craving": 6, "margin": 1, "run_up": 9, "haste": 20, "long_trips": 10},
        "hoarder": {"craving": 5, "margin": NO_TRADES, "spoils": 1, "hoards": 2, "long_trips": 40},
        "racer": {"craving": 4, "margin": 0, "haste": 90},
        "ally-next": ALLY | {"ally": 1},
        "ally-previous": ALLY | {"ally": -1},
    },
    policies=("planner", "dealer", "ppo"),
)
