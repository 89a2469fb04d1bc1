"""ZOO as a picture."""

import functools
import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from zoogym.envs.records.events import Event
from zoogym.envs.render.marks import PALETTE, Layer, Mark, Picture, Point, Shape, around, disc, heading, stroke
from zoogym.envs.zoo.components import HOME, prices_of
from zoogym.envs.zoo.state import State
from zoogym.envs.zoo.view.artwork import PAWN_RADIUS, BoardArt, board_art, pawn
from zoogym.envs.zoo.view.geometry import PRAHA, PRAHA_RADIUS
from zoogym.envs.zoo.view.panels import empty_table, panels


@functools.lru_cache(maxsize=16)
def _backdrop(art: BoardArt, players: int, prices: tuple[int, ...]) -> Layer:
    return *art.ground, *art.labels, *art.squares, *art.praha, *empty_table(players, prices)


def _radius(art: BoardArt, square: Point) -> float:
    return PRAHA_RADIUS if square == PRAHA else art.geometry.radius


def _link(art: BoardArt, start: Point, end: Point, colour: str) -> Shape:
    """The bit of track that shows between two squares."""
    way = heading(start, end)
    ends = around(start, _radius(art, start) + 1, way), around(end, _radius(art, end) + 1, way + 180)
    return stroke(ends, colour, art.geometry.radius / 4)


@functools.lru_cache(maxsize=4096)
def way_ahead(art: BoardArt, seat: int, route: int, position: int) -> Layer:
    """The rest of the trip, as a ring round each of its squares."""
    points = art.geometry.route_points(route)[position:]
    colour = PALETTE[seat]
    rings = [
        disc(*point, _radius(art, point), "", colour, art.geometry.radius / 7) for point in dict.fromkeys(points[1:])
    ]
    return *rings, *(
        _link(art, start, end, colour) for start, end in pairwise(points) if art.geometry.joins(start, end)
    )


@functools.lru_cache(maxsize=4096)
def _pinned_pawn(art: BoardArt, seat: int, square: Point, spot: Point) -> tuple[Layer, Layer]:
    """The line that pins it to its square, and the pawn."""
    touch = around(square, _radius(art, square), heading(square, spot))
    return (stroke([touch, spot], PALETTE[seat], 4), disc(*touch, 4.5, PALETTE[seat])), pawn(spot, seat)


def pawn_places(art: BoardArt, state: State) -> Iterator[tuple[Point, Point]]:
    """[seat]: its square and its pawn's middle. Pawns stand beside their squares, so that they hide nothing."""
    taken: list[Point] = []
    for zoo in state.zoos[: state.players]:
        square = PRAHA if zoo.route == HOME else art.geometry.route_points(zoo.route)[zoo.position]
        free = (
            spot
            for spot in art.geometry.pawn_spots(square, PAWN_RADIUS)
            if all(math.dist(spot, other) > 2.1 * PAWN_RADIUS for other in taken)
        )
        taken.append(next(free, square))
        yield square, taken[-1]


def draw(state: State, options: Mapping[str, Any], recent: Sequence[Event], names: Sequence[str]) -> Picture:
    art = board_art(options)
    turn = int(state.turn)
    picture = [_backdrop(art, options["players"], prices_of(options))]
    mover = state.zoos[turn]
    if mover.route != HOME:
        picture.append(way_ahead(art, turn, int(mover.route), int(mover.position)))
    pins, pawns = zip(
        *(_pinned_pawn(art, seat, *place) for seat, place in enumerate(pawn_places(art, state))), strict=True
    )
    return [*picture, *pins, *pawns, *panels(art, state, names)]


def seat_colours(options: Mapping[str, Any]) -> list[str]:
    return list(PALETTE[: options["players"]])


def square_names(options: Mapping[str, Any]) -> list[str]:
    return ["Praha", *board_art(options).geometry.squares.values()]


def draw_heat(options: Mapping[str, Any], heat: Mapping[str, tuple[str, str, str]]) -> Picture:
    """`heat` has a fill, a text and the text's colour for some squares. Animals leave no room for the texts."""
    art = board_art(options)
    marks: list[Mark] = []
    if "Praha" in heat:
        marks.append(disc(*PRAHA, PRAHA_RADIUS + 6, heat["Praha"][0]))
    for point, name in art.geometry.squares.items():
        if name in heat:
            marks += [disc(*point, art.geometry.radius * 1.04, heat[name][0]), *art.square(point, name, 0.66)]
        else:
            marks += art.square(point, name)
    return [(*art.ground, *art.labels), (*marks, *art.praha)]
