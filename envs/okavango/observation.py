"""What a seat sees, turned to its own corner, and the potential for shaped rewards."""

import numpy as np

from zoogym.envs.kernel.bits import count, has, unsigned
from zoogym.envs.kernel.compiler import helper, kernel
from zoogym.envs.kernel.rows import Array, Number, Row, field
from zoogym.envs.kernel.vectors import write_bits, write_scaled, write_sum, write_zeros
from zoogym.envs.okavango.board import (
    CORNERS,
    DISTANCE,
    DOWN,
    FARTHEST,
    FIRST_GOAL,
    FIRST_START,
    GOALS,
    KINDS,
    LEFT,
    MAX_PAWNS,
    OFF_BOARD,
    POINTS,
    RIGHT,
    RIVER_SQUARES,
    SIZE,
    SQUARE_AT,
    TILE_COUNTS,
    UP,
    rotated,
    turned_point,
)
from zoogym.envs.okavango.paths import distance_to_win, lineup, squares_of, threatened
from zoogym.envs.okavango.state import Board, State

PER_TILE = 1 / max(TILE_COUNTS)
POTENTIAL_PER_SQUARE, RIVAL_WEIGHT = 0.04, 0.5


class Plane(Row):
    squares: Array = field("f4", 64)


class Pawn(Row):
    features: Array = field("f4", 8)


class Observation(Row):
    """docs/okavango.md describes each field."""

    log_down: Array = field("f4", RIVER_SQUARES)
    log_right: Array = field("f4", RIVER_SQUARES)
    log_up: Array = field("f4", RIVER_SQUARES)
    log_left: Array = field("f4", RIVER_SQUARES)
    tiles: Array = field("f4", RIVER_SQUARES)
    crocodiles: Array = field("f4", RIVER_SQUARES)
    threatened: Array = field("f4", 64)
    pawns: list[Plane] = field(Plane, CORNERS)
    lineup: list[Pawn] = field(Pawn, MAX_PAWNS)
    distance: Array = field("f4", CORNERS)
    arrived: Array = field("f4", CORNERS)
    in_play: Array = field("f4", CORNERS)
    turn: Array = field("f4", CORNERS)
    phase: Array = field("f4", 4)
    moved: Array = field("f4", 4)
    options: Array = field("f4", 8)
    drawn: Array = field("f4", 8)
    pile: Array = field("f4", KINDS)
    rounds_left: float = field("f4")
    discards: Array = field("f4", KINDS)
    pile_size: float = field("f4")


def _pawn_features(square: int) -> list[float]:
    if square == OFF_BOARD:
        return [DISTANCE[0, square] / FARTHEST, 0, 0, 0, 0, 0, 0, 1]
    column, row = np.array(POINTS[square]) / (SIZE - 1)
    afloat = square < RIVER_SQUARES
    downstream = turned_point(POINTS[square], -(square // 8))[0] / (SIZE - 1) if afloat else 0
    on_start, on_goal = FIRST_START <= square < FIRST_GOAL, square >= FIRST_GOAL
    return [DISTANCE[0, square] / FARTHEST, column, row, afloat, downstream, on_start, on_goal, 0]


PAWN_FEATURES = np.array([_pawn_features(square) for square in range(OFF_BOARD + 1)], np.float32)
# [quarters further clockwise, a square in that corner's frame]: its number in the observer's. Start and goal
# squares are private, and keep theirs.
SQUARE_SEEN = np.array(
    [
        [SQUARE_AT[turned_point(point, further)] for point in POINTS[:FIRST_START]] + [*range(FIRST_START, 64)]
        for further in range(CORNERS)
    ],
    np.uint8,
)
# Looking a float up is quicker than making it.
THIRDS, PILE_SHARES, DISTANCE_SHARES = (
    np.linspace(0, 1, top + 1, dtype=np.float32) for top in (MAX_PAWNS, sum(TILE_COUNTS), MAX_PAWNS * FARTHEST)
)


@kernel
def observe(state: State, board: Board, seat: int, out: Observation) -> None:
    corner = state.corner[unsigned(seat)]
    write_bits(out.log_down, rotated(state.logs[DOWN], 8 * corner))
    write_bits(out.log_right, rotated(state.logs[RIGHT], 8 * corner))
    write_bits(out.log_up, rotated(state.logs[UP], 8 * corner))
    write_bits(out.log_left, rotated(state.logs[LEFT], 8 * corner))
    write_bits(out.tiles, rotated(state.tiles, 8 * corner))
    write_bits(out.crocodiles, rotated(state.crocodiles, 8 * corner))
    write_bits(out.threatened, threatened(state, corner))
    for further in range(CORNERS):
        observe_corner(state, corner, further, out)
    squares = lineup(state.pawns[corner])
    moved, have_moved = state.moved if seat == state.turn else 0, 0
    for pawn in range(MAX_PAWNS):
        write_sum(out.lineup[pawn].features, PAWN_FEATURES, (squares[pawn],))
        have_moved |= has(moved, squares[pawn]) << pawn
    write_bits(out.moved, have_moved | (state.moved != 0) << MAX_PAWNS)
    write_bits(out.in_play, state.corners_in_play * 0x11 >> corner)
    write_bits(out.turn, 1 << (state.corner[state.turn] - corner & 3))
    write_bits(out.phase, (1 << state.phase | (state.seat == seat) << 3) if state.seat >= 0 else 0)
    variant = 1 << state.pawns_each + state.pawns_to_win - 4
    write_bits(out.options, variant | 8 << state.crocodile_tiles | state.draws - 1 << 6 | state.safe_homes << 7)
    write_bits(out.drawn, state.drawn | (count(state.drawn) == 2) << KINDS)
    write_scaled(out.pile, state.pile, 0, PER_TILE)
    rounds_left = state.max_rounds - state.round_number
    out.rounds_left = float(np.float32(rounds_left) / np.float32(rounds_left + 20))
    write_scaled(out.discards, state.discards, 0, PER_TILE)
    out.pile_size = PILE_SHARES[state.pile_size]


@helper
def observe_corner(state: State, corner: int, further: int, out: Observation) -> None:
    pawns = state.pawns[corner + further & 3]
    write_zeros(out.pawns[further])
    out.distance[further], out.arrived[further] = 1, 0
    if pawns:
        for square in squares_of(pawns):
            out.pawns[further].squares[SQUARE_SEEN[further, square]] = square != OFF_BOARD
        out.distance[further] = DISTANCE_SHARES[unsigned(distance_to_win(pawns, state.pawns_to_win))]
        out.arrived[further] = THIRDS[count(pawns & GOALS)]


@kernel
def potential(state: State, board: Board, seat: int, out: Number) -> None:
    rivals = 0
    for other in range(state.players):
        rivals += distance_to_win(state.pawns[state.corner[other]], state.pawns_to_win)
    own = distance_to_win(state.pawns[state.corner[seat]], state.pawns_to_win)
    start = distance_to_win(0, state.pawns_to_win)
    rivals_progress = start - (rivals - own) / (state.players - 1)
    out.value = POTENTIAL_PER_SQUARE * (start - own - RIVAL_WEIGHT * rivals_progress)
