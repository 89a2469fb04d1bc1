"""What a board and its price list hold: where the species live, how rare they are, and what sets of them cost."""

import numpy as np

from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.components import ANIMALS, CIRCUITS, SPECIES
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.bits import count, lowest, without_lowest
from zoogym.runtime.rows import Row, dtype_of, field

CIRCUIT_COUNT = len(CIRCUITS)
RARITIES = 6  # a species stands on every 4th square of its best circuit or more often, on every 8th, and so on
USUAL_PRICES = np.array(list(ANIMALS.values()))


class BoardSummary(Row):
    """Sets of species."""

    is_made: int = field("i8")
    repriced: int = field("i8")  # those without their usual price
    on_circuit: Array = field("i8", CIRCUIT_COUNT)
    of_rarity: Array = field("i8", RARITIES)


BOARD_SUMMARY = dtype_of(BoardSummary)


@helper
def route_round(circuit: int) -> int:
    """The first of a circuit's two routes, one for each direction."""
    return 2 * circuit


@helper
def summarise(board: Board, summary: BoardSummary) -> None:
    """`summary` must be all zeros."""
    summary.is_made = True
    for species in range(SPECIES):
        if board.prices[species] != USUAL_PRICES[species]:
            summary.repriced |= 1 << species
        spacing = 1000.0
        for circuit in range(CIRCUIT_COUNT):
            route = board.routes[route_round(circuit)]
            if route.stock[species]:
                summary.on_circuit[circuit] |= 1 << species
                spacing = min(spacing, route.length / route.stock[species])
        rarity = (spacing > 4) + (spacing > 8) + (spacing > 16) + (spacing > 32) + (spacing > 64)
        summary.of_rarity[rarity] |= 1 << species


@helper
def mean_circuit_length(board: Board) -> int:
    squares = 0
    for circuit in range(CIRCUIT_COUNT):
        squares += board.routes[route_round(circuit)].length
    return squares // CIRCUIT_COUNT


@helper
def circuits_needed(summary: BoardSummary, species: int) -> int:
    """To pass all of a set, by greedy set cover."""
    for needed in range(CIRCUIT_COUNT):
        most = 0
        for circuit in range(CIRCUIT_COUNT):
            found = species & summary.on_circuit[circuit]
            if count(found) > count(most):
                most = found
        if not most:
            return needed
        species &= ~most
    return CIRCUIT_COUNT


@helper
def asking_prices(board: Board, species: int) -> int:
    """The sum of the opening bids for a set."""
    total = 0
    while species:
        total += board.prices[lowest(species)] + 1
        species = without_lowest(species)
    return total
