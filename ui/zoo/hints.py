"""Moves, reasons and sequels marked on ZOO's map, each where it hides nothing."""

import functools
import math
import textwrap
from collections.abc import Sequence

import numpy as np
from scipy.ndimage import maximum_filter

from zoogym.envs.game import Game
from zoogym.envs.render.marks import ALARM, HEIGHT, WHITE, Layer, Mark, Point, disc
from zoogym.envs.zoo.moves import ROUTE_NAMES
from zoogym.envs.zoo.view.artwork import PAWN_RADIUS, board_art
from zoogym.envs.zoo.view.drawing import pawn_places, way_ahead
from zoogym.envs.zoo.view.geometry import LEFT, PRAHA, RIGHT, TOP, Geometry
from zoogym.envs.zoo.view.narration import circuit_title
from zoogym.envs.zoo.view.panels import SHORT_NAMES
from zoogym.runtime.arrays import Array
from zoogym.ui.badges import badge, badge_size
from zoogym.ui.controls import MarkedMove
from zoogym.ui.teaching.reasons import LabelledMove, Reason
from zoogym.ui.words import move_words

GRAIN, TEXT_SIZE, LINE_LENGTH = 4, 16, 20
GRID = np.stack(np.meshgrid(np.arange(0, RIGHT + 2 * GRAIN, GRAIN), np.arange(0, HEIGHT, GRAIN), indexing="ij"), axis=2)
WITHIN_CIRCUIT = 100  # from its middle


@functools.lru_cache(maxsize=8)
def _covered(geometry: Geometry) -> Array:
    return geometry.covers(GRID, GRAIN - 1)


@functools.lru_cache(maxsize=16)
def _distances(point: Point) -> Array:
    return np.linalg.norm(GRID - point, axis=2)


def _around(middle: Point, width: float, height: float) -> tuple[slice, ...]:
    """The grid's points in a box, and a grain beyond it."""
    return tuple(
        slice(max(math.ceil((at - side / 2) / GRAIN) - 1, 0), math.floor((at + side / 2) / GRAIN) + 2)
        for at, side in zip(middle, (width, height), strict=True)
    )


class _Room:
    """What is still free of the map, on a grid."""

    def __init__(self, game: Game) -> None:
        art = board_art(game.ruleset.options)
        self._taken = _covered(art.geometry).copy()
        self._is_outside = _distances(PRAHA) > art.geometry.rim
        for square, spot in pawn_places(art, game.state):
            self.take(spot, 2 * PAWN_RADIUS, 2 * PAWN_RADIUS)
            self.take(((square[0] + spot[0]) / 2, (square[1] + spot[1]) / 2), *np.abs(np.subtract(square, spot)))

    def take(self, middle: Point, width: float, height: float) -> None:
        self._taken[_around(middle, width, height)] = True

    def claim(self, text: str, middle: Point | None) -> Point | None:
        """A badge's place near a circuit's middle, or else beside the map, from its top left corner on."""
        size = badge_size(text, TEXT_SIZE)
        is_free = ~maximum_filter(self._taken, [2 * int(side / 2 / GRAIN) + 1 for side in size])
        distance = _distances(middle or (LEFT, TOP))
        is_free &= distance < WITHIN_CIRCUIT if middle else self._is_outside
        if not is_free.any():
            return None
        x, y = GRID.reshape(-1, 2)[np.where(is_free, distance, math.inf).argmin()].tolist()
        self.take((x, y), *size)
        return x, y


def _places(game: Game, geometry: Geometry, line: tuple[str, ...], text: str) -> list[tuple[str, Point | None]]:
    """What to write and where, in the order in which to try them."""
    verb, *route = line[0].split()
    if verb != "route":
        is_offer = verb in ("trade", "give", "take") and len(line) > 1
        words = "an offer" if is_offer else move_words(game, line[0])
        return [(textwrap.fill(f"{words}: {text}", LINE_LENGTH), None)]
    circuits = route[0].split("+")
    first, *second = (SHORT_NAMES.get(name) or circuit_title(name) for name in circuits)
    rest = "".join(f"+ {name}\n" for name in second) + f"{'↻' if route[1] == 'cw' else '↺'} {text}"
    beside = (f"{first} {rest}", None)
    return [(rest, geometry.middles[circuits[0]]), beside] if circuits[0] in geometry.middles else [beside]


def mark_moves(game: Game, moves: Sequence[MarkedMove]) -> Layer:
    """A route is marked in its first circuit if that has room, and any other move beside the map."""
    art = board_art(game.ruleset.options)
    marks: list[Mark] = []
    room = _Room(game)
    for line, text, colour in moves:
        for words, middle in _places(game, art.geometry, line, text):
            if place := room.claim(words, middle):
                marks += badge(words, place, colour, TEXT_SIZE)
                break
    return tuple(marks)


def mark_reason(game: Game, reason: Reason) -> Layer:
    geometry = board_art(game.ruleset.options).geometry
    points = [point for point, name in geometry.squares.items() if name in reason.squares]
    rings = (WHITE, geometry.radius / 2.5), (ALARM, geometry.radius / 4)
    return tuple(disc(*point, geometry.radius * 1.1, "", *ring) for ring in rings for point in points)


def mark_sequel(moves: Sequence[LabelledMove]) -> Layer:
    """The first move's route on the map, and each move in words beside it."""
    first = moves[0].tried
    room = _Room(first.start)
    marks: list[Mark] = []
    if (route := first.move.removeprefix("route ")) in ROUTE_NAMES:
        marks += way_ahead(board_art(first.start.ruleset.options), first.seat, ROUTE_NAMES.index(route), 0)
    for tried, label, colour in moves:
        words = textwrap.fill(f"{label}: {move_words(tried.start, tried.move)}", LINE_LENGTH)
        if place := room.claim(words, None):
            marks += badge(words, place, colour, TEXT_SIZE)
    return tuple(marks)
