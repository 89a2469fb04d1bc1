"""The city cards."""

from zoogym.envs.zoo import components, phases
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.holdings import next_among, unfinished
from zoogym.envs.zoo.state import State, Zoo
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.bits import lowest, without_lowest


@helper
def put_underneath(state: State, card: int) -> None:
    state.wait[card] = components.CARDS
    next_cards = 0
    for other in range(components.CARDS):
        wait = max(state.wait[other] - 1, 0)
        state.wait[other] = wait
        next_cards |= (wait == 0) << other
    state.card, state.next_cards = card, next_cards


@helper
def obey_card(state: State, zoo: Zoo, card: int) -> None:
    state.phase, state.seat = phases.TURN_OVER, state.turn
    zoo.cash += components.WINDFALLS[card]
    if components.FEES[card]:
        state.phase, state.price = phases.FEE, components.FEES[card]
    elif card == components.ARREST:
        state.phase, state.price = phases.BAIL, components.BAIL_PRICE
    elif card == components.SWAP_CARD:
        state.partner = next_among(state, state.turn, unfinished(state))
        if zoo.held and state.zoos[state.partner].held:
            state.phase = phases.SWAP_TAKE
    elif card == components.DEATH and zoo.held:
        state.phase = phases.LOSE
    elif card == components.ROBBERY:
        zoo.cash = 0
    elif card == components.LOST_PURSE:
        zoo.cash -= zoo.cash >> 1
    elif card == components.HOSPITAL:
        zoo.misses = components.HOSPITAL_TURNS
    elif loses_vehicle(card, zoo.vehicle):
        zoo.vehicle = components.FOOT


@helper
def loses_vehicle(card: int, vehicle: int) -> bool:
    if vehicle == components.PLANE:
        return (card == components.MISSED_FLIGHT) | (card == components.FORCED_LANDING)
    return vehicle == components.CAR and card == components.BREAKDOWN


@helper
def dearest(board: Board, species: int) -> int:
    """Those of a set of species that have its highest price."""
    top, rest = 1, species
    while rest:
        top = max(top, board.prices[lowest(rest)])
        rest = without_lowest(rest)
    return species & ~board.affordable[top - 1]
