"""Choosing among routes. Those that walk the same circuits hold the same animals, so only one of them is scored."""

import numpy as np

from zoogym.envs.zoo import moves
from zoogym.envs.zoo.components import ROUTE_COUNT, ROUTES
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.bits import derive, has
from zoogym.runtime.rows import Row, dtype_of, field

_WALKED = [set(trip) for trip, _ in ROUTES]
SCORED_AS = np.array([_WALKED.index(circuits) for circuits in _WALKED])  # [route]
SCORED = np.unique(SCORED_AS)
TIE_STEP, TIE_STEPS = 1e-9, 1024  # noise raises a score by up to so many such parts of it


class RouteScores(Row):
    of: Array = field("f8", ROUTE_COUNT)  # [route], above 0 for those in SCORED


ROUTE_SCORES = dtype_of(RouteScores)


@helper
def best_scored(scores: RouteScores, legal: Array, noise: int) -> int:
    """The action, of those that a habit has left in `legal`. The noise breaks ties."""
    top = 0.0
    for route in range(ROUTE_COUNT):
        top = max(top, scores.of[SCORED_AS[route]] * has(legal[0], moves.FIRST_ROUTE + route))
    best, best_score = 0, 0.0
    for route in range(ROUTE_COUNT):
        plain = scores.of[SCORED_AS[route]]
        could_win = plain * (1 + TIE_STEP * TIE_STEPS) > top
        if could_win and has(legal[0], moves.FIRST_ROUTE + route):
            steps = derive(noise, route) & (TIE_STEPS - 1)
            score = plain * (1 + TIE_STEP * steps)
            if score > best_score:
                best, best_score = route, score
    return moves.FIRST_ROUTE + best
