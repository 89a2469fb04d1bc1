"""The ZOO expert on the road. A route goes by its expected finds a square, and a vehicle by backward induction.

In go a state and the seat's account, and out comes an action.
"""

from zoogym.agents.zoo.expert_values import ZooAccount, card_value, changed, worth
from zoogym.agents.zoo.expert_weights import ZooWeights
from zoogym.agents.zoo.routes import ROUTE_SCORES, SCORED, best_scored
from zoogym.envs.core.header import is_legal
from zoogym.envs.zoo import components, moves
from zoogym.envs.zoo.board import LOOKAHEAD, Board
from zoogym.envs.zoo.cities import dearest, loses_vehicle
from zoogym.envs.zoo.components import CAR, FARES, FOOT, PLANE, ROLL_ODDS
from zoogym.envs.zoo.state import State
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.bits import count, has, lowest, unsigned, without_lowest
from zoogym.runtime.intrinsics.pointers import scratch
from zoogym.runtime.rows import Row, dtype_of, field

HORIZON = 30  # squares


class TravelValues(Row):
    finds: Array = field("f8", 32)  # [what a square holds]: the gain from landing on it
    arrivals: Array = field("f8", 3, HORIZON + LOOKAHEAD + 1)  # [vehicle, squares on]: the gain from landing there on


TRAVEL_VALUES = dtype_of(TravelValues)


@helper
def note_finds(
    state: State, board: Board, weights: ZooWeights, account: ZooAccount, among: int, values: TravelValues
) -> None:
    """For a set of species. Finding another counts for nothing."""
    values.finds[:] = 0
    while among:
        species = lowest(among)
        among = without_lowest(among)
        value = card_value(state, board, weights, account, species, float(board.prices[species]))
        values.finds[species] = max(value, 0.0)


@helper
def pace_of(weights: ZooWeights, account: ZooAccount) -> float:
    """Squares bring the next grant nearer, which matters more to the poor."""
    poverty = min(max(account.prices - account.funds, 0) / 30, 1.0)
    return weights.pace + weights.pace_when_poor * poverty


@helper
def best_route(
    state: State, board: Board, weights: ZooWeights, account: ZooAccount, values: TravelValues, noise: int
) -> int:
    scores = scratch(ROUTE_SCORES)
    for index in SCORED:
        route = board.routes[index]
        gain = 0.01  # so that every score is above 0
        bill = 0.0
        for species in range(components.SPECIES):
            squares = min(unsigned(route.stock[species]), len(weights.found) - 1)
            chance = weights.found[squares] * (values.finds[species] > 0)
            gain += chance * values.finds[species]
            bill += chance * board.prices[species]
        means = max(float(account.funds + board.grants[index]), 1.0)
        gain *= min(means / (bill + 0.01), 1.0)
        scores.of[index] = gain / (route.length + abs(weights.trip_overhead))
    return best_scored(scores, state.legal, noise)


@helper
def city_value(state: State, board: Board, weights: ZooWeights, account: ZooAccount) -> float:
    """The mean over the cards that can come next. Once the deck has gone round, that is one card."""
    zoo = state.zoos[account.seat]
    total = 0.0
    cards = int(state.next_cards)
    while cards:
        card = lowest(cards)
        cards = without_lowest(cards)
        share_lost = 1.0 if card == components.ROBBERY else 0.5 if card == components.LOST_PURSE else 0.0
        paid = components.FEES[card] - components.WINDFALLS[card] + zoo.cash * share_lost
        lost = lowest(dearest(board, zoo.held)) if card == components.DEATH and zoo.held else components.NOTHING
        total += worth(state, weights, changed(state, board, weights, account, components.NOTHING, lost), paid)
        if card == components.GUIDE_CARD:
            total += weights.guide
        elif card == components.SWAP_CARD:
            total += weights.swap
        turns_in_hospital = components.HOSPITAL_TURNS if card == components.HOSPITAL else 0
        total -= turns_in_hospital + loses_vehicle(card, zoo.vehicle)
    return total / count(state.next_cards) - worth(state, weights, account, 0.0)


@helper
def fare_costs(state: State, weights: ZooWeights, account: ZooAccount) -> tuple[float, float, float]:
    """By vehicle, in turns."""
    route = state.zoos[account.seat].route
    now = worth(state, weights, account, 0.0)
    car = now - worth(state, weights, account, float(FARES[route, CAR]))
    plane = now - worth(state, weights, account, float(FARES[route, PLANE]))
    return 0.0, car, plane


@helper
def note_arrivals(
    state: State,
    board: Board,
    weights: ZooWeights,
    account: ZooAccount,
    fares: tuple[float, float, float],
    values: TravelValues,
) -> None:
    """Backward induction from the horizon. It forgets that a species is found only once."""
    zoo = state.zoos[account.seat]
    route = board.routes[zoo.route]
    left = route.length - zoo.position
    last = min(left, HORIZON)
    pace = 1.0 if zoo.held == components.ALL_SPECIES else pace_of(weights, account)
    for step in range(last, last + LOOKAHEAD + 1):
        still_to_go = min(max(left - step, 0) / HORIZON, 1.0)
        for vehicle in range(PLANE + 1):
            kept = fares[vehicle] * still_to_go  # a vehicle is worth having further on
            values.arrivals[vehicle, unsigned(step)] = pace * min(step, left) + kept
    for step in range(last - 1, 0, -1):
        find = weights.lure * weights.later * values.finds[board.squares[route.first + zoo.position + step]]
        rolls = roll_value(values, FOOT, step), roll_value(values, CAR, step), roll_value(values, PLANE, step)
        switching = max(rolls[FOOT], rolls[CAR] - fares[CAR], rolls[PLANE] - fares[PLANE])
        for vehicle in range(PLANE + 1):
            values.arrivals[vehicle, step] = find + max(rolls[vehicle], switching) - 1


@helper
def best_vehicle(state: State, board: Board, weights: ZooWeights, account: ZooAccount, values: TravelValues) -> int:
    zoo = state.zoos[account.seat]
    route = board.routes[zoo.route]
    left = route.length - zoo.position
    city = city_value(state, board, weights, account)
    fares = fare_costs(state, weights, account)
    note_arrivals(state, board, weights, account, fares, values)
    best, best_value = moves.ROLL, -1e18
    for vehicle in range(PLANE + 1):
        is_own = vehicle == zoo.vehicle
        action = moves.ROLL if is_own else moves.WALK + vehicle
        if not is_legal(state.legal, action):
            continue
        value = roll_value(values, vehicle, 0) - (0.0 if is_own else fares[vehicle])
        for pips in range(1, min(left, LOOKAHEAD + 1)):  # a find at this roll counts in full
            square = board.squares[route.first + zoo.position + pips]
            sure = city if square == components.CITY else weights.lure * (1 - weights.later) * values.finds[square]
            value += ROLL_ODDS[vehicle, pips] * sure
        if value > best_value:
            best = action
            best_value = value
    return best


@helper
def roll_value(values: TravelValues, vehicle: int, step: int) -> float:
    """The mean of the arrivals that one roll from `step` leads to."""
    dice = vehicle + 1
    value = 0.0
    for pips in range(dice, 6 * dice + 1):
        value += ROLL_ODDS[vehicle, pips] * values.arrivals[vehicle, unsigned(step) + pips]
    return value


@helper
def best_catch(state: State, board: Board, weights: ZooWeights, account: ZooAccount) -> int:
    zoo = state.zoos[account.seat]
    ahead = 0
    if zoo.guides == 1:  # only the last guide is worth saving for later
        ahead = board.ahead[board.routes[zoo.route].first + zoo.position] & state.in_supply
    best, best_value = moves.PASS, 0.0
    best_ahead = 0.0
    for species in range(components.SPECIES):
        if has(ahead | state.catchable, species):
            value = card_value(state, board, weights, account, species, 0.0)
            if has(ahead, species):
                best_ahead = max(best_ahead, value)
            if value > best_value and is_legal(state.legal, moves.FIRST_CATCH + species):
                best, best_value = moves.FIRST_CATCH + species, value
    return best if best_value >= weights.guide_patience * best_ahead else moves.PASS
