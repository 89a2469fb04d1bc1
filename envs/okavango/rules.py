"""The rules of Okavango: draw, insert, crocodiles strike, place, move."""

from zoogym.envs.core.header import CHANCE, CLOCK, NOBODY, WIN, ChanceOutcomes, add_outcome, allow, forbid_all
from zoogym.envs.okavango.board import CROCODILE_FACE, FACES, GOALS, KINDS, MAX_PAWNS, STARTS, TILE_OF_FACE, clockwise
from zoogym.envs.okavango.paths import (
    destinations,
    distance_to_win,
    keep_roads,
    kept_roads,
    lineup,
    roads_for,
    threatened,
)
from zoogym.envs.okavango.rivers import push_river
from zoogym.envs.okavango.state import DRAW, END, INSERT, INSERT_CROCODILE, INSERT_TILE, MOVE, PLACE, Board, State
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import below, count, either, has, unsigned

EVERY_RIVER = 0x0001000100010001  # times a set of faces: those faces in each river's 16 actions


@kernel
def list_moves(state: State, unused: Board) -> None:
    forbid_all(state.legal)
    corner = state.corner[unsigned(state.seat)]
    pawns = state.pawns[corner]
    if state.phase == MOVE:
        roads, squares = kept_roads(state), lineup(pawns)
        for pawn in range(MAX_PAWNS):
            if not has(state.moved, squares[pawn]):
                state.legal[pawn] = destinations(roads, pawns, squares[pawn])
        allow(state.legal, END, 1)
    elif state.phase == INSERT:
        faces = FACES[state.drawn]
        allow(state.legal, INSERT_TILE, (faces & 0xFFFF) * EVERY_RIVER)
        allow(state.legal, INSERT_CROCODILE, has(faces, CROCODILE_FACE) * 0b1111)
    else:
        state.legal[count(pawns)] = STARTS & ~pawns


@kernel
def apply_move(state: State, unused: Board, action: int) -> None:
    corner = state.corner[unsigned(state.seat)]
    if action == END:
        end_turn(state)
    elif state.phase == MOVE:
        first, second, third = lineup(state.pawns[corner])
        move_pawn(state, corner, either(action < 64, first, either(action < 128, second, third)), action & 63)
    else:
        if state.phase == INSERT:
            insert_tile(state, action)
        else:
            state.pawns[corner] |= 1 << (action & 63)
        place_pawns(state)


@kernel
def list_chances(state: State, unused: Board, out: ChanceOutcomes) -> None:
    for kind in range(KINDS):
        if state.pile[kind]:
            add_outcome(out, kind, kind, state.pile[kind] / state.pile_size)


@kernel
def draw_chance(state: State, noise: int) -> int:
    """A tile kind, uniform over the tiles in the pile."""
    rank = below(noise, state.pile_size)
    kind = 0
    for passed in range(KINDS - 1):
        rank -= state.pile[passed]
        kind += rank >= 0
    return kind


@kernel
def apply_chance(state: State, unused: Board, kind: int) -> None:
    state.pile[unsigned(kind)] -= 1
    state.pile_size -= 1
    state.hand[unsigned(state.hand_size)] = kind
    state.hand_size += 1
    state.drawn |= 1 << kind
    if state.hand_size == state.draws:
        state.phase, state.seat = INSERT, state.turn
    else:
        start_draw(state)


@helper
def start_draw(state: State) -> None:
    state.phase, state.seat = DRAW, CHANCE
    if state.pile_size == 0:
        for kind in range(KINDS):
            state.pile[kind] = state.discards[kind]
            state.pile_size += state.discards[kind]
            state.discards[kind] = 0


@helper
def insertion_of(state: State, action: int) -> tuple[int, int]:
    return insertion_from(int(state.corner[state.seat]), action)


@helper
def insertion_from(corner: int, action: int) -> tuple[int, int]:
    """The river and the face. An action counts rivers from the corner of the seat that decides."""
    if action >= INSERT_CROCODILE:
        return clockwise(corner, action - INSERT_CROCODILE), CROCODILE_FACE
    return clockwise(corner, (action - INSERT_TILE) >> 4), action & 15


@helper
def discard_other_tile(state: State, inserted: int) -> None:
    if state.hand_size == 2:
        state.discards[state.hand[1] if state.hand[0] == inserted else state.hand[0]] += 1
    state.hand_size, state.drawn = 0, 0


@helper
def insert_tile(state: State, action: int) -> None:
    river, face = insertion_of(state, action)
    discard_other_tile(state, TILE_OF_FACE[face])
    push_river(state, river, face)
    crocodiles_strike(state)


@helper
def crocodiles_strike(state: State) -> None:
    for seat in range(state.players if state.crocodiles else 0):
        corner = state.corner[seat]
        state.pawns[corner] &= ~threatened(state, corner) | STARTS


@helper
def place_pawns(state: State) -> None:
    """Put pawns back until a seat has a choice of squares, or until none is left off the board."""
    seat = int(state.turn)
    for _ in range(state.players):
        corner = state.corner[unsigned(seat)]
        missing = state.pawns_each - count(state.pawns[corner])
        if missing and missing < count(STARTS & ~state.pawns[corner]):
            state.phase, state.seat = PLACE, seat
            return
        if missing:
            state.pawns[corner] |= STARTS
        seat = seat + 1 if seat + 1 < state.players else 0
    if state.round_number == 0:  # the set-up
        state.round_number = 1
        start_draw(state)
    else:
        state.phase, state.seat = MOVE, state.turn
        keep_roads(state, roads_for(state, state.corner[state.turn]))


@helper
def move_pawn(state: State, corner: int, start: int, target: int) -> None:
    state.pawns[corner] ^= (1 << start) | (1 << target)
    state.moved |= 1 << target
    if count(state.pawns[corner] & GOALS) >= state.pawns_to_win:
        state.ending, state.winners, state.seat = WIN, 1 << state.turn, NOBODY


@helper
def end_turn(state: State) -> None:
    state.moved = 0
    new_round = state.turn + 1 == state.players
    if (state.round_number == state.max_rounds) & new_round:
        state.ending, state.seat = CLOCK, NOBODY
        return
    state.round_number += new_round
    state.turn = 0 if new_round else state.turn + 1
    start_draw(state)


@kernel
def merit(state: State, unused: Board, seat: int) -> int:
    return -distance_to_win(state.pawns[state.corner[seat]], state.pawns_to_win)


@kernel
def clear_stale(state: State) -> None:
    """Zeroes what a state keeps from earlier phases, which is no part of its position."""
    state.roads[:] = 0  # they follow from the board
    state.hand[:] = 0  # `drawn` and `hand_size` give the same tiles, in no order
