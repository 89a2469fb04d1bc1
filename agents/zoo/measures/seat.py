"""One seat's own position. It leaves out what it can, so that most moves change the facts of one seat only."""

from typing import NamedTuple

from zoogym.envs.zoo import phases
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.components import ALL_SPECIES, BIG_LOAN, FARES
from zoogym.envs.zoo.state import State, Zoo
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.bits import count, lowest, unsigned, wide, without_lowest
from zoogym.runtime.simd.vectors import places_of

MOST_ROUNDS_LEFT = 60  # more are not told apart
SEAT_CARD_FIELDS = 8  # so many of the first fields of `SeatFacts` are about cards


class SeatFacts(NamedTuple):
    # Sets of species.
    lacking: int
    sold_out: int  # lacking or spare, and not in the supply
    scarce: int  # lacking, with one card left in the supply
    at_rival: int  # lacking, in the supply, and spare at a rival's
    under_hammer: int  # lacking, and among the auction's lots
    spares: int
    leader_lacks: int  # spare, and lacked by the rival that lacks the fewest
    spare_cards: int  # a number

    own_lots: int
    cash: int
    debt: int
    route: int
    position: int
    vehicle: int
    guides: int
    misses: int  # turns
    rival_lacking: int  # how many species that rival lacks
    next_cards: int  # sets of city cards
    second_card: int
    phase: int  # CARD, SWAP_TAKE or AUCTION where that concerns the seat, or else 0
    wait: int  # turns until its own
    to_auction: int  # rounds
    rounds_left: int


@helper
def spare_cards_of(zoo: Zoo) -> int:
    cards = 0
    spares = int(zoo.spares)
    while spares:
        cards += zoo.cards[lowest(spares)] - 1
        spares = without_lowest(spares)
    return cards


@helper
def seat_facts(state: State, seat: int) -> SeatFacts:
    zoo = state.zoos[unsigned(seat)]
    rivals_spares = 0
    lots = 0
    leader_lacks = ALL_SPECIES
    for other in range(state.players):
        if other != seat:
            rival = state.zoos[other]
            rivals_spares |= rival.spares
            lots |= state.lot_species[other]
            if count(ALL_SPECIES & ~rival.held) < count(leader_lacks) and not rival.place:
                leader_lacks = ALL_SPECIES & ~rival.held

    wait = seat - state.turn + (state.players if seat < state.turn else 0)
    own_lots = count(state.lot_species[seat])
    phase = 0
    if state.phase == phases.AUCTION:
        phase = phases.AUCTION
        wait = seat  # an auction ends the round
        lots |= 1 << state.animal
        own_lots += state.owner == seat
    elif (state.phase == phases.CARD and wait == 0) or (state.phase == phases.SWAP_TAKE and wait <= 1):
        phase = int(state.phase)

    lacking = ALL_SPECIES & ~zoo.held
    return SeatFacts(
        lacking=lacking,
        sold_out=(lacking | zoo.spares) & ~state.in_supply,
        scarce=lacking & places_of(state.supply, 0, 1),
        at_rival=lacking & rivals_spares & state.in_supply,
        under_hammer=lacking & lots,
        spares=wide(zoo.spares),
        leader_lacks=zoo.spares & leader_lacks,
        spare_cards=spare_cards_of(zoo),
        own_lots=own_lots,
        cash=wide(zoo.cash),
        debt=wide(zoo.debt),
        route=wide(zoo.route),
        position=wide(zoo.position),
        vehicle=wide(zoo.vehicle),
        guides=wide(zoo.guides),
        misses=wide(zoo.misses),
        rival_lacking=count(leader_lacks),
        next_cards=wide(state.next_cards),
        second_card=places_of(state.wait, 0, 1),
        phase=phase,
        wait=wait,
        to_auction=wide(state.to_auction),
        rounds_left=min(state.max_rounds - state.round_number, MOST_ROUNDS_LEFT),
    )


@helper
def place_of(own: SeatFacts, board: Board) -> int:
    """In the board's arrays by square."""
    return board.routes[unsigned(own.route)].first + unsigned(own.position)


@helper
def squares_left_of(own: SeatFacts, board: Board) -> int:
    return board.routes[unsigned(own.route)].length - own.position


@helper
def means_of(own: SeatFacts) -> int:
    """The most that it can pay for an animal. Only a seat with no cash may borrow."""
    return own.cash or BIG_LOAN


@helper
def can_ride(own: SeatFacts, vehicle: int) -> bool:
    """Whether it has that vehicle, or the fare."""
    return vehicle == own.vehicle or FARES[own.route, vehicle] <= own.cash


@helper
def is_rolling(state: State, seat: int) -> bool:
    return state.phase == phases.DICE and seat == state.turn
