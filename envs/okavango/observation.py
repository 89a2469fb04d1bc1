"""What a seat sees, turned to its own corner, and the potential for shaped rewards."""

import numpy as np

from zoogym.envs.okavango import board
from zoogym.envs.okavango.paths import distance_to_win, lineup, threatened
from zoogym.envs.okavango.state import Board, State
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import count, either, has, unsigned
from zoogym.runtime.rows import Number, Row, field, in_bytes
from zoogym.runtime.simd.fields import amounts_writer, counts_writer, row_writer, sixteen_from, write_zeros
from zoogym.runtime.simd.flags import sets_writer, write_bits

PER_TILE, FARTHEST_IN_ALL = 1 / max(board.TILE_COUNTS), board.MAX_PAWNS * board.FARTHEST
POTENTIAL_PER_SQUARE, RIVAL_WEIGHT = 0.04, 0.5


class Plane(Row):
    squares: Array = field("f4", 64)


class Pawn(Row):
    features: Array = field("f4", 8)


class Observation(Row):
    """docs/okavango.md describes each field."""

    log_down: Array = field("f4", board.RIVER_SQUARES)
    log_right: Array = field("f4", board.RIVER_SQUARES)
    log_up: Array = field("f4", board.RIVER_SQUARES)
    log_left: Array = field("f4", board.RIVER_SQUARES)
    tiles: Array = field("f4", board.RIVER_SQUARES)
    crocodiles: Array = field("f4", board.RIVER_SQUARES)
    threatened: Array = field("f4", 64)
    pawns: list[Plane] = field(Plane, board.CORNERS)
    lineup: list[Pawn] = field(Pawn, board.MAX_PAWNS)
    distance: Array = field("f4", board.CORNERS)
    arrived: Array = field("f4", board.CORNERS)
    in_play: Array = field("f4", board.CORNERS)
    turn: Array = field("f4", board.CORNERS)
    phase: Array = field("f4", 4)
    moved: Array = field("f4", 4)
    options: Array = field("f4", 8)
    drawn: Array = field("f4", 8)
    pile: Array = field("f4", board.KINDS)
    rounds_left: Array = field("f4", 1)
    discards: Array = field("f4", board.KINDS)
    pile_size: Array = field("f4", 1)


ByteObservation = in_bytes(Observation)


def _pawn_features(square: int) -> list[float]:
    if square == board.OFF_BOARD:
        return [board.DISTANCE[0, square] / board.FARTHEST, 0, 0, 0, 0, 0, 0, 1]
    column, row = np.array(board.POINTS[square]) / (board.SIZE - 1)
    afloat = square < board.RIVER_SQUARES
    downstream = board.turned_point(board.POINTS[square], -(square // 8))[0] / (board.SIZE - 1) if afloat else 0
    on_start, on_goal = board.FIRST_START <= square < board.FIRST_GOAL, square >= board.FIRST_GOAL
    return [board.DISTANCE[0, square] / board.FARTHEST, column, row, afloat, downstream, on_start, on_goal, 0]


write_pawn = row_writer(np.array([_pawn_features(square) for square in range(board.OFF_BOARD + 1)]))
write_arrived, write_distance = (
    row_writer(np.linspace(0, 1, top + 1, dtype=np.float32)) for top in (board.MAX_PAWNS, FARTHEST_IN_ALL)
)
# A larger box is capped.
write_pile_size = row_writer(np.pad(np.linspace(0, 1, sum(board.TILE_COUNTS) + 1, dtype=np.float32), (0, 64), "edge"))
write_rounds_left, write_tiles = amounts_writer(20), counts_writer([PER_TILE])
write_flags = sets_writer("in_play", "turn", "phase", "moved", "options", "drawn")


@kernel
def observe(state: State, unused: Board, seat: int, out: Observation) -> None:
    write_view(state, seat, out)


@kernel
def observe_in_bytes(state: State, unused: Board, seat: int, out: ByteObservation) -> None:  # type: ignore[valid-type]
    write_view(state, seat, out)


@helper
def write_view(state: State, seat: int, out: Observation) -> None:
    corner = state.corner[unsigned(seat)]
    write_bits(out.log_down, board.in_frame(state.logs[board.DOWN], corner))
    write_bits(out.log_right, board.in_frame(state.logs[board.RIGHT], corner))
    write_bits(out.log_up, board.in_frame(state.logs[board.UP], corner))
    write_bits(out.log_left, board.in_frame(state.logs[board.LEFT], corner))
    write_bits(out.tiles, board.in_frame(state.tiles, corner))
    write_bits(out.crocodiles, board.in_frame(state.crocodiles, corner))
    write_bits(out.threatened, threatened(state, corner))
    for further in range(board.CORNERS):
        observe_corner(state, corner, further, out)
    squares = lineup(state.pawns[corner])
    moved, have_moved = either(seat == state.turn, state.moved, 0), 0
    for pawn in range(board.MAX_PAWNS):
        write_pawn(out.lineup[pawn].features, 0, squares[pawn])
        have_moved |= has(moved, squares[pawn]) << pawn
    have_moved |= (state.moved != 0) << board.MAX_PAWNS
    in_play = state.corners_in_play * 0x11 >> corner & 0b1111
    turn = 1 << board.clockwise(state.corner[state.turn], -corner)
    phase = either(state.seat >= 0, 1 << state.phase | (state.seat == seat) << 3, 0)
    variant = 1 << (state.pawns_each + state.pawns_to_win - 4)
    options = variant | (8 << state.crocodile_tiles) | ((state.draws - 1) << 6) | (state.safe_homes << 7)
    drawn = state.drawn | (count(state.drawn) == 2) << board.KINDS
    write_flags(out, (in_play, turn, phase, have_moved, options, drawn))
    write_tiles(sixteen_from(out.pile), sixteen_from(state.pile), 0)  # the discards lie 8 further on in both
    rounds_left = state.max_rounds - state.round_number
    write_rounds_left(out.rounds_left, (rounds_left,))
    write_pile_size(out.pile_size, 0, state.pile_size)


@helper
def observe_corner(state: State, corner: int, further: int, out: Observation) -> None:
    """Start and goal squares are private, and keep their numbers."""
    pawns = state.pawns[board.clockwise(corner, further)]
    if not pawns:
        write_zeros(out.pawns[further])
        write_distance(out.distance, further, FARTHEST_IN_ALL)
        write_arrived(out.arrived, further, 0)
        return
    write_bits(out.pawns[further].squares, board.seen_from(pawns, -further) | pawns & (board.STARTS | board.GOALS))
    write_distance(out.distance, further, distance_to_win(pawns, state.pawns_to_win))
    write_arrived(out.arrived, further, count(pawns & board.GOALS))


@kernel
def potential(state: State, unused: Board, seat: int, out: Number) -> None:
    rivals = 0
    for other in range(state.players):
        rivals += distance_to_win(state.pawns[state.corner[other]], state.pawns_to_win)
    own = distance_to_win(state.pawns[state.corner[seat]], state.pawns_to_win)
    start = distance_to_win(0, state.pawns_to_win)
    rivals_progress = start - (rivals - own) / (state.players - 1)
    out.value = POTENTIAL_PER_SQUARE * (start - own - RIVAL_WEIGHT * rivals_progress)
