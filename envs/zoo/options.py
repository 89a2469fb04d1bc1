"""ZOO's options, the position that they start from, and how long they let a game last."""

import functools
import math
import numbers
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from zoogym.envs.core.header import MAX_SEATS, NOBODY
from zoogym.envs.core.options import checked_table, with_defaults
from zoogym.envs.zoo import phases
from zoogym.envs.zoo.board import LOOKAHEAD, Board, build_board, check_board, read_board, shared_default_board
from zoogym.envs.zoo.components import (
    ALL_SPECIES,
    BIG_LOAN,
    CARDS,
    GRANTS,
    HOME,
    MAX_GRANT,
    MAX_PRICE,
    NOTHING,
    ROUTE_COUNT,
    SPECIES,
    SPECIES_NAMES,
    WINDFALLS,
)
from zoogym.envs.zoo.state import State
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, located, one_of, show, whole_number
from zoogym.runtime.rows import fields_of, new_row

MAX_OFFERS_PER_TURN = 5
MOST_ON_LANDING = max(BIG_LOAN, int(WINDFALLS.max()))  # a loan for an animal leaves less, even once that is sold
ON_THE_ROAD = 5  # decisions in a turn: the route, the vehicle, a catch, and the two cards of a swap
IN_AN_OFFER = 5  # the partner, a card each way, the cash and the answer
DEFAULTS = {"players": 3, "auction_every": 10, "offers_per_turn": 1, "max_rounds": 300, "board": None}
DEFAULTS |= {"play_on": False, "prices": None, "grants": None}


def _board(given: Any) -> dict[str, Any] | None:
    if given is None:
        return None
    if not isinstance(given, Mapping | str | os.PathLike):
        raise InputError(f"board must be a board file's path, its content as a dict, or None, not {show(given)}")
    with located("board"):
        board = check_board(given) if isinstance(given, Mapping) else read_board(given)
    return None if board == shared_default_board() else board


def thousands(name: str, value: Any, low: int, high: int) -> int:
    """An amount as on the notes. Its limits are in thousands."""
    is_whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if not is_whole or int(value) not in range(1000 * low, 1000 * high + 1, 1000):
        raise InputError(
            f"{name} must be whole thousands from {1000 * low:,} to {1000 * high:,}, not {show(value)}", name
        )
    return int(value)


def check_options(given: Mapping[str, Any]) -> dict[str, Any]:
    options = with_defaults("zoo", given, DEFAULTS, "prices", "grants")
    price, grant = (functools.partial(thousands, low=low, high=high) for low, high in ((1, MAX_PRICE), (0, MAX_GRANT)))
    return {
        "players": whole_number("players", options["players"], 2, MAX_SEATS),
        "auction_every": whole_number("auction_every", options["auction_every"], 0, 10_000),
        "offers_per_turn": whole_number("offers_per_turn", options["offers_per_turn"], 0, MAX_OFFERS_PER_TURN),
        "max_rounds": whole_number("max_rounds", options["max_rounds"], 1, 10_000),
        "board": _board(options["board"]),
        "play_on": one_of("play_on", options["play_on"], [True, False]),
        "prices": checked_table("prices", options["prices"], SPECIES_NAMES, price),
        "grants": checked_table("grants", options["grants"], list(GRANTS), grant),
    }


def opening(options: Mapping[str, Any]) -> Array:
    row = new_row(State)
    state: State = fields_of(row, State)
    state.players, state.max_rounds = options["players"], options["max_rounds"]
    state.play_on = options["play_on"]
    state.to_auction = state.auction_every = options["auction_every"]
    state.offers_left = state.offers_per_turn = options["offers_per_turn"]
    state.round_number, state.phase, state.leader = 1, phases.ROUTE, NOBODY
    state.animal = state.given = state.taken = NOTHING
    state.supply[:] = state.players
    state.in_supply, state.next_cards = ALL_SPECIES, (1 << CARDS) - 1
    for zoo in state.zoos:
        zoo.route = HOME
    return row


def most_for_a_card(board: Board) -> int:
    """What the bank pays for one that nobody bids for."""
    return int(board.prices.max()) // 2


def most_cash(board: Board, players: int, rounds: Array) -> Array:
    """In thousands: of all seats together, after that many rounds from the usual start."""
    turns_of_trips = [math.ceil(route.length / LOOKAHEAD) for route in board.routes[:ROUTE_COUNT]]
    granted = board.grants.max() + rounds * (board.grants / turns_of_trips).max()
    turns = players * rounds
    guides = 1 + turns / CARDS  # each catches one card
    return players * granted + turns * MOST_ON_LANDING + guides * most_for_a_card(board)


def most_decisions(options: Mapping[str, Any]) -> int:
    board = fields_of(build_board(options), Board)
    players, rounds, every = options["players"], options["max_rounds"], options["auction_every"]
    decisions = players * rounds * (ON_THE_ROAD + IN_AN_OFFER * options["offers_per_turn"])
    auctions = np.arange(every, rounds, every) if every else np.arange(0)  # the rounds that they follow
    lots = len(auctions) * SPECIES * (players - 1)
    decisions += lots * players  # each seat passes, keeps, sells or makes the one bid of a game of two
    if players > 2:  # Each bid adds 1 to a price, and an owner cannot be paid more than all the cash there is.
        decisions += players * math.ceil(most_cash(board, players, auctions).sum())
    return decisions
