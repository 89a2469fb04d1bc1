"""Cards changing hands, and who has won."""

from zoogym.envs.core.header import CLOCK, NOBODY, WIN
from zoogym.envs.kernel.bits import count, unsigned
from zoogym.envs.kernel.compiler import helper
from zoogym.envs.zoo.components import ALL_SPECIES, HOME, NOTHING, PRICES, SPECIES
from zoogym.envs.zoo.state import State, Zoo


@helper
def next_seat(state: State, seat: int) -> int:
    return seat + 1 if seat + 1 < state.players else 0


@helper
def seat_after(state: State, seat: int, places: int) -> int:
    return unsigned(seat + places - (state.players if seat + places >= state.players else 0))


@helper
def add_card(zoo: Zoo, species: int) -> None:
    zoo.cards[species] += 1
    zoo.spares |= zoo.held & 1 << species
    zoo.held |= 1 << species
    zoo.value += PRICES[species] * (zoo.cards[species] == 1)


@helper
def remove_card(zoo: Zoo, species: int) -> None:
    zoo.cards[species] -= 1
    zoo.spares &= ~((zoo.cards[species] < 2) << species)
    zoo.held &= ~((zoo.cards[species] < 1) << species)
    zoo.value -= PRICES[species] * (zoo.cards[species] == 0)


@helper
def hand_over(giver: Zoo, taker: Zoo, species: int) -> None:
    if species != NOTHING:
        remove_card(giver, species)
        add_card(taker, species)


@helper
def take_from_supply(state: State, zoo: Zoo, species: int) -> None:
    state.supply[species] -= 1
    state.in_supply &= ~((state.supply[species] == 0) << species)
    add_card(zoo, species)


@helper
def return_to_supply(state: State, zoo: Zoo, species: int) -> None:
    remove_card(zoo, species)
    state.supply[species] += 1
    state.in_supply |= 1 << species


@helper
def declare_winners(state: State) -> bool:
    """End the game if any seat is home with every species and can settle its debt."""
    for seat in range(state.players):
        zoo = state.zoos[seat]
        if zoo.held == ALL_SPECIES and zoo.route == HOME and zoo.cash >= zoo.debt:
            zoo.cash -= zoo.debt
            zoo.debt = 0
            state.winners |= 1 << seat
            state.ending, state.seat = WIN, NOBODY
    return state.winners != 0


@helper
def score_by_clock(state: State) -> None:
    """The most species win, then the most cards, then the highest total price."""
    best = -1
    for seat in range(state.players):
        zoo = state.zoos[seat]
        score = count(zoo.held) << 32
        for species in range(SPECIES):
            score += zoo.cards[species] * ((1 << 16) + PRICES[species])
        if score > best:
            best, state.winners = score, 0
        state.winners |= (score == best) << seat
    state.ending, state.seat = CLOCK, NOBODY
