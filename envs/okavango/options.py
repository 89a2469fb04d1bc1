"""Okavango's options, and the position that they start from."""

import functools
from collections.abc import Mapping
from typing import Any

from zoogym.envs.core.header import CHANCE, SHARED_STREAM
from zoogym.envs.core.options import checked_table, plain_word, with_defaults
from zoogym.envs.okavango.board import CORNERS_IN_PLAY, CROCODILE, STARTS, TILE_COUNTS, TILE_NAMES
from zoogym.envs.okavango.state import DRAW, PLACE, Board, State
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, one_of, whole_number
from zoogym.runtime.rows import fields_of, new_row

DEFAULTS = {"players": 2, "variant": "hard", "crocodiles": 2, "draw": 1, "safe_homes": True, "max_rounds": 200}
DEFAULTS |= {"tiles": None}
FEWEST_TILES, MOST_TILES = 34, 60  # crocodiles aside. The rivers hold 32, and a turn may draw two.
VARIANTS = {"easy": (2, 2), "medium": (3, 2), "hard": (3, 3)}  # pawns, and how many must arrive


def _box(tiles: Mapping[str, int] | None) -> list[int]:
    """[kind], without the crocodiles."""
    return [(tiles or {}).get(name, usual) for name, usual in zip(TILE_NAMES[:CROCODILE], TILE_COUNTS, strict=False)]


def _tiles(given: Any) -> dict[str, int] | None:
    if isinstance(given, Mapping) and "crocodile" in map(plain_word, given):
        raise InputError("tiles cannot name the crocodile; the option crocodiles sets their number", "crocodile")
    tiles = checked_table(
        "tiles", given, TILE_NAMES[:CROCODILE], functools.partial(whole_number, low=0, high=MOST_TILES)
    )
    box = _box(tiles)
    if not FEWEST_TILES <= sum(box) <= MOST_TILES:
        counts = ", ".join(f"{name} {count}" for name, count in zip(TILE_NAMES, box, strict=False))
        raise InputError(f"tiles must total {FEWEST_TILES} to {MOST_TILES}, not {sum(box)}: {counts}", "tiles")
    return tiles


def check_options(given: Mapping[str, Any]) -> dict[str, Any]:
    options = with_defaults("okavango", given, DEFAULTS, "tiles")
    return {
        "players": whole_number("players", options["players"], 2, 4),
        "variant": one_of("variant", options["variant"], list(VARIANTS)),
        "crocodiles": whole_number("crocodiles", options["crocodiles"], 0, 2),
        "draw": whole_number("draw", options["draw"], 1, 2),
        "safe_homes": one_of("safe_homes", options["safe_homes"], [True, False]),
        "max_rounds": whole_number("max_rounds", options["max_rounds"], 1, 10_000),
        "tiles": _tiles(options["tiles"]),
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
    state.pile[:CROCODILE] = _box(options["tiles"])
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


def most_decisions(options: Mapping[str, Any]) -> int:
    """A turn has an insertion, and a move or `end` for each pawn. A pawn is placed at the start, and after a move."""
    pawns = VARIANTS[options["variant"]][0]
    return options["players"] * (pawns + options["max_rounds"] * (1 + 2 * pawns))
