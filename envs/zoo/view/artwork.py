"""The parts of ZOO's picture that never change: the board, and the look of pawns and vehicles."""

import functools
import json
from collections.abc import Mapping
from typing import Any

from zoogym.envs.render.animals import ANIMALS
from zoogym.envs.render.lettering import CENTRE, fitted, label
from zoogym.envs.render.marks import (
    HEIGHT,
    INK,
    PALETTE,
    PAPER,
    WHITE,
    WIDTH,
    Layer,
    Mark,
    Point,
    Shape,
    around,
    box,
    disc,
    oval,
    pair,
    polygon,
    stamp,
    stroke,
    symmetric,
)
from zoogym.envs.zoo.board import shared_default_board
from zoogym.envs.zoo.components import CIRCUITS
from zoogym.envs.zoo.view.geometry import PRAHA, PRAHA_RADIUS, Geometry
from zoogym.envs.zoo.view.narration import circuit_title

TRACK, CITY_COLOUR, PAWN_RADIUS = "#a59a80", "#33415c", 17
# A fill and a colour for the name, by circuit.
CONTINENTS = dict(
    zip(
        CIRCUITS,
        [
            ("#fbe9c0", "#9a7214"),
            ("#f8d9cb", "#a85a3a"),
            ("#e9ecb9", "#747a1f"),
            ("#cfe8cf", "#3d7d4a"),
            ("#d5e4f3", "#47709b"),
        ],
        strict=True,
    )
)
# By seat: a colour, and an outline that tells pawns apart without it.

OUTLINES = (
    [around((0, 0), 46, turn) for turn in range(0, 360, 10)],
    [(-39, -39), (39, -39), (39, 39), (-39, 39)],
    [(0, -54), (54, 0), (0, 54), (-54, 0)],
    [around((0, 0), 52, turn) for turn in range(0, 360, 72)],
    [around((0, 0), 50, turn) for turn in range(30, 390, 60)],
    [(-42, -38), (42, -38), (42, 14), (0, 54), (-42, 14)],
)
SKYLINE = (
    polygon("-32,26 -32,-6 -16,-6 -16,-24 -7,-24 -7,-34 2,-34 2,-24 8,-24 8,4 14,4 14,-14 32,-14 32,26", WHITE),
    *(stroke([(x, y), (x + 7, y)], CITY_COLOUR, 5) for x, y in ((-8, -12), (-8, 2), (-26, 6), (20, -3), (20, 10))),
)
SPIRES = (polygon(symmetric("0,-22 8,-8 13,-8 13,-18 20,-42 27,-18 27,4 0,4"), WHITE),)
VEHICLE_SIGNS: tuple[tuple[Shape, ...], ...] = (
    (oval(-20, 4, 14, 24, INK), oval(-18, 40, 10, 9, INK), oval(20, -24, 14, 24, INK), oval(18, 12, 10, 9, INK)),
    (
        polygon("-48,20 -48,-2 -32,-6 -20,-28 18,-28 32,-6 48,0 48,20", INK),
        polygon("-22,-6 -14,-20 13,-20 22,-6", WHITE),
        *pair(oval(26, 22, 12, 12, INK, WHITE, 4)),
    ),
    (polygon(symmetric("0,-50 7,-40 7,-14 50,10 50,20 7,10 6,32 20,42 20,50 0,45"), INK),),
)


def pawn(at: Point, seat: int, radius: float = PAWN_RADIUS, text: str = "") -> Layer:
    """It shows its seat's number, unless it is given another text."""
    shape = stamp([polygon(OUTLINES[seat], PALETTE[seat], WHITE, 6)], at, 2 * radius)
    return *shape, label(text or seat, *at, round(radius * (0.95 if len(text) > 1 else 1.2)), WHITE, True, CENTRE)


class BoardArt:
    """A board's geometry, with its labels placed, and the layers that lie under and over a route."""

    def __init__(self, board: Mapping[str, Any]) -> None:
        self.geometry = Geometry(board)
        self.contents = board["squares"]
        self.ground: Layer = (box(0, 0, WIDTH, HEIGHT, PAPER, bend=0), *self._tracks())
        self.labels = tuple(self._labels())
        self.squares = tuple(mark for point, name in self.geometry.squares.items() for mark in self.square(point, name))
        self.praha: Layer = (
            disc(*PRAHA, PRAHA_RADIUS, "#a3262a", WHITE, 3),
            *stamp(SPIRES, PRAHA, 72),
            label("Praha", PRAHA[0], PRAHA[1] + 14, 15, WHITE, True, CENTRE),
        )

    def square(self, point: Point, name: str, size: float = 1) -> Layer:
        radius = size * self.geometry.radius
        content = self.contents[name]
        rim = disc(*point, radius, WHITE, TRACK, min(1.5, radius / 8))
        if content in ANIMALS:
            return rim, *stamp(ANIMALS[content], point, 1.86 * radius)
        return rim, disc(*point, 0.9 * radius, CITY_COLOUR), *stamp(SKYLINE, point, 1.8 * radius)

    def _tracks(self) -> list[Mark]:
        paths = self.geometry.paths
        width = max(self.geometry.radius / 2, 2)
        marks: list[Mark] = [polygon([PRAHA, *paths[name]], fill) for name, (fill, _) in CONTINENTS.items()]
        marks += [stroke(link, TRACK, width / 3) for link in self.geometry.links]
        return marks + [stroke([PRAHA, *paths[name], PRAHA], TRACK, width) for name in CIRCUITS]

    def _labels(self) -> list[Mark]:
        geometry = self.geometry
        marks: list[Mark] = []
        for name, (_, colour) in CONTINENTS.items():
            words = circuit_title(name).split()
            x, y = geometry.middles[name]
            width = max(fitted(word, 25, True, 200)[1] for word in words)
            geometry.claim_label((x, y), 0, width, 28 * len(words))
            top = y - 14 * (len(words) - 1)
            marks += [label(word, x, top + 28 * line, 25, colour, True, CENTRE) for line, word in enumerate(words)]
        for point, name in geometry.squares.items():
            if self.contents[name] not in ANIMALS:
                text, width = fitted(self.contents[name].removeprefix("city "), 16, False, 130)
                if spot := geometry.claim_label(point, geometry.radius + 4, width, 16):
                    marks.append(label(text, *spot, 16, CITY_COLOUR, anchor=CENTRE))
        return marks


@functools.lru_cache(maxsize=8)
def _art(content: str) -> BoardArt:
    return BoardArt(json.loads(content) or shared_default_board())


def board_art(options: Mapping[str, Any]) -> BoardArt:
    return _art(json.dumps(options["board"]))
