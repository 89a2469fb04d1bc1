"""What a newcomer to Okavango is told: the aim, the rules in short, and how the game stands."""

from collections.abc import Mapping
from typing import Any

from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.text import counted
from zoogym.envs.okavango import board
from zoogym.envs.okavango.moves import SQUARE_NAMES, face_name
from zoogym.envs.okavango.rivers import face_at
from zoogym.envs.okavango.state import Board, State
from zoogym.envs.okavango.view.narration import face_words
from zoogym.runtime.intrinsics.bits import members
from zoogym.runtime.rows import fields_of
from zoogym.ui.controls import OptionField

VARIANTS = (("easy", "easy: 2 cubs"), ("medium", "medium: 2 of 3 cubs"), ("hard", "hard: all 3 cubs"))
OPTIONS = {
    "variant": OptionField("variant", VARIANTS, is_main=True),
    "max_rounds": OptionField("length, in rounds at most", is_main=True),
    "crocodiles": OptionField("crocodiles", ((0, "none"), (1, "1"), (2, "2"))),
    "draw": OptionField("tiles drawn in a turn", ((1, "1"), (2, "2, and keep one"))),
    "safe_homes": OptionField("goals are safe from crocodiles"),
    "tiles": OptionField("other numbers of tiles"),
}
PLAIN_WORDS = {"dead_end": "dead end", "pawns": "cubs", "pawn": "cub"}
TOPICS = {"insertions": ["insert"], "moves": ["move"], "lost cubs": ["bitten", "swept"]}
ANIMALS = ("Lion", "Elephant", "Zebra", "Giraffe")  # [corner]


def usual_names(options: Mapping[str, Any]) -> list[str]:
    return [ANIMALS[corner] for corner in board.CORNERS_IN_PLAY[options["players"]]]


def clocks(state: State) -> str:
    return f"round {max(state.round_number, 1)} of {state.max_rounds:,}"


def standing(state: State, seat: int) -> str:
    arrived = len(members(state.pawns[state.corner[seat]] & board.GOALS))
    return f"{arrived} of {state.pawns_to_win} cubs have arrived"


def score(ruleset: Ruleset, state: State, seat: int) -> str:
    squares = -int(ruleset.spec.merit(state, fields_of(ruleset.board, Board), seat))
    return f"{standing(state, seat)}, {counted(squares, 'square')} to go" if squares else standing(state, seat)


def holdings(state: State, options: Mapping[str, Any]) -> list[str]:
    lines = []
    for seat, corner in enumerate(state.corner[: state.players]):
        cubs = sorted(SQUARE_NAMES[corner][square] for square in members(state.pawns[corner]))
        goals = sorted(SQUARE_NAMES[corner][board.FIRST_GOAL :])
        lines.append(f"player {seat}: cubs on {', '.join(cubs) or 'no square yet'}; the goal is {', '.join(goals)}")
    tiles = sorted(
        f"{SQUARE_NAMES[0][square]} {face_words(face_name(int(face_at(state, square)), square // 8))}"
        for square in members(state.tiles)
    )
    return [*lines, f"in the rivers: {'; '.join(tiles) or 'nothing yet'}"]
