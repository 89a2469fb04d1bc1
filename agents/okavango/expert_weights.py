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
    "boarding": 4.054,  # from an island onto a log
    "running": 2.686,  # from log to log
    "landing": 0.358,  # from a log onto an island
    "arriving": 7.736,  # more for being anywhere but on the goal
    "drift": 0.807,  # how far a log counts as the square that it floats to next
    "north": -0.093,  # more for standing on that river, seen from corner A
    "east": -0.157,
    "south": 5.042,
    "west": 0.254,
    "north_slope": -1.187,  # and more again towards its end
    "east_slope": 0.967,
    "south_slope": 0.871,
    "west_slope": -0.236,
    "home": 1.685,  # more for standing on the own corner island
    "top": -5.532,  # on the island across the west river, seen from corner A
    "side": 4.134,  # on the one across the north river
    "far_side": -3.262,
    "bottom": -3.33,  # on the goal's island
    "centre": -4.301,  # more for standing on the middle island
    "laggard": 0.095,  # costs grow by this times their square: the last pawn decides the race
    "third_pawn": 0.436,  # what the last pawn counts for where two are enough
    # What the next turns hold.
    "road": 0.546,  # the part of its next move that a pawn is credited with
    "danger": 0.484,  # the chance of losing a pawn that one push would sweep away or feed to a crocodile
    "lurking": 0.211,  # the same for a pawn that a crocodile's push after that would reach
    "ambush": 0.701,  # the same near a river's mouth, times the chance that a crocodile is drawn
    "hemmed_in": -0.573,  # for a pawn next to a crocodile's reach that lies on its way
    # Rivals.
    "rival": 1.464,  # their cost against one's own, with two players
    "crowd": 0.332,  # the same for each rival with more
    "rival_road": 0.669,
    "rival_danger": 0.285,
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
