"""One game of Okavango as a row, and its action numbers."""

from zoogym.envs.core.header import Header
from zoogym.envs.okavango.board import CORNERS, KINDS, MAX_PAWNS
from zoogym.runtime.arrays import Array
from zoogym.runtime.rows import Row, field

PLACE, INSERT, MOVE, DRAW = range(4)

# Actions are in the frame of the seat that decides.
#   64 * pawn + square      move or place a pawn; pawns are numbered by `lineup`
#   INSERT_TILE + 16 * river + face, INSERT_CROCODILE + river
INSERT_TILE = 64 * MAX_PAWNS
INSERT_CROCODILE = INSERT_TILE + 16 * CORNERS
END = INSERT_CROCODILE + CORNERS
ACTIONS = END + 1


class State(Header):
    drawn: int = field("u1")  # the set of tile kinds in hand
    # Sets of river squares, in the frame of corner A.
    logs: Array = field("i8", 4)  # [side]: where a log reaches that side
    tiles: int = field("i8")
    crocodiles: int = field("i8")
    # Sets of squares in their owner's frame.
    pawns: Array = field("i8", CORNERS)  # [corner]
    moved: int = field("i8")  # where the pawns stand that have moved in this turn
    roads: Array = field("i8", 6)  # the `Roads` of the seat that is moving
    pile: Array = field("u1", KINDS)  # [kind]: how many
    pile_size: int = field("i1")
    discards: Array = field("u1", KINDS)
    hand: Array = field("u1", 2)
    hand_size: int = field("i1")
    corner: Array = field("u1", CORNERS)  # [seat]
    # From the options.
    corners_in_play: int = field("u1")
    pawns_each: int = field("i1")
    pawns_to_win: int = field("i1")
    crocodile_tiles: int = field("i1")
    draws: int = field("i1")
    safe_homes: int = field("i1")


class Board(Row):
    """Okavango has one board, and its tables are constants."""

    unused: int = field("u1")
