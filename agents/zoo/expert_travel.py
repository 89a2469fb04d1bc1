"""The ZOO expert on the road: routes and vehicles by the odds of where it lands."""

from zoogym.agents.zoo.expert_values import Account, card_value, changed, worth
from zoogym.agents.zoo.expert_weights import Weights
from zoogym.agents.zoo.routes import ROUTE_SCORES, SCORED, best_scored
from zoogym.envs.zoo import components, moves
from zoogym.envs.zoo.board import LOOKAHEAD, Board
from zoogym.envs.zoo.cities import dearest, loses_vehicle
from zoogym.envs.zoo.components import ROLL_ODDS
from zoogym.envs.zoo.state import State
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.bits import count, has, lowest, unsigned, without_lowest
from zoogym.runtime.intrinsics.pointers import scratch
from zoogym.runtime.rows import Row, dtype_of, field

HORIZON = 30  # squares


class Notes(Row):
    finds: Array = field("f8", 32)  # [what a square holds]: the gain from landing on it
    arrivals: Array = field("f8", 3, HORIZON + LOOKAHEAD + 1)  # [vehicle, squares on]: the gain from landing there on


NOTES = dtype_of(Notes)


@helper
def note_finds(state: State, board: Board, weights: Weights, account: Account, among: int, notes: Notes) -> None:
    """For a set of species. Finding another counts for nothing."""
    notes.finds[:] = 0
    while among:
        species, among = lowest(among), without_lowest(among)
        value = card_value(state, board, weights, account, species, float(board.prices[species]))
        notes.finds[species] = max(value, 0.0)


@helper
def pace_of(weights: Weights, account: Account) -> float:
    """Squares bring the next grant nearer, which matters more to the poor."""
    return weights.pace + weights.pace_when_poor * min(max(account.prices - account.funds, 0) / 30, 1.0)


@helper
def best_route(state: State, board: Board, weights: Weights, account: Account, notes: Notes, noise: int) -> int:
    scores = scratch(ROUTE_SCORES)
    for index in SCORED:
        route, gain, bill = board.routes[index], 0.01, 0.0
        for species in range(components.SPECIES):
            squares = min(unsigned(route.stock[species]), len(weights.found) - 1)
            chance = weights.found[squares] * (notes.finds[species] > 0)
            gain, bill = gain + chance * notes.finds[species], bill + chance * board.prices[species]
        gain *= min(max(float(account.funds + board.grants[index]), 1.0) / (bill + 0.01), 1.0)
        scores.of[index] = gain / (route.length + abs(weights.trip_overhead))
    return best_scored(scores, noise)


@helper
def city_value(state: State, board: Board, weights: Weights, account: Account) -> float:
    """The mean over the cards that can come next. Once the deck has gone round, that is one card."""
    zoo, total, cards = state.zoos[account.seat], 0.0, int(state.next_cards)
    while cards:
        card, cards = lowest(cards), without_lowest(cards)
        paid = (
            components.FEES[card]
            - components.WINDFALLS[card]
            + zoo.cash * ((card == components.ROBBERY) + (card == components.LOST_PURSE) / 2)
        )
        lost = lowest(dearest(board, zoo.held)) if card == components.DEATH and zoo.held else components.NOTHING
        total += worth(state, weights, changed(state, board, weights, account, components.NOTHING, lost), paid)
        total += weights.guide * (card == components.GUIDE_CARD) + weights.swap * (card == components.SWAP_CARD)
        total -= components.HOSPITAL_TURNS * (card == components.HOSPITAL) + loses_vehicle(card, zoo.vehicle)
    return total / count(state.next_cards) - worth(state, weights, account, 0.0)


@helper
def best_vehicle(state: State, board: Board, weights: Weights, account: Account, notes: Notes) -> int:
    """Backward induction over the next squares. It forgets that a species is found only once."""
    zoo = state.zoos[account.seat]
    route, pace, now = board.routes[zoo.route], pace_of(weights, account), worth(state, weights, account, 0.0)
    left = route.length - zoo.position
    last, city = min(left, HORIZON), city_value(state, board, weights, account)
    if zoo.held == components.ALL_SPECIES:
        pace = 1.0
    fares = (
        0.0,
        now - worth(state, weights, account, float(components.FARES[zoo.route, 1])),
        now - worth(state, weights, account, float(components.FARES[zoo.route, 2])),
    )
    for step in range(last, last + LOOKAHEAD + 1):
        further = min(max(left - step, 0) / HORIZON, 1.0)
        for vehicle in range(3):
            kept = fares[vehicle] * further  # a vehicle is worth having further on
            notes.arrivals[vehicle, unsigned(step)] = pace * min(step, left) + kept
    for step in range(last - 1, 0, -1):
        find = weights.lure * weights.later * notes.finds[board.squares[route.first + zoo.position + step]]
        rolls = (roll_value(notes, 0, step), roll_value(notes, 1, step), roll_value(notes, 2, step))
        switching = max(rolls[0], rolls[1] - fares[1], rolls[2] - fares[2])
        for vehicle in range(3):
            notes.arrivals[vehicle, step] = find + max(rolls[vehicle], switching) - 1
    best, best_value = moves.ROLL, -1e18
    for vehicle in range(3):
        value = roll_value(notes, vehicle, 0) - fares[vehicle] * (vehicle != zoo.vehicle)
        for pips in range(1, min(left, LOOKAHEAD + 1)):
            square = board.squares[route.first + zoo.position + pips]
            sure = city if square == components.CITY else weights.lure * (1 - weights.later) * notes.finds[square]
            value += ROLL_ODDS[vehicle, pips] * sure
        if value > best_value and (vehicle == zoo.vehicle or zoo.cash >= components.FARES[zoo.route, vehicle]):
            best, best_value = moves.ROLL if vehicle == zoo.vehicle else moves.WALK + vehicle, value
    return best


@helper
def roll_value(notes: Notes, vehicle: int, step: int) -> float:
    value = 0.0
    for pips in range(vehicle + 1, 6 * vehicle + 7):
        value += ROLL_ODDS[vehicle, pips] * notes.arrivals[vehicle, unsigned(step) + pips]
    return value


@helper
def best_catch(state: State, board: Board, weights: Weights, account: Account) -> int:
    zoo = state.zoos[account.seat]
    ahead = board.ahead[board.routes[zoo.route].first + zoo.position] & state.in_supply if zoo.guides == 1 else 0
    best, best_value, best_ahead = moves.PASS, 0.0, 0.0
    for species in range(components.SPECIES):
        if has(ahead | state.catchable, species):
            value = card_value(state, board, weights, account, species, 0.0)
            best_ahead = max(best_ahead, value * has(ahead, species))
            if value > best_value and has(state.catchable, species):
                best, best_value = moves.FIRST_CATCH + species, value
    return best if best_value >= weights.guide_patience * best_ahead else moves.PASS
