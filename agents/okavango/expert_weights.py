"""The Okavango expert's weights, and the cost of each square that follows from them."""

import heapq
from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from zoogym.envs.kernel.bits import members
from zoogym.envs.kernel.rows import Array, Row, field
from zoogym.envs.okavango.board import (
    FIRST_GOAL,
    FIRST_START,
    OFF_BOARD,
    POINTS,
    RIVER_NAMES,
    RIVER_SQUARES,
    RUNS,
    neighbours,
)

DEFAULTS = {
    # A square's cost is its cheapest way to a free goal square, with a step on an island at 1.
    "boarding": 6.85,  # from an island onto a log
    "running": 3.346,  # from log to log
    "landing": 0.299,  # from a log onto an island
    "arriving": 18.48,  # more for being anywhere but on the goal
    "drift": 1.192,  # how far a log counts as the square that it floats to next
    "north": 0.071,  # more for standing on that river, seen from corner A
    "east": -0.352,
    "south": 7.278,
    "west": 0.416,
    "north_slope": -3.607,  # and more again towards its end
    "east_slope": -0.232,
    "south_slope": 0.526,
    "west_slope": -0.529,
    "home": 4.812,  # more for standing on the own corner island
    "top": -9.179,  # on the island across the west river, seen from corner A
    "side": 6.72,  # on the one across the north river
    "far_side": -5.705,
    "bottom": -6.62,  # on the goal's island
    "centre": -7.626,  # more for standing on the middle island
    "laggard": 0.102,  # costs grow by this times their square: the last pawn decides the race
    "third_pawn": 1.096,  # what the last pawn counts for where two are enough
    # What the next turns hold.
    "road": 0.355,  # the part of its next move that a pawn is credited with
    "danger": 1.274,  # the chance of losing a pawn that one push would sweep away or feed to a crocodile
    "lurking": 0.61,  # the same for a pawn that a crocodile's push after that would reach
    "ambush": 0.26,  # the same near a river's mouth, times the chance that a crocodile is drawn
    "hemmed_in": -0.327,  # for a pawn next to a crocodile's reach that lies on its way
    # Rivals.
    "rival": 0.861,  # their cost against one's own, with two players
    "crowd": 0.212,  # the same for each rival with more
    "rival_road": 0.532,
    "rival_danger": 0.185,
}
SIGNED = set(DEFAULTS)  # tuning may take these below 0
ISLANDS = [["home", "top", ""], ["side", "centre", "far_side"], ["", "bottom", ""]]


class Weights(Row):
    cost: Array = field("f8", 8, 64)  # [set of taken goal squares, square]
    third_pawn: float = field("f8")
    road: float = field("f8")
    danger: float = field("f8")
    lurking: float = field("f8")
    ambush: float = field("f8")
    hemmed_in: float = field("f8")
    way_on: Array = field("i8", 64)  # [square]: the cheapest square beside it
    rival: float = field("f8")
    crowd: float = field("f8")
    rival_road: float = field("f8")
    rival_danger: float = field("f8")


def _way_costs(weights: Mapping[str, float], taken: int) -> Array:
    steps = [[1.0, weights["boarding"]], [weights["landing"], weights["running"]]]  # [from a log, onto a log]
    costs = np.full(64, np.inf)
    waiting = [(0.0, FIRST_GOAL + goal) for goal in range(3) if taken == 7 or not taken >> goal & 1]
    while waiting:
        cost, square = heapq.heappop(waiting)
        if cost < costs[square]:
            costs[square] = cost
            for before in members(neighbours(square) & (1 << FIRST_GOAL) - 1):
                step = steps[before < RIVER_SQUARES][square < RIVER_SQUARES]
                heapq.heappush(waiting, (cost + max(step, 0.01), before))
    costs[OFF_BOARD] = costs[FIRST_START]
    return costs


def _square_costs(weights: Mapping[str, float], taken: int) -> Array:
    ways = _way_costs(weights, taken)
    costs = ways + weights["arriving"]
    for river, name in enumerate(RIVER_NAMES):
        course = [members(square)[0] for square in np.diff(RUNS[river])] + [OFF_BOARD]
        for place, (square, following) in enumerate(pairwise(course)):
            crossing = 0.5 if square % 8 == 2 else 1
            extra = weights[name] + weights[f"{name}_slope"] * (place / 4 - 1)
            costs[square] += crossing * (extra + weights["drift"] * (ways[following] - ways[square]))
    for square, (column, row) in enumerate(POINTS[RIVER_SQUARES:], RIVER_SQUARES):
        costs[square] += weights.get(ISLANDS[row // 3][column // 3], 0)
    costs[FIRST_GOAL:OFF_BOARD] = 0
    return costs + weights["laggard"] * costs**2


def derived(weights: Mapping[str, float]) -> dict[str, Array]:
    costs = np.array([_square_costs(weights, taken) for taken in range(8)])
    way_on = [min(members(neighbours(square)), key=costs[0].__getitem__) for square in range(FIRST_GOAL)]
    return {"cost": costs, "way_on": np.array([*way_on, *[OFF_BOARD] * 4])}
