"""The city cards."""

from zoogym.envs.kernel.bits import lowest, without_lowest
from zoogym.envs.kernel.compiler import helper
from zoogym.envs.zoo.holdings import next_seat
from zoogym.envs.zoo.state import BAIL, FEE, LOSE, SWAP_TAKE, TURN_OVER, State, Zoo
from zoogym.envs.zoo.tables import (
    AFFORDABLE,
    ARREST,
    BAIL_PRICE,
    BREAKDOWN,
    CAR,
    CARDS,
    DEATH,
    FEES,
    FOOT,
    FORCED_LANDING,
    HOSPITAL,
    HOSPITAL_TURNS,
    LOST_PURSE,
    MISSED_FLIGHT,
    PLANE,
    PRICES,
    ROBBERY,
    SWAP_CARD,
    WINDFALLS,
)


@helper
def put_underneath(state: State, card: int) -> None:
    state.wait[card] = CARDS
    next_cards = 0
    for other in range(CARDS):
        wait = max(state.wait[other] - 1, 0)
        state.wait[other] = wait
        next_cards |= (wait == 0) << other
    state.card, state.next_cards = card, next_cards


@helper
def obey_card(state: State, zoo: Zoo, card: int) -> None:
    state.phase, state.seat = TURN_OVER, state.turn
    zoo.cash += WINDFALLS[card]
    if FEES[card]:
        state.phase, state.price = FEE, FEES[card]
    elif card == ARREST:
        state.phase, state.price = BAIL, BAIL_PRICE
    elif card == SWAP_CARD:
        state.partner = next_seat(state, state.turn)
        if zoo.held and state.zoos[state.partner].held:
            state.phase = SWAP_TAKE
    elif card == DEATH and zoo.held:
        state.phase = LOSE
    elif card == ROBBERY:
        zoo.cash = 0
    elif card == LOST_PURSE:
        zoo.cash -= zoo.cash >> 1
    elif card == HOSPITAL:
        zoo.misses = HOSPITAL_TURNS
    elif loses_vehicle(card, zoo.vehicle):
        zoo.vehicle = FOOT


@helper
def loses_vehicle(card: int, vehicle: int) -> bool:
    if vehicle == PLANE:
        return (card == MISSED_FLIGHT) | (card == FORCED_LANDING)
    return vehicle == CAR and card == BREAKDOWN


@helper
def dearest(species: int) -> int:
    """Those of a set of species that have its highest price."""
    top, rest = 1, species
    while rest:
        top = max(top, PRICES[lowest(rest)])
        rest = without_lowest(rest)
    return species & ~AFFORDABLE[top - 1]
