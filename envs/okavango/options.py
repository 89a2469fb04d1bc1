"""Okavango's options, and the position that they start from."""

from collections.abc import Mapping
from typing import Any

from zoogym.envs.core.header import CHANCE, SHARED_STREAM
from zoogym.envs.errors import known_keys, one_of, whole_number
from zoogym.envs.kernel.rows import Array, fields_of, new_row
from zoogym.envs.okavango.board import CORNERS_IN_PLAY, CROCODILE, STARTS, TILE_COUNTS
from zoogym.envs.okavango.state import DRAW, PLACE, Board, State

DEFAULTS = {"players": 2, "variant": "hard", "crocodiles": 2, "draw": 1, "safe_homes": True, "max_rounds": 200}
VARIANTS = {"easy": (2, 2), "medium": (3, 2), "hard": (3, 3)}  # pawns, and how many must arrive


def check_options(given: Mapping[str, Any]) -> dict[str, Any]:
    known_keys("option of okavango", given, DEFAULTS)
    options = DEFAULTS | dict(given)
    return {
        "players": whole_number("players", options["players"], 2, 4),
        "variant": one_of("variant", options["variant"], list(VARIANTS)),
        "crocodiles": whole_number("crocodiles", options["crocodiles"], 0, 2),
        "draw": whole_number("draw", options["draw"], 1, 2),
        "safe_homes": one_of("safe_homes", options["safe_homes"], [True, False]),
        "max_rounds": whole_number("max_rounds", options["max_rounds"], 1, 10_000),
    }


def opening(options: Mapping[str, Any]) -> Array:
    row = new_row(State)
    state: State = fields_of(row, State)
    corners = list(CORNERS_IN_PLAY[options["players"]])
    state.players, state.max_rounds, state.stream = len(corners), options["max_rounds"], SHARED_STREAM
    state.corner[: len(corners)] = corners
    state.corners_in_play = sum(1 << corner for corner in corners)
    state.pawns_each, state.pawns_to_win = VARIANTS[options["variant"]]
    state.draws, state.safe_homes = options["draw"], options["safe_homes"]
    state.pile[:] = TILE_COUNTS
    state.pile[CROCODILE] = state.crocodile_tiles = options["crocodiles"]
    state.pile_size = state.pile.sum()
    if state.pawns_each == STARTS.bit_count():
        state.pawns[corners] = STARTS
        state.round_number, state.phase, state.seat = 1, DRAW, CHANCE
    else:
        state.round_number, state.phase, state.seat = 0, PLACE, 0
    return row


def build_board(options: Mapping[str, Any]) -> Array:
    return new_row(Board)
