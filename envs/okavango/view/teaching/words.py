"""Okavango's moves in words."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from zoogym.envs.okavango import board
from zoogym.envs.okavango.moves import SQUARE_NAMES, face_name
from zoogym.envs.okavango.state import State

if TYPE_CHECKING:
    from zoogym.envs.render.marks import Layer

TILE_WORDS = {
    **{"straight": "a straight log", "bend": "a bend", "cross": "a cross", "tee": "a tee"},
    **{"dead_end": "a dead end", "water": "open water", "crocodile": "a crocodile"},
}
SIDES = {"N": "up", "E": "right", "S": "down", "W": "left"}
# Every face by its name, with the kind of tile that has it.
KIND_OF_FACE = {face_name(face, 0): board.TILE_NAMES[kind] for face, kind in enumerate(board.TILE_OF_FACE)}


def face_words(face: str) -> str:
    """`NE` as "a bend (up, right)"."""
    kind = KIND_OF_FACE[face]
    if kind in ("water", "crocodile", "cross"):
        return TILE_WORDS[kind]
    return f"{TILE_WORDS[kind]} ({', '.join(SIDES[side] for side in face)})"


def words(state: State, options: Mapping[str, Any], move: str) -> str:
    match move.split():
        case ["insert", river, face]:
            return f"push {face_words(face)} into the {river} river"
        case ["move", origin, target]:
            goals = SQUARE_NAMES[state.corner[state.seat]][board.FIRST_GOAL :]
            arrives = target in goals and origin not in goals
            return f"move the cub on {origin} to {'its mother on ' * arrives}{target}"
        case ["place", square]:
            return f"put a cub on {square}"
        case ["tile", kind]:
            return TILE_WORDS[kind]
    return "end the turn"


def icon(state: State, move: str) -> "Layer":
    from zoogym.envs.okavango.view.artwork import tile  # it imports matplotlib
    from zoogym.envs.okavango.view.drawing import SHOWN_FACES

    match move.split():
        case ["insert", _, face]:
            return tile(face)
        case ["tile", kind]:
            return tile(SHOWN_FACES[board.TILE_NAMES.index(kind)])
    return ()


def is_unfinished(state: State) -> bool:
    """Whether the last move was only a step of one that has several."""
    return False
