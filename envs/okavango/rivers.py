"""How the rivers flow, and what a push does. Sets of squares are numbered as in `board`."""

from typing import NamedTuple

from zoogym.envs.okavango import board
from zoogym.envs.okavango.state import State
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.bits import has, lowest

# The three ways in which a river square leads to the next, as the squares that lead so.
ALONG = 0x5F5F5F5F  # to the next number
INTO_CROSSING = 0x20202020  # to the crossing that the next river numbers
OUT_OF_CROSSING = 0x04040404  # from that crossing, back to the river's own numbers
INTO_SHIFT, OUT_SHIFT = 5, -4  # what those two add to a square's number


class Run(NamedTuple):
    """The tiles that lie unbroken from a river's first square. A push moves these and no others."""

    length: int
    own: int  # those on squares that the river numbers
    crossing: int  # the one on the next river's crossing, if the run gets that far


@helper
def downstream(along: int, into_crossing: int, out_of_crossing: int) -> int:
    """Where squares lead, given those that lead in each of the three ways."""
    return (along << 1) | board.rotated(into_crossing, -INTO_SHIFT) | board.rotated(out_of_crossing, -OUT_SHIFT)


@helper
def leading_to(along: int, into_crossing: int, out_of_crossing: int) -> tuple[int, int, int]:
    """For each of the three ways: the squares that would lead to these, if they led that way."""
    return along >> 1, board.rotated(into_crossing, INTO_SHIFT), board.rotated(out_of_crossing, OUT_SHIFT)


@helper
def first_square(river: int) -> int:
    return 8 * river


@helper
def last_square(river: int) -> int:
    return 8 * river + 7


@helper
def run_in(tiles: int, river: int) -> Run:
    ring = board.in_frame(tiles, river)
    in_order = (ring & 0b111111) | (has(ring, 5 + INTO_SHIFT) << 6) | ((ring & 0b11000000) << 1)
    length = lowest(~in_order)
    own = board.RUNS[river, length] & (0b11111111 << first_square(river))
    return Run(length, own, board.RUNS[river, length] ^ own)


@helper
def floated(run: Run, squares: int, entering: int, leaving: int) -> int:
    """A set after a push. A log's sides change their names on the crossing, so what goes into it and comes out of
    it is read from `entering` and `leaving`."""
    staying = squares & ~(run.own | run.crossing)
    return staying | downstream(squares & run.own & ALONG, entering & run.own & INTO_CROSSING, leaving & run.crossing)


@helper
def carried(run: Run, squares: int) -> int:
    """Pawns or crocodiles after a push. One on the river's last square is gone."""
    return floated(run, squares, squares, squares)


@helper
def carried_to(run: Run, squares: int) -> int:
    """The squares whose pawns are on `squares` after a push."""
    along, into_crossing, out_of_crossing = leading_to(squares, squares & board.RIVERS, squares & board.RIVERS)
    moving = (((along & ALONG) | (into_crossing & INTO_CROSSING)) & run.own) | (out_of_crossing & run.crossing)
    return (squares & ~(run.own | run.crossing)) | moving


@helper
def face_at(state: State, square: int) -> int:
    face = has(state.crocodiles, square) * board.CROCODILE_FACE
    for side in range(4):
        face |= has(state.logs[side], square) << side
    return face


@helper
def turn_first_tile(state: State, river: int, face: int) -> None:
    """Gives the log on a river's first square another face."""
    first = first_square(river)
    for side in range(4):
        state.logs[side] = (state.logs[side] & ~(1 << first)) | (has(face, side) << first)


@helper
def push_river(state: State, river: int, face: int) -> None:
    """The new tile takes the first square, and the run moves one square on with the pawns that stand on it."""
    run, first = run_in(state.tiles, river), first_square(river)
    if run.length == board.RIVER_LENGTH:
        state.discards[board.TILE_OF_FACE[face_at(state, last_square(river))]] += 1
    logs = (state.logs[0], state.logs[1], state.logs[2], state.logs[3])
    for side in range(4):
        state.logs[side] = floated(run, logs[side], logs[board.clockwise(side, 1)], logs[board.clockwise(side, -1)])
    turn_first_tile(state, river, face)
    state.tiles |= board.RUNS[river, min(run.length + 1, board.RIVER_LENGTH)]
    state.crocodiles = carried(run, state.crocodiles) | ((face == board.CROCODILE_FACE) << first)
    for seat in range(state.players):
        corner = state.corner[seat]
        seen = Run(run.length, board.in_frame(run.own, corner), board.in_frame(run.crossing, corner))
        state.pawns[corner] = carried(seen, state.pawns[corner])
