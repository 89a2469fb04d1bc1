"""How much money play can bring into a game, and so how long one can last. Money is in thousands."""

import math
from collections.abc import Mapping
from typing import Any

from zoogym.envs.kernel.rows import fields_of
from zoogym.envs.zoo.board import Board, build_board
from zoogym.envs.zoo.components import BIG_LOAN, CARDS, ROUTE_COUNT, SPECIES, WINDFALLS

MOST_PIPS = 18
MOST_ON_LANDING = max(BIG_LOAN, int(WINDFALLS.max()))  # a loan for an animal leaves less, even once that is sold
ON_THE_ROAD = 5  # decisions in a turn: the route, the vehicle, a catch, and the two cards of a swap
IN_AN_OFFER = 5  # the partner, a card each way, the cash and the answer


def most_for_a_card(board: Board) -> int:
    """What the bank pays for one that nobody bids for."""
    return int(board.prices.max()) // 2


def most_cash(board: Board, players: int, rounds: int) -> float:
    """Of all seats together, after that many rounds from the usual start."""
    turns_of_trips = [math.ceil(route.length / MOST_PIPS) for route in board.routes[:ROUTE_COUNT]]
    granted = board.grants.max() + rounds * (board.grants / turns_of_trips).max()
    turns = players * rounds
    guides = 1 + turns / CARDS  # each catches one card
    return players * granted + turns * MOST_ON_LANDING + guides * most_for_a_card(board)


def most_decisions(options: Mapping[str, Any]) -> int:
    board = fields_of(build_board(options), Board)
    players, rounds, every = options["players"], options["max_rounds"], options["auction_every"]
    decisions = players * rounds * (ON_THE_ROAD + IN_AN_OFFER * options["offers_per_turn"])
    for played in range(every, rounds, every) if every else ():
        lots = SPECIES * (players - 1)
        decisions += lots * players  # each seat passes, keeps, sells or makes the one bid of a game of two
        if players > 2:  # Each bid adds 1 to a price, and an owner cannot be paid more than all the cash there is.
            decisions += players * math.ceil(most_cash(board, players, played))
    return decisions
