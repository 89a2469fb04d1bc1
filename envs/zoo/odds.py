"""The odds of the dice: of landing on certain squares, and of getting a certain way.

A set of *squares ahead* has bit 0 for the next square, bit 1 for the one after it, and so on.
"""

import numpy as np

from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.components import ROLL_ODDS
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.bits import unsigned
from zoogym.runtime.simd.vectors import places_of

FARTHEST = 63  # squares; more count as this many


def _landing_table() -> Array:
    """[group of six among the next 18 squares, a set of those six, vehicle]: the chance of landing in the set."""
    is_member = (np.arange(64)[:, None] >> np.arange(6)) & 1  # [set, square]
    odds = ROLL_ODDS[:, 1:].reshape(3, 3, 6)  # [vehicle, group, square]
    return np.ascontiguousarray(np.einsum("sb,vgb->gsv", is_member, odds), np.float32)


def _at_least(odds: Array, rolls: int) -> Array:
    """[squares]: the chance that so many rolls add up to that or more."""
    exactly = np.polynomial.polynomial.polypow(odds, rolls)
    fewer = np.cumsum([0, *exactly, *np.zeros(FARTHEST + 1)])
    return 1 - fewer[: FARTHEST + 1]


LANDING = _landing_table()
GETS_THERE = np.array([[_at_least(odds, rolls) for odds in ROLL_ODDS] for rolls in (1, 2, 3)]).round(6)


@helper
def squares_ahead(board: Board, place: int, species: int) -> int:
    """Those of the species, up to 64 squares on from a place in `board.squares`."""
    return places_of(board.squares, place + 1, species)


@helper
def landing_odds(squares: int, vehicle: int) -> float:
    """That the next roll lands on one of these squares ahead."""
    near = LANDING[0, squares & 63, vehicle]
    middle = LANDING[1, (squares >> 6) & 63, vehicle]
    far = LANDING[2, (squares >> 12) & 63, vehicle]
    return near + middle + far


@helper
def odds_of_getting(squares: int, vehicle: int, rolls: int) -> float:
    """That one, two or three rolls go at least so many squares."""
    return GETS_THERE[unsigned(rolls - 1), vehicle, min(squares, FARTHEST)]
