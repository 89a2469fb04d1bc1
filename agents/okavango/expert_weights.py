"""The Okavango expert's weights, and the cost of each square that follows from them."""

import heapq
from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from zoogym.agents.profile import defaults_of, weight
from zoogym.envs.okavango import board
from zoogym.runtime.arrays import Array
from zoogym.runtime.intrinsics.bits import members
from zoogym.runtime.rows import Row, field

# [row, column]: the names of their weights.
ISLANDS = [["home", "top", ""], ["side", "centre", "far_side"], ["", "bottom", ""]]


class OkavangoWeights(Row):
    # A square's cost is its cheapest way to a free goal square, with a step on an island at 1.
    boarding: float = weight(4.054)  # from an island onto a log
    running: float = weight(2.686)  # from log to log
    landing: float = weight(0.358)  # from a log onto an island
    arriving: float = weight(7.736)  # more for being anywhere but on the goal
    drift: float = weight(0.807)  # how far a log counts as the square that it floats to next
    north: float = weight(-0.093)  # more for standing on that river, seen from corner A
    east: float = weight(-0.157)
    south: float = weight(5.042)
    west: float = weight(0.254)
    north_slope: float = weight(-1.187)  # and more again towards its end
    east_slope: float = weight(0.967)
    south_slope: float = weight(0.871)
    west_slope: float = weight(-0.236)
    home: float = weight(1.685)  # more for standing on the own corner island
    top: float = weight(-5.532)  # on the island across the west river, seen from corner A
    side: float = weight(4.134)  # on the one across the north river
    far_side: float = weight(-3.262)
    bottom: float = weight(-3.33)  # on the goal's island
    centre: float = weight(-4.301)  # more for standing on the middle island
    laggard: float = weight(0.095)  # costs grow by this times their square: the last pawn decides the race
    third_pawn: float = weight(0.436)  # what the last pawn counts for where two are enough
    # What the next turns hold.
    road: float = weight(0.546)  # the part of its next move that a pawn is credited with
    danger: float = weight(0.484)  # the chance of losing a pawn that one push would sweep away or feed to a crocodile
    lurking: float = weight(0.211)  # the same for a pawn that a crocodile's push after that would reach
    ambush: float = weight(0.701)  # the same near a river's mouth, times the chance that a crocodile is drawn
    hemmed_in: float = weight(-0.573)  # for a pawn next to a crocodile's reach that lies on its way
    # Rivals.
    rival: float = weight(1.464)  # their cost against one's own, with two players
    crowd: float = weight(0.332)  # the same for each rival with more
    rival_road: float = weight(0.669)
    rival_danger: float = weight(0.285)
    # What `derived` makes of those.
    cost: Array = field("f8", 8, 64)  # [set of taken goal squares, square]
    way_on: Array = field("i8", 64)  # [square]: the cheapest square beside it


DEFAULTS = defaults_of(OkavangoWeights)
SIGNED = set(DEFAULTS)  # tuning may take these below 0
ALL_TAKEN = 0b111  # as a set of the three goal squares
AWAY = (1 << board.FIRST_GOAL) - 1  # the squares that are no goal


def _way_costs(weights: Mapping[str, float], taken: int) -> Array:
    """[square]: the cheapest way to a goal square that is not in the set `taken`, by Dijkstra's algorithm."""
    steps = [[1.0, weights["boarding"]], [weights["landing"], weights["running"]]]  # [from a log, onto a log]
    costs = np.full(64, np.inf)
    free = ALL_TAKEN if taken == ALL_TAKEN else ALL_TAKEN & ~taken
    waiting = [(0.0, board.FIRST_GOAL + goal) for goal in members(free)]
    while waiting:
        cost, square = heapq.heappop(waiting)
        if cost < costs[square]:
            costs[square] = cost
            for before in members(board.neighbours(square) & AWAY):
                step = steps[before < board.RIVER_SQUARES][square < board.RIVER_SQUARES]
                heapq.heappush(waiting, (cost + max(step, 0.01), before))
    costs[board.OFF_BOARD] = costs[board.FIRST_START]
    return costs


def _square_costs(weights: Mapping[str, float], taken: int) -> Array:
    ways = _way_costs(weights, taken)
    costs = ways + weights["arriving"]
    for river, name in enumerate(board.RIVER_NAMES):
        course = [members(square)[0] for square in np.diff(board.RUNS[river])] + [board.OFF_BOARD]
        for place, (square, following) in enumerate(pairwise(course)):
            share = 0.5 if square % 8 == 2 else 1  # a crossing lies on two rivers
            extra = weights[name] + weights[f"{name}_slope"] * (place / 4 - 1)
            costs[square] += share * (extra + weights["drift"] * (ways[following] - ways[square]))
    for square, (column, row) in enumerate(board.POINTS[board.RIVER_SQUARES :], board.RIVER_SQUARES):
        costs[square] += weights.get(ISLANDS[row // 3][column // 3], 0)
    costs[board.FIRST_GOAL : board.OFF_BOARD] = 0
    return costs + weights["laggard"] * costs**2


def derived(weights: Mapping[str, float]) -> dict[str, Array]:
    costs = np.array([_square_costs(weights, taken) for taken in range(8)])
    way_on = np.full(64, board.OFF_BOARD)
    for square in members(AWAY):
        way_on[square] = min(members(board.neighbours(square)), key=lambda beside: costs[0, beside])
    return {"cost": costs, "way_on": way_on}
