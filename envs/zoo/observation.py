"""What a seat sees, with its own zoo first, and the potential for shaped rewards."""

import numpy as np

from zoogym.envs.core.header import MAX_SEATS
from zoogym.envs.zoo import components, phases
from zoogym.envs.zoo.board import GROUP, LISTS, LOOKAHEAD, Board
from zoogym.envs.zoo.phases import AT_AUCTION, OFFERING, WITH_PARTNER
from zoogym.envs.zoo.state import State, Zoo
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import count, either, has, unsigned
from zoogym.runtime.rows import Number, Row, field, in_bytes
from zoogym.runtime.simd.fields import (
    amounts_writer,
    counts_writer,
    row_writer,
    write_capped,
    write_scaled,
    write_sum,
    write_zeros,
)
from zoogym.runtime.simd.flags import sets_writer, write_bits, write_members
from zoogym.runtime.simd.vectors import places_of

PER_CARD = 1 / np.arange(MAX_SEATS + 1, dtype=np.float32).clip(1)  # [players]
# By the rulebook's prices whatever the options, so that a number means one thing to a policy.
PER_PRICE, PER_VALUE = 1 / (max(components.ANIMALS.values()) + 1), 1 / sum(components.ANIMALS.values())
# A seat's worth, in thousands: each species at its price and a bonus, some of the cash, less the debt.
SPECIES_BONUS, CASH_WEIGHT, USEFUL_CASH = 4, 0.6, 30
POTENTIAL_PER_THOUSAND, RIVAL_WEIGHT = 0.03, 0.5
# [squares left, or more]: those of the next squares that are home.
HOME_AHEAD = (-1 << np.arange(-1, LOOKAHEAD + 1).clip(0)) & (1 << LOOKAHEAD) - 1
FOR_FEE, FOR_GUIDE, FOR_BAIL = 1 << 5, 1 << 6, 1 << 7  # in `question`
# [whether the card offers a guide, the phase that waits]
PAYING_FOR = np.zeros((2, 32), np.uint8)
PAYING_FOR[:, phases.FEE], PAYING_FOR[:, phases.BAIL] = (FOR_FEE, FOR_FEE | FOR_GUIDE), FOR_BAIL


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
    wanted_on_trip: Array = field("f4", 1)
    vehicle: Array = field("f4", 3)
    species: Array = field("f4", 1)
    value: Array = field("f4", 1)


ByteObservation = in_bytes(Observation)


def _route_features(route: int) -> list[float]:
    if route == components.HOME:
        return [0.0] * 7 + [1.0]
    trip, direction = components.ROUTES[route]
    return [1 / (1 + trip.index(name)) if name in trip else 0 for name in LISTS] + [direction == "ccw", 0]


write_route = row_writer(np.array([_route_features(route) for route in range(components.HOME + 1)]))
write_species = row_writer(np.arange(components.SPECIES + 1, dtype=np.float32) / components.SPECIES)
write_value = row_writer(np.minimum(np.arange(components.SPECIES * components.MAX_PRICE + 1) * PER_VALUE, 1))
write_cards = counts_writer(PER_CARD)
write_needs, write_exchange = sets_writer("phase", "lacking", "spares"), sets_writer("gain", "loss", "question")
write_prospects, write_stops = sets_writer("rest_of_trip", "next_card"), sets_writer("next_city", "next_home")
write_seat_amounts = amounts_writer(15, 15, 1, 1, 1, 25, 5, 50)
write_sums, write_clock = amounts_writer(10, 10, 10, 10, 10, 10, 10, 5), amounts_writer(30, 100, 10, 5, 1, 1, 5, 2)


@kernel
def observe(state: State, board: Board, seat: int, out: Observation) -> None:
    write_view(state, board, seat, out)


@kernel
def observe_in_bytes(state: State, board: Board, seat: int, out: ByteObservation) -> None:  # type: ignore[valid-type]
    write_view(state, board, seat, out)


@helper
def write_view(state: State, board: Board, seat: int, out: Observation) -> None:
    seat, players = unsigned(seat), unsigned(state.players)
    zoo = state.zoos[seat]
    route = board.routes[zoo.route]
    here, squares_left = unsigned(route.first + zoo.position), route.length - zoo.position
    lacking = components.ALL_SPECIES & ~zoo.held
    wanted = lacking & state.in_supply
    phase = either(state.seat >= 0, 1 << state.phase & (1 << phases.DECISIONS) - 1, 0)
    write_needs(out, (phase | (state.seat == seat) << phases.DECISIONS, lacking, zoo.spares))
    write_cards(out.supply, state.supply, players)
    write_prospects(out, (board.ahead[here], state.next_cards))
    write_scaled(out.card_wait, state.wait, 0, 1 / components.CARDS)
    observe_question(state, board, seat, phase, out)
    observe_clock(state, out)
    # A set of seats in each byte.
    other_party = (phase & WITH_PARTNER != 0) << state.partner | (phase & AT_AUCTION != 0) << state.owner
    roles = 1 << state.turn | other_party << 8 | state.bidders << 16 | (state.leader >= 0) << 24 + (state.leader & 7)
    other = seat
    for places in range(players):
        observe_seat(state.zoos[other], board, players, roles >> other, out.seats[places])
        other = unsigned(other + 1) if other + 1 < players else 0
    for places in range(2, MAX_SEATS):
        if places >= players:
            write_zeros(out.seats[places])
    groups = (wanted & 31, 32 | wanted >> GROUP & 31, 64 | wanted >> 2 * GROUP & 31, 96 | wanted >> 3 * GROUP)
    write_sum(out.circuits, board.circuit_offers, groups)
    affordable = wanted & board.affordable[min(unsigned(zoo.cash), components.MAX_PRICE)]
    write_members(out.next_wanted, board.squares, here + 1, wanted)
    write_members(out.next_affordable, board.squares, here + 1, affordable)
    write_members(out.next_for_sale, board.squares, here + 1, state.in_supply)
    write_capped(out.next_price, board.square_prices, here + 1, PER_PRICE)
    cities = places_of(board.squares, here + 1, components.CITY) & (1 << LOOKAHEAD) - 1
    write_stops(out, (cities, HOME_AHEAD[min(unsigned(squares_left), LOOKAHEAD + 1)]))
    write_species(out.wanted_on_trip, 0, count(board.ahead[here] & wanted))
    write_bits(out.vehicle, 1 << zoo.vehicle)
    write_species(out.species, 0, count(zoo.held))
    write_value(out.value, 0, unsigned(zoo.value))


@helper
def observe_seat(zoo: Zoo, board: Board, players: int, roles: int, out: SeatView) -> None:
    write_cards(out.cards, zoo.cards, players)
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
    write_seat_amounts(out.amounts, amounts)
    write_route(out.route, 0, zoo.route)
    write_bits(out.roles, (roles & 0x01010101) * 0x01020408 >> 24)  # a bit from each byte


@helper
def observe_question(state: State, board: Board, seat: int, phase: int, out: Observation) -> None:
    """The card and the cash that the open payment, offer or lot would bring `seat`, and those it would cost.

    A seat that has no part in an offer sees it from the proposer's side.
    """
    zoo = state.zoos[seat]
    if phase & WITH_PARTNER:
        is_partner = seat == state.partner
        gain, loss = either(is_partner, state.given, state.taken), either(is_partner, state.taken, state.given)
        paid = either(is_partner, -int(state.payment), state.payment)
        other = state.zoos[either(is_partner, state.turn, state.partner)]
    elif phase & AT_AUCTION and seat == state.owner:
        gain, loss, paid, other = components.NOTHING, int(state.animal), 0, zoo
    else:
        gain, loss, paid, other = int(state.animal), components.NOTHING, int(state.price), zoo
    gained, lost = 1 << gain & components.ALL_SPECIES, 1 << loss & components.ALL_SPECIES
    lacking, singles = components.ALL_SPECIES & ~zoo.held, zoo.held & ~zoo.spares
    flags = has(lacking, gain) | has(singles, loss) << 1 | has(other.spares, gain) << 2
    flags |= (lost & ~other.held != 0) << 3 | has(lacking, state.animal) << 4
    waiting = either(phase & OFFERING != 0, state.resume, state.phase)
    flags |= PAYING_FOR[int(state.card == components.GUIDE_CARD), waiting]
    write_exchange(out, (gained | state.catchable, lost, flags))
    deal = (board.prices[unsigned(gain)], board.prices[unsigned(loss)], max(paid, 0), max(-paid, 0))
    purchase = (
        state.price,
        max(state.price - zoo.cash, 0),
        board.prices[state.animal],
        count(lacking & state.in_supply),
    )
    write_sums(out.sums, deal + purchase)


@helper
def observe_clock(state: State, out: Observation) -> None:
    rounds = (state.max_rounds - state.round_number, state.round_number, state.auction_every, state.to_auction)
    counts = (state.offers_per_turn, state.offers_left, state.lots_left, state.players - 2)
    write_clock(out.clock, rounds + counts)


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
