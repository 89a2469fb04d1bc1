"""The board's geometry and the tiles.

        a b c d e f g h i
     1  A A ~ c c c v B B      A B C D   start squares
     2  A . ~ . . . ~ . B      a b c d   their goal squares
     3  > ~ ~ ~ ~ ~ ~ ~ ~      .         other island squares
     4  b . ~ . . . ~ . d      ~         river
     5  b . ~ . . . ~ . d      > v < ^   river, where tiles enter
     6  b . ~ . . . ~ . d
     7  ~ ~ ~ ~ ~ ~ ~ ~ <
     8  D . ~ . . . ~ . C
     9  D D ^ a a a ~ C C

A pawn can only ever stand on 63 squares, so a set of squares is one integer. Squares are numbered in a
*frame*: the board turned so that one corner lies at a1.

     0-31   river, 8 for each of north, east, south and west, with the flow. Of a river's two crossings
            it numbers the first; the second belongs to the river that it meets there.
    32-55   shared island squares, 6 for each quarter of the board
    56      the centre
    57-59   the corner's own start squares
    60-62   its goal squares

A log's sides are named by the flow of the river that numbers its square, so a quarter turn of the board
only rotates the bits of a set.
"""

from collections.abc import Iterable

import numpy as np

from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.bits import rotate_ring

Point = tuple[int, int]  # column and row, from 0

SIZE, CORNERS, MAX_PAWNS = 9, 4, 3
RIVER_NAMES = ("north", "east", "south", "west")
RIVER_LENGTH, RIVER_SQUARES = 9, 32
RIVERS, SHARED_ISLANDS, CENTRE_SQUARE = (1 << 32) - 1, (1 << 24) - 1, 1 << 56
FIRST_START, FIRST_GOAL, OFF_BOARD = 57, 60, 63
STARTS, GOALS = 7 << FIRST_START, 7 << FIRST_GOAL
ISLANDS = (1 << OFF_BOARD) - 1 & ~RIVERS
CORNERS_IN_PLAY = {2: (0, 2), 3: (0, 2, 3), 4: (0, 1, 2, 3)}

# A face is the set of sides that its log reaches; water reaches none.
DOWN, RIGHT, UP, LEFT = range(4)
CROSS, CROCODILE_FACE = 0b1111, 16
TILE_NAMES = ("straight", "bend", "cross", "tee", "dead_end", "water", "crocodile")
TILE_COUNTS = (9, 13, 7, 6, 1, 2, 2)
KINDS, CROCODILE = len(TILE_NAMES), TILE_NAMES.index("crocodile")


def _tile_of(face: int) -> int:
    if face in (CROCODILE_FACE, 0b0101, 0b1010):
        return TILE_NAMES.index("crocodile" if face == CROCODILE_FACE else "straight")
    return TILE_NAMES.index(("water", "dead_end", "bend", "tee", "cross")[face.bit_count()])


def turned_point(point: Point, quarters: int) -> Point:
    column, row = point
    for _ in range(quarters % CORNERS):
        column, row = SIZE - 1 - row, column
    return column, row


def point_name(point: Point) -> str:
    return f"{'abcdefghi'[point[0]]}{point[1] + 1}"


def _points(names: str, quarters: int = 1) -> list[Point]:
    points = [("abcdefghi".index(name[0]), int(name[1]) - 1) for name in names.split()]
    return [turned_point(point, quarter) for quarter in range(quarters) for point in points]


POINTS = (
    _points("a3 b3 c3 d3 e3 f3 h3 i3", CORNERS)
    + _points("b2 d2 e2 f2 d4 e4", CORNERS)
    + _points("e5  a1 b1 a2  d9 e9 f9")
)
SQUARE_AT = {point: square for square, point in enumerate(POINTS)}


def _squares(points: Iterable[Point]) -> int:
    return sum(1 << SQUARE_AT[point] for point in set(points) if point in SQUARE_AT)


def compass(river: int, side: int) -> int:
    """A side as an index into "NESW"."""
    return (side + river + 1) % 4


def _beside(point: Point, direction: int) -> Point:
    across, down = ((0, -1), (1, 0), (0, 1), (-1, 0))[direction]
    return point[0] + across, point[1] + down


def neighbours(square: int) -> int:
    return _squares(_beside(POINTS[square], direction) for direction in range(4))


def _bank(square: int, side: int) -> int:
    return _squares([_beside(POINTS[square], compass(square // 8, side))]) & ISLANDS


def _steps(square: int) -> int:
    if square >= FIRST_GOAL:
        return neighbours(square) & GOALS
    return neighbours(square) & ISLANDS if square >= RIVER_SQUARES else 0


def _logs_beside(square: int, side: int) -> int:
    return sum(1 << log for log in range(RIVER_SQUARES) if square < FIRST_GOAL and _bank(log, side) >> square & 1)


def _banks_by_byte(side: int) -> Array:
    banks = np.array([_bank(log, side) for log in range(RIVER_SQUARES)]).reshape(CORNERS, 1, 8)
    return np.bitwise_or.reduce(banks * (np.arange(256)[:, None] >> np.arange(8) & 1), axis=2)


def _reach(square: int) -> int:
    column, row = POINTS[square]
    return _squares((column + across, row + down) for across in (-1, 0, 1) for down in (-1, 0, 1) if across or down)


def _distances(taken_goals: int) -> list[int]:
    """Squares to walk to a free goal square, were every river a road. Off the board counts one more than a1."""
    goals = [POINTS[FIRST_GOAL + index] for index in range(3) if taken_goals == 7 or not taken_goals >> index & 1]
    steps = [min(abs(column - x) + abs(row - y) for x, y in goals) for column, row in POINTS[:FIRST_GOAL]]
    return [*steps, 0, 0, 0, steps[FIRST_START] + 1]


TILE_OF_FACE = np.array([_tile_of(face) for face in range(CROCODILE_FACE + 1)], np.uint8)
# [set of tile kinds]: the set of their faces.
FACES = np.array(
    [sum(1 << face for face, tile in enumerate(TILE_OF_FACE.tolist()) if kinds >> tile & 1) for kinds in range(128)]
)
# [square]: sets of squares. OFF_BOARD has an empty entry in each.
STEPS = np.array([*map(_steps, range(OFF_BOARD)), 0])
LOGS_WITH_LEFT_BANK = np.array([_logs_beside(square, LEFT) for square in range(OFF_BOARD + 1)])
LOGS_WITH_RIGHT_BANK = np.array([_logs_beside(square, RIGHT) for square in range(OFF_BOARD + 1)])
CROCODILE_REACH = np.array([*map(_reach, range(RIVER_SQUARES))] + [0] * 33)  # 64 is "no crocodile"
# [river, set of its 8 squares]: the island squares beside them.
LEFT_BANKS, RIGHT_BANKS = _banks_by_byte(LEFT), _banks_by_byte(RIGHT)
# [river, n]: its first n squares.
RUNS = np.array(
    [
        [_squares(turned_point((column, 2), river) for column in range(length)) for length in range(SIZE + 1)]
        for river in range(CORNERS)
    ]
)
# [set of taken goal squares, square]
DISTANCE = np.array([_distances(taken) for taken in range(8)], np.int8)
FARTHEST = int(DISTANCE.max())
# Squares rank by their distance. Of two as near, an island ranks before a log.
_RANKS = 2 * DISTANCE.astype(np.int64) + (np.arange(64) < RIVER_SQUARES)
_HAS_BIT = (_RANKS[:, None] >> np.arange(4, -1, -1)[:, None]) & 1
# [taken goal squares, bit from the highest]: the set of squares that have that bit in their rank.
RANK_BITS = np.packbits(_HAS_BIT, axis=2, bitorder="little").view(np.int64)[..., 0].copy()
# [square]: a sort key that puts the pawn nearest to the goal first, with the square in its low 6 bits.
LINEUP_KEY = DISTANCE[0].astype(np.int16) << 6 | np.arange(64, dtype=np.int16)


@helper
def clockwise(corner: int, quarters: int) -> int:
    """The corner, or the river, that lies so many quarter turns further on."""
    return (corner + quarters) & 3


@helper
def rotated(squares: int, places: int) -> int:
    """A set of river squares with every number lowered by `places`, round the ring."""
    return rotate_ring(squares, places)


@helper
def in_frame(squares: int, corner: int) -> int:
    """A set of river squares, from corner A's frame into `corner`'s."""
    return rotated(squares, 8 * corner)


@helper
def seen_from(squares: int, quarters: int) -> int:
    """The shared squares of a set, in the frame of the corner that lies `quarters` further clockwise."""
    quarters &= 3
    islands = (squares >> RIVER_SQUARES) & SHARED_ISLANDS
    islands = ((islands | islands << 24) >> (6 * quarters)) & SHARED_ISLANDS
    return in_frame(squares & RIVERS, quarters) | (islands << RIVER_SQUARES) | (squares & CENTRE_SQUARE)


@helper
def banks_of(table: Array, logs: int) -> int:
    return table[0, logs & 255] | table[1, logs >> 8 & 255] | table[2, logs >> 16 & 255] | table[3, logs >> 24 & 255]
