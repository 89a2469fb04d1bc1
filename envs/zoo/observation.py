"""What a seat sees, with its own zoo first, and the potential for shaped rewards."""

import numpy as np

from zoogym.envs.core.header import MAX_SEATS
from zoogym.envs.kernel.bits import count, has, unsigned
from zoogym.envs.kernel.compiler import helper, kernel
from zoogym.envs.kernel.rows import Array, Number, Row, field
from zoogym.envs.kernel.vectors import (
    write_amounts,
    write_bits,
    write_capped,
    write_members,
    write_scaled,
    write_sum,
    write_zeros,
)
from zoogym.envs.zoo import components, phases
from zoogym.envs.zoo.board import GROUP, LISTS, LOOKAHEAD, Board
from zoogym.envs.zoo.holdings import seat_after
from zoogym.envs.zoo.state import State, Zoo

PER_CARD = 1 / np.arange(MAX_SEATS + 1, dtype=np.float32).clip(1)  # [players]
FRACTIONS = np.arange(65, dtype=np.float32) / components.SPECIES
# By the rulebook's prices whatever the options, so that a number means one thing to a policy.
PER_PRICE, PER_VALUE = 1 / (max(components.ANIMALS.values()) + 1), 1 / sum(components.ANIMALS.values())
# Sets of phases.
OFFERING = (2 << phases.ANSWER) - (1 << phases.OFFER_GIVE)
WITH_PARTNER = OFFERING | 1 << phases.SWAP_TAKE | 1 << phases.SWAP_GIVE
AT_AUCTION = 1 << phases.AUCTION | 1 << phases.UNSOLD
# A seat's worth, in thousands: each species at its price and a bonus, some of the cash, less the debt.
SPECIES_BONUS, CASH_WEIGHT, USEFUL_CASH = 4, 0.6, 30
POTENTIAL_PER_THOUSAND, RIVAL_WEIGHT = 0.03, 0.5


class SeatView(Row):
    cards: Array = field("f4", components.SPECIES)
    amounts: Array = field("f4", 8)
    route: Array = field("f4", 8)
    roles: Array = field("f4", 4)


class Observation(Row):
    """docs/zoo.md describes each field."""

    phase: Array = field("f4", phases.DECISIONS + 1)
    lacking: Array = field("f4", components.SPECIES)
    spares: Array = field("f4", components.SPECIES)
    supply: Array = field("f4", components.SPECIES)
    rest_of_trip: Array = field("f4", components.SPECIES)
    next_card: Array = field("f4", components.CARDS)
    card_wait: Array = field("f4", components.CARDS)
    gain: Array = field("f4", components.SPECIES)
    loss: Array = field("f4", components.SPECIES)
    question: Array = field("f4", 8)
    sums: Array = field("f4", 8)
    clock: Array = field("f4", 8)
    seats: list[SeatView] = field(SeatView, MAX_SEATS)
    circuits: Array = field("f4", 3 * len(LISTS))
    next_wanted: Array = field("f4", LOOKAHEAD)
    next_affordable: Array = field("f4", LOOKAHEAD)
    next_for_sale: Array = field("f4", LOOKAHEAD)
    next_price: Array = field("f4", LOOKAHEAD)
    next_city: Array = field("f4", LOOKAHEAD)
    next_home: Array = field("f4", LOOKAHEAD)
    wanted_on_trip: float = field("f4")
    vehicle: Array = field("f4", 3)
    species: float = field("f4")
    value: float = field("f4")


def _route_features(route: int) -> list[float]:
    if route == components.HOME:
        return [0.0] * 7 + [1.0]
    trip, direction = components.ROUTES[route]
    return [1 / (1 + trip.index(name)) if name in trip else 0 for name in LISTS] + [direction == "ccw", 0]


ROUTE_FEATURES = np.array([_route_features(route) for route in range(components.HOME + 1)], np.float32)


@kernel
def observe(state: State, board: Board, seat: int, out: Observation) -> None:
    seat = unsigned(seat)
    zoo = state.zoos[seat]
    route, first = board.routes[zoo.route], zoo.position + 1
    lacking = components.ALL_SPECIES & ~zoo.held
    wanted = lacking & state.in_supply
    phase = 1 << state.phase & (1 << phases.DECISIONS) - 1 if state.seat >= 0 else 0
    write_bits(out.phase, phase | (state.seat == seat) << phases.DECISIONS)
    write_bits(out.lacking, lacking)
    write_bits(out.spares, zoo.spares)
    write_scaled(out.supply, state.supply, 0, PER_CARD[unsigned(state.players)])
    write_bits(out.rest_of_trip, route.ahead[zoo.position])
    write_bits(out.next_card, state.next_cards)
    write_scaled(out.card_wait, state.wait, 0, 1 / components.CARDS)
    observe_question(state, board, seat, phase, out)
    observe_clock(state, out)
    # A set of seats in each byte.
    other_party = (phase & WITH_PARTNER != 0) << state.partner | (phase & AT_AUCTION != 0) << state.owner
    roles = 1 << state.turn | other_party << 8 | state.bidders << 16 | (state.leader >= 0) << 24 + (state.leader & 7)
    for places in range(state.players):
        observe_seat(state, board, seat_after(state, seat, places), roles, out.seats[places])
    for places in range(unsigned(state.players), MAX_SEATS):
        write_zeros(out.seats[places])
    groups = (wanted & 31, 32 | wanted >> GROUP & 31, 64 | wanted >> 2 * GROUP & 31, 96 | wanted >> 3 * GROUP)
    write_sum(out.circuits, board.circuit_offers, groups)
    write_members(out.next_wanted, route.squares, first, wanted)
    write_members(
        out.next_affordable,
        route.squares,
        first,
        wanted & board.affordable[min(unsigned(zoo.cash), components.MAX_PRICE)],
    )
    write_members(out.next_for_sale, route.squares, first, state.in_supply)
    write_capped(out.next_price, route.prices, first, PER_PRICE)
    write_bits(out.next_city, route.cities[zoo.position])
    write_bits(out.next_home, -1 << min(max(route.length - first, 0), LOOKAHEAD))
    out.wanted_on_trip = FRACTIONS[count(route.ahead[zoo.position] & wanted)]
    write_bits(out.vehicle, 1 << zoo.vehicle)
    out.species, out.value = FRACTIONS[count(zoo.held)], min(zoo.value * PER_VALUE, 1.0)


@helper
def observe_seat(state: State, board: Board, seat: int, roles: int, out: SeatView) -> None:
    zoo = state.zoos[seat]
    write_scaled(out.cards, zoo.cards, 0, PER_CARD[unsigned(state.players)])
    squares_left = board.routes[zoo.route].length - zoo.position
    amounts = (
        zoo.cash,
        zoo.debt,
        zoo.guides,
        zoo.misses,
        zoo.vehicle,
        squares_left,
        components.SPECIES - count(zoo.held),
        zoo.value,
    )
    write_amounts(out.amounts, amounts, (15, 15, 1, 1, 1, 25, 5, 50))
    write_sum(out.route, ROUTE_FEATURES, (zoo.route,))
    write_bits(out.roles, (roles >> seat & 0x01010101) * 0x01020408 >> 24)  # a bit from each byte


@helper
def observe_question(state: State, board: Board, seat: int, phase: int, out: Observation) -> None:
    """The card and the cash that the open payment, offer or lot would bring `seat`, and those it would cost.

    A seat that has no part in an offer sees it from the proposer's side.
    """
    zoo, other = state.zoos[seat], state.zoos[seat]
    gain, loss, paid = int(state.animal), components.NOTHING, int(state.price)
    if phase & WITH_PARTNER:
        gain, loss, paid = int(state.taken), int(state.given), int(state.payment)
        other = state.zoos[state.partner]
        if seat == state.partner:
            gain, loss, paid, other = loss, gain, -paid, state.zoos[state.turn]
    elif phase & AT_AUCTION and seat == state.owner:
        gain, loss, paid = components.NOTHING, gain, 0
    write_bits(out.gain, 1 << gain | state.catchable)
    write_bits(out.loss, 1 << loss)
    lacking, singles = components.ALL_SPECIES & ~zoo.held, zoo.held & ~zoo.spares
    waiting = state.resume if phase & OFFERING else state.phase
    for_fee, for_bail = waiting == phases.FEE, waiting == phases.BAIL
    flags = has(lacking, gain) | has(singles, loss) << 1 | has(other.spares, gain) << 2
    flags |= has(components.ALL_SPECIES & ~other.held, loss) << 3 | has(lacking, state.animal) << 4
    flags |= for_fee << 5 | (for_fee & (state.card == components.GUIDE_CARD)) << 6 | for_bail << 7
    write_bits(out.question, flags)
    deal = (board.prices[gain], board.prices[loss], max(paid, 0), max(-paid, 0))
    purchase = (
        state.price,
        max(state.price - zoo.cash, 0),
        board.prices[state.animal],
        count(lacking & state.in_supply),
    )
    write_amounts(out.sums, deal + purchase, (10, 10, 10, 10, 10, 10, 10, 5))


@helper
def observe_clock(state: State, out: Observation) -> None:
    rounds = (state.max_rounds - state.round_number, state.round_number, state.auction_every, state.to_auction)
    counts = (state.offers_per_turn, state.offers_left, state.lots_left, state.players - 2)
    write_amounts(out.clock, rounds + counts, (30, 100, 10, 5, 1, 1, 5, 2))


@helper
def worth(zoo: Zoo) -> float:
    return zoo.value + SPECIES_BONUS * count(zoo.held) + CASH_WEIGHT * min(zoo.cash, USEFUL_CASH) - zoo.debt


@kernel
def potential(state: State, board: Board, seat: int, out: Number) -> None:
    everyone = 0.0
    for other in range(state.players):
        everyone += worth(state.zoos[other])
    own = worth(state.zoos[seat])
    out.value = POTENTIAL_PER_THOUSAND * (own - RIVAL_WEIGHT * (everyone - own) / (state.players - 1))
