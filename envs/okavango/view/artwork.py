"""The parts of Okavango's picture that never change: the board, and the look of each tile and cub."""

import functools

from zoogym.envs.okavango.board import (
    CORNERS,
    FIRST_GOAL,
    FIRST_START,
    POINTS,
    RIVER_NAMES,
    RIVER_SQUARES,
    SIZE,
    Point,
    turned_point,
)
from zoogym.envs.render.animals import ANIMALS
from zoogym.envs.render.lettering import CENTRE, label
from zoogym.envs.render.marks import (
    HEIGHT,
    MUTED,
    PAPER,
    WHITE,
    WIDTH,
    Layer,
    Mark,
    Shape,
    arrowhead,
    box,
    curve,
    disc,
    oval,
    polygon,
    stamp,
    stroke,
)

CELL, LEFT, TOP = 84, 96, 108
RIVER, RIPPLE, TILE, SAND, GRASS = "#bfe3f2", "#8cc4dd", "#58a9d0", "#e9d9a6", "#b9d58a"
BARK, WOOD, GRAIN = "#4f3018", "#b07a42", "#8a5a2b"
# By corner.
CUBS = ("lion", "elephant", "zebra", "giraffe")
COLOURS = ("#c9500a", "#1764ab", "#7a3e9d", "#00795c")
TINTS = ("#fbd9b5", "#d3dff7", "#e9d5f2", "#fdf2a9")
# The islands, each as its first column or row and how many it spans.
SPANS = ((0, 2), (3, 3), (7, 2))
ENTRIES = ((-0.8, 2), (6, -0.8), (8.8, 6), (2, 8.8))  # [river]: just off the board
# The start and goal squares, each of which has a word on it.
HOMES = {turned_point(point, corner) for point in POINTS[FIRST_START:] for corner in range(CORNERS)}
LOG_ENDS = {"N": (0, -1), "E": (1, 0), "S": (0, 1), "W": (-1, 0)}


def centre(point: tuple[float, float]) -> tuple[float, float]:
    return LEFT + (point[0] + 0.5) * CELL, TOP + (point[1] + 0.5) * CELL


def cell(point: Point, fill: str, line: str = "", width: float = 0, inset: float = 3) -> Shape:
    side = CELL - 2 * inset
    return box(LEFT + point[0] * CELL + inset, TOP + point[1] * CELL + inset, side, side, fill, line, width)


@functools.cache
def tile(face: str) -> tuple[Shape, ...]:
    """By the face's name in a move."""
    water = polygon("-49,-49 49,-49 49,49 -49,49", TILE, WHITE, 2)
    if face == "crocodile":
        return water, oval(0, 0, 46, 46, "#9fd3ea"), *ANIMALS["crocodile"]
    if face == "water":
        return water, *(
            curve([(-30, y), (-15, y - 14), (0, y + 12), (15, y - 14), (30, y)], WHITE, 4) for y in (-22, 2, 26)
        )
    logs = []
    for colour, half in ((BARK, 17), (WOOD, 14)):
        logs.append(oval(0, 0, half, half, colour))
        for across, down in map(LOG_ENDS.__getitem__, face):
            corners = ((0, half), (50, half), (50, -half), (0, -half))
            logs.append(
                polygon([(far * across + side * down, far * down + side * across) for far, side in corners], colour)
            )
    grain = [
        stroke([(far * across + side * down, far * down + side * across) for far in ends], GRAIN, 2.5)
        for across, down in map(LOG_ENDS.__getitem__, face)
        for side, ends in ((-6, (14, 34)), (6, (24, 44)))
    ]
    return water, *logs, *grain, oval(0, 0, 6, 6, "", GRAIN, 2.5)


def cub_face(at: tuple[float, float], corner: int, size: float) -> Layer:
    return disc(*at, size / 2, WHITE, COLOURS[corner], 5), *stamp(ANIMALS[CUBS[corner]], at, 0.84 * size)


def cub(at: tuple[float, float], corner: int, seat: int, size: float = 66) -> Layer:
    """Its face and its seat's number tell it apart without colour."""
    x, y = at[0] + 0.38 * size, at[1] + 0.36 * size
    return (
        *cub_face(at, corner, size),
        disc(x, y, 12, COLOURS[corner], WHITE, 2),
        label(seat, x, y, 17, WHITE, True, CENTRE),
    )


def entry_arrow(river: int, colour: str, size: float) -> Layer:
    return arrowhead(centre(ENTRIES[river]), 90 * river + 90, size, colour)


def _rivers() -> list[Mark]:
    marks: list[Mark] = [box(LEFT - 4, TOP - 4, SIZE * CELL + 8, SIZE * CELL + 8, RIVER, RIPPLE, 2, 12)]
    for square in range(RIVER_SQUARES):
        river = square // 8
        at = centre(POINTS[square])
        if square % 8 != 2:  # a crossing flows both ways
            marks += stamp([stroke("-16,8 0,-8 16,8", RIPPLE, 7)], at, CELL, 90 * river + 90)
    for river, name in enumerate(RIVER_NAMES):
        x, y = centre(ENTRIES[river])
        beside = ((-14, -46), (60, -12), (14, 46), (-62, 17))[river]
        marks += [
            *entry_arrow(river, "#2f86b3", 30),
            label(name, x + beside[0], y + beside[1], 17, "#1f6c94", True, CENTRE),
        ]
    return marks


def _islands() -> list[Mark]:
    marks: list[Mark] = [
        box(LEFT + column * CELL, TOP + row * CELL, across * CELL, down * CELL, SAND, "#c9b377", 2, 12)
        for column, across in SPANS
        for row, down in SPANS
    ]
    return marks + [cell(point, GRASS, inset=5) for point in POINTS[RIVER_SQUARES:FIRST_START]]


def _homes(corner: int, is_playing: bool) -> list[Mark]:
    marks: list[Mark] = []
    colour, tint = (COLOURS[corner], TINTS[corner]) if is_playing else ("#a9a28c", "#ece5cf")
    for square in range(FIRST_START, len(POINTS)):
        point = turned_point(POINTS[square], corner)
        x, y = centre(point)
        is_goal = square >= FIRST_GOAL
        marks.append(cell(point, tint, colour if is_goal else "", 3, inset=5))
        marks += stamp(ANIMALS[CUBS[corner]], (x, y - 9), 44 if is_goal else 32, opacity=0.6 if is_playing else 0.25)
        marks.append(label("goal" if is_goal else "start", x, y + 23, 15, colour, is_goal, CENTRE))
    return marks


def coordinates() -> list[Mark]:
    """Along the two edges of each axis, except where a river enters."""
    marks: list[Mark] = []
    for index in range(SIZE):
        x, y = centre((index, index))
        letter = "abcdefghi"[index]
        if index != 6:
            marks.append(label(letter, x, TOP - 20, 19, MUTED, anchor=CENTRE))
        if index != 2:
            marks.append(label(letter, x, TOP + SIZE * CELL + 20, 19, MUTED, anchor=CENTRE))
            marks.append(label(index + 1, LEFT - 20, y, 19, MUTED, anchor=CENTRE))
        if index != 6:
            marks.append(label(index + 1, LEFT + SIZE * CELL + 20, y, 19, MUTED, anchor=CENTRE))
    return marks


@functools.cache
def board(corners_in_play: tuple[int, ...]) -> Layer:
    homes = [mark for corner in range(CORNERS) for mark in _homes(corner, corner in corners_in_play)]
    return (box(0, 0, WIDTH, HEIGHT, PAPER, bend=0), *_rivers(), *_islands(), *homes, *coordinates())
