"""An Okavango position in words."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from zoogym.envs.core.typed import index_of, list_of, table_of
from zoogym.envs.okavango import board
from zoogym.envs.okavango.moves import SQUARE_NAMES, canonical, face_name
from zoogym.envs.okavango.options import MOST_TILES
from zoogym.envs.okavango.rivers import face_at
from zoogym.envs.okavango.rules import start_draw
from zoogym.envs.okavango.state import DRAW, INSERT, State
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, located, show, whole_number
from zoogym.runtime.intrinsics.bits import members

PARTS, BY_SEAT = ("pawns", "tiles", "discards", "hand"), "pawns"
RIVER_SQUARES = SQUARE_NAMES[0][: board.RIVER_SQUARES]
ALL_SQUARES = [board.point_name((column, row)) for column, row in np.ndindex(board.SIZE, board.SIZE)]


def starts_turn(states: Any) -> Array:
    """Before the draw, or before the very first pawn is placed."""
    return np.where(
        states.round_number == 0, ~states.pawns.any(axis=-1), (states.phase == DRAW) & (states.hand_size == 0)
    )


def can_describe(states: Any) -> Array:
    return starts_turn(states) | (states.phase == DRAW) | (states.phase == INSERT)


def describe(state: State) -> dict[str, Any]:
    corners = state.corner[: state.players]
    hand = state.hand[: state.hand_size]
    return {
        "pawns": [
            sorted(SQUARE_NAMES[corner][square] for square in members(state.pawns[corner])) for corner in corners
        ],
        "tiles": {
            RIVER_SQUARES[square]: face_name(int(face_at(state, square)), square // 8)
            for square in members(state.tiles)
        },
        "discards": {name: int(count) for name, count in zip(board.TILE_NAMES, state.discards, strict=True) if count},
    } | ({"hand": [board.TILE_NAMES[kind] for kind in hand]} if len(hand) else {})


def _lay_tiles(state: State, tiles: Any) -> dict[str, int]:
    """Gives the faces by their squares' names."""
    faces = {}
    for name, typed in table_of("tiles", tiles, ALL_SQUARES).items():
        if name not in RIVER_SQUARES:
            raise InputError(f"the tile on {name} lies on an island, not in a river", name)
        square = RIVER_SQUARES.index(name)
        names = [face_name(face, square // 8) for face in range(board.CROCODILE_FACE + 1)]
        spelt = canonical(["insert", "", typed.strip().lower()])[2] if isinstance(typed, str) and typed.strip() else ""
        if spelt not in names:
            raise InputError(f"the tile on {name} must be one of {', '.join(sorted(names))}, not {show(typed)}", name)
        faces[name] = face = names.index(spelt)
        state.tiles |= 1 << square
        state.crocodiles |= (face == board.CROCODILE_FACE) << square
        state.logs[:] |= [(face >> side & 1) << square for side in range(4)]
    return faces


def _fill_pile(state: State, faces: Mapping[str, int], position: Mapping[str, Any]) -> None:
    """The pile is what is left of the box."""
    counts = table_of("discards", position.get("discards", {}), board.TILE_NAMES)
    discards = [
        whole_number(f"the discards of {name}", counts.get(name, 0), 0, MOST_TILES) for name in board.TILE_NAMES
    ]
    typed = list_of("hand", position.get("hand", []), int(state.draws))
    hand = [index_of("kind of tile", name, board.TILE_NAMES) for name in typed]
    seen = np.array([*board.TILE_OF_FACE[list(faces.values())], *hand], np.int64)
    for name, used, box in zip(
        board.TILE_NAMES, np.bincount(seen, minlength=board.KINDS) + discards, state.pile, strict=True
    ):
        if used > box:
            raise InputError(f"a tile too many: it has {used} of the kind {name}, and the box holds {box}", name)
    state.pile[:] = state.pile - np.bincount(seen, minlength=board.KINDS) - discards
    state.discards[:], state.pile_size = discards, state.pile.sum()
    state.hand[: len(hand)], state.hand_size, state.drawn = hand, len(hand), sum({1 << kind for kind in hand})


def _square_of(state: State, corner: int, faces: Mapping[str, int], name: str) -> int:
    if name not in SQUARE_NAMES[corner]:
        raise InputError(f"{name} is another colour's start or goal", name)
    square = SQUARE_NAMES[corner].index(name)
    if square < board.RIVER_SQUARES and faces.get(name, 0) in (0, board.CROCODILE_FACE):
        under = "a crocodile" if faces.get(name) else "water" if name in faces else "open water, with no tile"
        raise InputError(f"the pawn on {name} stands on {under}", name)
    safe = board.STARTS | (board.GOALS if state.safe_homes else 0)
    for crocodile in (other for other, face in faces.items() if face == board.CROCODILE_FACE):
        if (int(board.CROCODILE_REACH[SQUARE_NAMES[corner].index(crocodile)]) & ~safe) >> square & 1:
            raise InputError(f"the pawn on {name} is in reach of the crocodile on {crocodile}", name)
    return square


def _place_pawns(state: State, faces: Mapping[str, int], pawns: Any) -> None:
    taken: list[str] = []
    for seat, corner in enumerate(state.corner[: state.players]):
        with located(f"seat {seat}"):
            usual = SQUARE_NAMES[corner][board.FIRST_GOAL - state.pawns_each : board.FIRST_GOAL]
            typed = usual if pawns is None else list_of("pawns", pawns[seat], len(ALL_SQUARES))
            names = [ALL_SQUARES[index_of("square", name, ALL_SQUARES)] for name in typed]
            if len(names) != state.pawns_each:
                raise InputError(f"this variant has {state.pawns_each} pawns, not {len(names)}", "pawns")
            taken += names
            if twice := [name for name in names if taken.count(name) > 1]:
                raise InputError(f"two pawns stand on {twice[0]}", twice[0])
            state.pawns[corner] = squares = sum(1 << _square_of(state, corner, faces, name) for name in names)
            if (squares & board.GOALS).bit_count() >= state.pawns_to_win:
                raise InputError("its pawns have arrived, so the game is over", "pawns")


def set_up(state: State, options: Mapping[str, Any], position: Mapping[str, Any]) -> None:
    faces = _lay_tiles(state, position.get("tiles", {}))
    _fill_pile(state, faces, position)
    if state.round_number == 0:
        if any(pawns != [] for pawns in position.get("pawns") or ()) or faces or state.turn or state.hand_size:
            raise InputError("round 0 is the empty board before any pawn is placed; turns begin in round 1", "round")
        return
    _place_pawns(state, faces, position.get("pawns"))
    if state.hand_size == state.draws:
        state.phase = INSERT
        state.seat = state.turn
    else:
        start_draw(state)
