"""Cards changing hands, and who has won."""

from typing import NamedTuple

from zoogym.envs.core.header import CLOCK, MAX_SEATS, NOBODY, WIN
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.components import ALL_SPECIES, HOME, NOTHING, SPECIES
from zoogym.envs.zoo.state import State, Zoo
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.bits import count, has, unsigned

# Where the figures of the tie-break lie in a merit. The cards' worth has the lowest bits.
CARDS_AT, SPECIES_AT, PLACE_AT, WINNER_AT = 16, 32, 40, 48


class TieBreak(NamedTuple):
    species: int
    cards: int
    worth: int


@helper
def next_seat(state: State, seat: int) -> int:
    return seat + 1 if seat + 1 < state.players else 0


@helper
def next_among(state: State, seat: int, seats: int) -> int:
    """The first after `seat` in a set that is not empty."""
    seat = next_seat(state, seat)
    while not has(seats, seat):
        seat = next_seat(state, seat)
    return seat


@helper
def seat_after(state: State, seat: int, places: int) -> int:
    return unsigned(seat + places - (state.players if seat + places >= state.players else 0))


@helper
def add_card(board: Board, zoo: Zoo, species: int) -> None:
    zoo.cards[species] += 1
    zoo.spares |= zoo.held & 1 << species
    zoo.held |= 1 << species
    zoo.value += board.prices[species] * (zoo.cards[species] == 1)


@helper
def remove_card(board: Board, zoo: Zoo, species: int) -> None:
    zoo.cards[species] -= 1
    zoo.spares &= ~((zoo.cards[species] < 2) << species)
    zoo.held &= ~((zoo.cards[species] < 1) << species)
    zoo.value -= board.prices[species] * (zoo.cards[species] == 0)


@helper
def hand_over(board: Board, giver: Zoo, taker: Zoo, species: int) -> None:
    if species != NOTHING:
        remove_card(board, giver, species)
        add_card(board, taker, species)


@helper
def take_from_supply(state: State, board: Board, zoo: Zoo, species: int) -> None:
    state.supply[species] -= 1
    state.in_supply &= ~((state.supply[species] == 0) << species)
    add_card(board, zoo, species)


@helper
def return_to_supply(state: State, board: Board, zoo: Zoo, species: int) -> None:
    remove_card(board, zoo, species)
    state.supply[species] += 1
    state.in_supply |= 1 << species


@helper
def unfinished(state: State) -> int:
    """A set of seats."""
    return ((1 << state.players) - 1) & ~state.finished


@helper
def merit_of(state: State, board: Board, seat: int) -> int:
    """Winners come first, then seats by their places, then the most species, the most cards and the highest price."""
    zoo = state.zoos[seat]
    is_winner = has(state.winners, seat) << WINNER_AT
    if zoo.place:
        return is_winner | (MAX_SEATS + 1 - zoo.place) << PLACE_AT
    merit = is_winner | count(zoo.held) << SPECIES_AT
    for species in range(SPECIES):
        merit += zoo.cards[species] * ((1 << CARDS_AT) + board.prices[species])
    return merit


def tie_break_in(merit: int) -> TieBreak:
    """Of a seat that has no place."""
    species, below = divmod(merit % (1 << PLACE_AT), 1 << SPECIES_AT)
    cards, worth = divmod(below, 1 << CARDS_AT)
    return TieBreak(species, cards, worth)


@helper
def leaders(state: State, board: Board, seats: int) -> int:
    """The best of a set of seats."""
    best, found = -1, 0
    for seat in range(state.players):
        merit = merit_of(state, board, seat) if has(seats, seat) else -2
        if merit > best:
            best, found = merit, 0
        found |= (merit == best) << seat
    return found


@helper
def award_place(state: State, seats: int, ahead: int) -> None:
    """`seats` share the place after the set `ahead`."""
    state.winners = state.winners or seats
    for seat in range(state.players):
        if state.play_on and has(seats, seat):
            state.zoos[seat].place = count(ahead) + 1


@helper
def declare_winners(state: State) -> bool:
    """Any seat that is home with every species and can settle its debt wins or finishes. Gives whether that ends it."""
    arrived = 0
    for seat in range(state.players):
        zoo = state.zoos[seat]
        if zoo.held == ALL_SPECIES and zoo.route == HOME and zoo.cash >= zoo.debt and not has(state.finished, seat):
            zoo.cash -= zoo.debt
            zoo.debt = 0
            arrived |= 1 << seat
    if not arrived:
        return False
    award_place(state, arrived, state.finished)
    if state.play_on:
        state.finished |= arrived
        if count(unfinished(state)) > 1:
            return False
        award_place(state, unfinished(state), state.finished)
    state.ending, state.seat = WIN, NOBODY
    return True


@helper
def score_by_clock(state: State, board: Board) -> None:
    ahead, left = int(state.finished), unfinished(state)
    while left:
        best = leaders(state, board, left)
        award_place(state, best, ahead)
        ahead, left = ahead | best, left & ~best
    state.ending, state.seat = CLOCK, NOBODY


@helper
def race_for_next_place(state: State) -> None:
    """For an agent's own copy of a game: it now ends when the next seat finishes, and that seat is its winner."""
    if state.play_on and state.seat != NOBODY:
        state.play_on, state.winners = 0, 0
