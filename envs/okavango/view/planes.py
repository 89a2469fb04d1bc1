"""Okavango's observation as 9 by 9 planes, turned like the vector. Each cell is one of the vector's numbers."""

from typing import Any

import numpy as np

from zoogym.envs.okavango import board
from zoogym.envs.okavango.observation import Observation
from zoogym.envs.okavango.rivers import first_square
from zoogym.runtime.arrays import Array
from zoogym.runtime.rows import dtype_of

_FIELDS: Any = dtype_of(Observation).fields
_START = {name: field[1] // 4 for name, field in _FIELDS.items()}
# Two of the vector's numbers never change.
ZERO, ONE = _START["threatened"] + board.OFF_BOARD, _START["in_play"]
SPREAD = ("in_play", "turn", "phase", "moved", "options", "drawn", "pile", "rounds_left", "discards", "pile_size")
LOGS, RIVER = ("log_down", "log_right", "log_up", "log_left"), range(board.RIVER_SQUARES)


def _plane(inputs: dict[board.Point, int]) -> Array:
    plane = np.full((board.SIZE, board.SIZE), ZERO)
    for (column, row), number in inputs.items():
        plane[row, column] = number
    return plane


def _by_square(name: str, squares: range) -> Array:
    return _plane({board.POINTS[square]: _START[name] + square for square in squares})


def _logs(direction: int) -> Array:
    """The vector names a log's sides by its river's flow."""
    sides = [[board.compass(river, side) for side in range(4)].index(direction) for river in range(board.CORNERS)]
    return _plane({board.POINTS[square]: _START[LOGS[sides[square // 8]]] + square for square in RIVER})


def _pawns(further: int) -> Array:
    first = _START["pawns"] + 64 * further
    turned = [board.turned_point(point, further) for point in board.POINTS]
    seen = [board.SQUARE_AT[point] if square < board.FIRST_START else square for square, point in enumerate(turned)]
    return _plane({point: first + square for point, square in zip(turned, seen, strict=True)})


def _marked(squares: range) -> Array:
    return _plane({board.POINTS[square]: ONE for square in squares})


_PLANES = {f"log {way}": _logs(direction) for direction, way in enumerate("NESW")}
_PLANES |= {"tile": _by_square("tiles", RIVER), "crocodile": _by_square("crocodiles", RIVER)}
_PLANES |= {"threatened": _by_square("threatened", range(board.OFF_BOARD))}
_PLANES |= {f"pawns {further}": _pawns(further) for further in range(board.CORNERS)}
_PLANES |= {"river": _marked(RIVER), "start": _marked(range(board.FIRST_START, board.FIRST_GOAL))}
_PLANES |= {"goal": _marked(range(board.FIRST_GOAL, board.OFF_BOARD))}
_PLANES |= {
    f"{name} {index}" if _FIELDS[name][0].shape else name: np.full((board.SIZE, board.SIZE), _START[name] + index)
    for name in SPREAD
    for index in range(_FIELDS[name][0].itemsize // 4)
}
CHANNELS, INPUTS = tuple(_PLANES), np.stack(list(_PLANES.values()))  # [channel, row, column]: a place in the vector

_NOWHERE, _MOUTHS = (-1, -1), [board.POINTS[first_square(river)] for river in range(board.CORNERS)]
_TARGETS = [*board.POINTS, _NOWHERE] * board.MAX_PAWNS + [mouth for mouth in _MOUTHS for _ in range(16)]
SQUARES = np.array([*_TARGETS, *_MOUTHS, _NOWHERE])[:, ::-1]  # [action]: a row and a column
