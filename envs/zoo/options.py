"""ZOO's options, and the position that they start from."""

import os
from collections.abc import Mapping
from typing import Any

from zoogym.envs.core.header import MAX_SEATS, NOBODY
from zoogym.envs.errors import InputError, known_keys, located, show, whole_number
from zoogym.envs.kernel.rows import Array, fields_of, new_row
from zoogym.envs.zoo import phases
from zoogym.envs.zoo.board import check_board, default_board, read_board
from zoogym.envs.zoo.components import ALL_SPECIES, CARDS, HOME, NOTHING
from zoogym.envs.zoo.state import State

MAX_OFFERS_PER_TURN = 5
DEFAULTS = {"players": 3, "auction_every": 10, "offers_per_turn": 1, "max_rounds": 300, "board": None}


def _board(given: Any) -> dict[str, Any] | None:
    if given is None:
        return None
    if not isinstance(given, Mapping | str | os.PathLike):
        raise InputError(f"board must be a board file's path, its content as a dict, or None, not {show(given)}")
    with located("board"):
        board = check_board(given) if isinstance(given, Mapping) else read_board(given)
    return None if board == default_board() else board


def check_options(given: Mapping[str, Any]) -> dict[str, Any]:
    known_keys("option of zoo", given, DEFAULTS)
    options = DEFAULTS | dict(given)
    return {
        "players": whole_number("players", options["players"], 2, MAX_SEATS),
        "auction_every": whole_number("auction_every", options["auction_every"], 0, 10_000),
        "offers_per_turn": whole_number("offers_per_turn", options["offers_per_turn"], 0, MAX_OFFERS_PER_TURN),
        "max_rounds": whole_number("max_rounds", options["max_rounds"], 1, 10_000),
        "board": _board(options["board"]),
    }


def opening(options: Mapping[str, Any]) -> Array:
    row = new_row(State)
    state: State = fields_of(row, State)
    state.players, state.max_rounds = options["players"], options["max_rounds"]
    state.to_auction = state.auction_every = options["auction_every"]
    state.offers_left = state.offers_per_turn = options["offers_per_turn"]
    state.round_number, state.phase, state.leader = 1, phases.ROUTE, NOBODY
    state.animal = state.given = state.taken = NOTHING
    state.supply[:] = state.players
    state.in_supply, state.next_cards = ALL_SPECIES, (1 << CARDS) - 1
    for zoo in state.zoos:
        zoo.route = HOME
    return row
