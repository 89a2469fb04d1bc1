"""Okavango's moves in words."""

from collections.abc import Mapping
from typing import Any

from zoogym.envs.okavango import board
from zoogym.envs.okavango.moves import SQUARE_NAMES
from zoogym.envs.okavango.state import State
from zoogym.envs.okavango.view.narration import TILE_WORDS, face_words


def words(state: State, options: Mapping[str, Any], move: str) -> str:
    match move.split():
        case ["insert", river, face]:
            return f"push {face_words(face)} into the {river} river"
        case ["move", origin, target]:
            goals = SQUARE_NAMES[state.corner[state.seat]][board.FIRST_GOAL :]
            if target in goals and origin not in goals:
                return f"move the cub on {origin} to its mother on {target}"
            return f"move the cub on {origin} to {target}"
        case ["place", square]:
            return f"put a cub on {square}"
        case ["tile", kind]:
            return TILE_WORDS[kind]
    return "end the turn"


def is_unfinished(state: State) -> bool:
    return False
