"""What each step of an Okavango game did, and how the seats stand. docs/study.md lists the events."""

from typing import Any

import numpy as np

from zoogym.envs.okavango import board
from zoogym.envs.okavango.moves import SQUARE_NAMES, face_name
from zoogym.envs.okavango.rivers import last_square, push_river, run_in
from zoogym.envs.okavango.rules import insertion_of
from zoogym.envs.okavango.state import DRAW, END, INSERT, MOVE, PLACE, State
from zoogym.envs.records.events import EventFinder, names
from zoogym.envs.records.trace import Trace
from zoogym.runtime.arrays import Array, ByteRows, IntRows, Ints
from zoogym.runtime.compiling.compiler import kernel
from zoogym.runtime.intrinsics.pointers import as_row, copy_of
from zoogym.runtime.rows import dtype_of

STATE = dtype_of(State)
BLANKS = {"item": None, "detail": None, "origin": None, "square": None}
SQUARES = names(SQUARE_NAMES)  # [corner, square]
TILES, RIVER_WORDS = names(board.TILE_NAMES), names(board.RIVER_NAMES)
FACE_WORDS = names(
    [face_name(face, river) for face in range(board.CROCODILE_FACE + 1)] for river in range(board.CORNERS)
)
RIVER, FACE, LENGTH = range(board.CORNERS, board.CORNERS + 3)  # the columns of `push_only` after the pawns


@kernel
def push_only(rows: ByteRows, codes: Ints, steps: Ints, out: IntRows) -> None:
    """For insertions: each corner's pawns after the push but before the crocodiles strike, and what was pushed."""
    for index in range(len(steps)):
        state = copy_of(as_row(rows[steps[index]], STATE))
        river, face = insertion_of(state, codes[steps[index]])
        out[index, RIVER], out[index, FACE], out[index, LENGTH] = river, face, run_in(state.tiles, river).length
        push_river(state, river, face)
        for corner in range(board.CORNERS):
            out[index, corner] = state.pawns[corner]


def _bits(sets: Array) -> Array:
    """[set, square]"""
    return np.unpackbits(np.ascontiguousarray(sets, "<i8").view(np.uint8).reshape(-1, 8), axis=1, bitorder="little")


def _add_squares(found: EventFinder, event: str, steps: Array, seat: int, sets: Array, **details: Any) -> None:
    """One event for each square in each step's set."""
    where = np.flatnonzero(sets)
    rows, squares = np.nonzero(_bits(sets[where]))
    corner = found.trace.states.corner[0, seat]
    details = {name: values[where[rows]] for name, values in details.items()}
    found.add(event, steps[where[rows]], seat, square=SQUARES[corner, squares], **details)


def _add_insertions(found: EventFinder, corners: Array) -> None:
    before = found.before
    after = found.after
    trace = found.trace
    steps = found.steps(before.phase == INSERT)
    pushed = np.empty((len(steps), LENGTH + 1), np.int64)
    push_only(trace.rows, trace.codes, steps, pushed)
    seats = before.seat[steps]
    rivers = pushed[:, RIVER]
    faces = pushed[:, FACE]
    tiles = TILES[board.TILE_OF_FACE[faces]]
    lying = FACE_WORDS[rivers, faces]
    found.add("insert", steps, seats, item=tiles, detail=lying, origin=RIVER_WORDS[rivers], square=SQUARES[rivers, 0])
    for seat, corner in enumerate(corners):
        old = before.pawns[steps, corner]
        afloat = pushed[:, corner]
        own_river = (rivers - corner) % board.CORNERS
        run = board.RUNS[own_river, pushed[:, LENGTH]]
        swept = (np.bitwise_count(afloat) < np.bitwise_count(old)) << last_square(own_river)
        _add_squares(found, "carried", steps, seat, afloat & ~(old & ~run), other=seats)
        _add_squares(found, "swept", steps, seat, swept, other=seats)
        _add_squares(found, "bitten", steps, seat, afloat & ~after.pawns[steps, corner], other=seats)


def _add_placings(found: EventFinder, corners: Array) -> None:
    before = found.before
    after = found.after
    steps = found.steps((before.phase == INSERT) | (before.phase == PLACE))
    for seat, corner in enumerate(corners):
        _add_squares(
            found, "place", steps, seat, after.pawns[steps, corner] & ~before.pawns[steps, corner] & board.STARTS
        )


def _add_moves(found: EventFinder, corners: Array) -> None:
    before = found.before
    after = found.after
    steps = found.steps((before.phase == MOVE) & (found.code != END))
    corner = corners[before.seat[steps]]
    origins = _bits(before.pawns[steps, corner] & ~after.pawns[steps, corner]).argmax(axis=1)
    targets = found.code[steps] % 64
    arrives = names([None, "goal"])[((targets >= board.FIRST_GOAL) & (origins < board.FIRST_GOAL)).astype(int)]
    where = {"origin": SQUARES[corner, origins], "square": SQUARES[corner, targets]}
    found.add("move", steps, before.seat[steps], detail=arrives, **where)
    steps = found.steps((before.phase == MOVE) & (found.code == END))
    found.add("end", steps, before.seat[steps], detail=names([None, "no move"])[(before.moved[steps] == 0).astype(int)])


def find_events(trace: Trace) -> EventFinder:
    found = EventFinder(trace, BLANKS)
    corners = trace.states.corner[0, : trace.ruleset.players].astype(np.int64)
    steps = found.steps(found.before.phase == DRAW)
    found.add("draw", steps, found.before.turn[steps], item=TILES[~found.code[steps]])
    _add_insertions(found, corners)
    _add_placings(found, corners)
    _add_moves(found, corners)
    return found


def distance_of(pawns: Array) -> Array:
    """[set of a seat's pawns]: their squares to go, in all."""
    return (_bits(pawns) * board.DISTANCE[pawns >> board.FIRST_GOAL & 7]).sum(axis=1)


def standings(trace: Trace, seat: int) -> dict[str, Array]:
    states = trace.states
    pawns = states.pawns[:, states.corner[0, seat]]
    return {
        "corner": names("ABCD")[states.corner[:, seat]],
        "at_start": np.bitwise_count(pawns & board.STARTS).astype(int),
        "on_logs": np.bitwise_count(pawns & board.RIVERS).astype(int),
        "arrived": np.bitwise_count(pawns & board.GOALS).astype(int),
        "distance": distance_of(pawns),
    }
