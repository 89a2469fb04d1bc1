"""The names of Okavango's moves and chance events."""

import functools
from collections.abc import Sequence

from zoogym.envs.okavango import board
from zoogym.envs.okavango.rules import insertion_from
from zoogym.envs.okavango.state import END, INSERT_TILE, PLACE, State
from zoogym.runtime.intrinsics.bits import members

SQUARE_NAMES = [[board.point_name(board.turned_point(point, corner)) for point in board.POINTS] for corner in range(4)]


def face_name(face: int, river: int) -> str:
    if face in (0, board.CROCODILE_FACE):
        return "crocodile" if face else "water"
    return "".join("NESW"[way] for way in sorted(board.compass(river, side) for side in members(face)))


# As corner A sees them. 63, 127 and 191 are never legal.
ACTION_NAMES = (
    *(f"pawn {pawn} to {name}" for pawn in range(board.MAX_PAWNS) for name in (*SQUARE_NAMES[0], "nowhere")),
    *(f"insert {name} {face_name(face, river)}" for river, name in enumerate(board.RIVER_NAMES) for face in range(16)),
    *(f"insert {name} crocodile" for name in board.RIVER_NAMES),
    "end",
)
OUTCOME_NAMES = tuple(f"tile {name}" for name in board.TILE_NAMES)


@functools.cache
def _pawn_moves(corner: int, start: int | None) -> list[str]:
    """[square]. A pawn with no `start` is placed."""
    names = SQUARE_NAMES[corner]
    verb = "place" if start is None else f"move {names[start]}"
    return [f"{verb} {name}" for name in names]


@functools.cache
def _other_moves(corner: int) -> list[str]:
    """[action - INSERT_TILE]"""
    insertions = [insertion_from(corner, action) for action in range(INSERT_TILE, END)]
    return [*(f"insert {board.RIVER_NAMES[river]} {face_name(face, river)}" for river, face in insertions), "end"]


def move_names(state: State, actions: Sequence[int]) -> list[str]:
    corner = state.corner.item(state.seat)
    if state.phase == PLACE:
        by_pawn = [_pawn_moves(corner, None)] * board.MAX_PAWNS
    else:
        pawns = sorted(members(state.pawns.item(corner)), key=board.LINEUP_KEY.item)
        by_pawn = [_pawn_moves(corner, square) for square in pawns]
    others = _other_moves(corner)
    return [
        by_pawn[action // 64][action % 64] if action < INSERT_TILE else others[action - INSERT_TILE]
        for action in actions
    ]


def chance_name(state: State, kind: int) -> str:
    return OUTCOME_NAMES[kind]


def chance_outcomes(state: State) -> dict[str, int]:
    return {chance_name(state, kind): kind for kind, left in enumerate(state.pile) if left}


def canonical(words: list[str]) -> list[str]:
    """A typed move's lower-case words, spelt as the engine spells them."""
    if len(words) == 3 and words[0] == "insert" and set(words[2]) <= set("nesw"):
        return [*words[:2], "".join(sorted(words[2].upper(), key="NESW".index))]
    return words
