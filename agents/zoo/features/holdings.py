"""The inputs about a seat's cards and the house rules. Few moves change them, so a search sums them once."""

import math

import numpy as np

from zoogym.agents.networks.inputs import add_amount, add_flag, add_input, add_set
from zoogym.agents.networks.mlp import Activations
from zoogym.agents.zoo.features import layout
from zoogym.agents.zoo.measures.board import (
    RARITIES,
    USUAL_PRICES,
    BoardSummary,
    asking_prices,
    circuits_needed,
    mean_circuit_length,
)
from zoogym.agents.zoo.measures.reputations import UNKNOWN, reputation_at
from zoogym.agents.zoo.measures.rivals import RivalFacts
from zoogym.agents.zoo.measures.seat import SeatFacts
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.components import GRANTS, TRIP_SIZES
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.bits import count, has, lowest, without_lowest

USUAL_GRANTS = np.array(list(GRANTS.values()))  # [size of trip]
ROUTE_OF_SIZE = np.array([TRIP_SIZES.index(size) for size in range(len(GRANTS))])


@helper
def describe_cards(own: SeatFacts, board: Board, out: Activations) -> int:
    """Gives the price of all that the seat lacks."""
    prices = 0
    lacking = own.lacking
    while lacking:
        species = lowest(lacking)
        lacking = without_lowest(lacking)
        block = layout.SOLD_OUT if has(own.sold_out, species) else layout.WANTED
        add_input(out, block + species, 1.0)
        prices += board.prices[species]
    cornered = own.spares & own.sold_out
    add_set(out, layout.SCARCE, own.scarce, 0.5)
    add_set(out, layout.AT_RIVAL, own.at_rival, 1.0)
    add_set(out, layout.UNDER_HAMMER, own.under_hammer, 1.0)
    add_set(out, layout.SPARE, own.spares & ~own.sold_out, 1.0)
    add_set(out, layout.CORNERED, cornered, 1.0)
    add_set(out, layout.LEADER_LACKS, own.leader_lacks, 0.5)
    add_input(out, layout.SOLD_OUT_COUNT, count(own.lacking & own.sold_out) * 0.5)
    add_input(out, layout.CORNERED_COUNT, count(cornered) * 0.5)
    add_input(out, layout.SPARE_CARDS, own.spare_cards * 0.3)
    add_input(out, layout.PRICE_LACKING, prices * 0.03)
    add_amount(out, layout.LACKING, count(own.lacking))
    return prices


@helper
def describe_market(own: SeatFacts, rivals: RivalFacts, board: Board, summary: BoardSummary, out: Activations) -> None:
    in_demand = rivals.demanded | rivals.fought_over
    to_find = own.lacking & ~rivals.at_rivals
    add_set(out, layout.CONTESTED, rivals.contested, 1.0)
    add_set(out, layout.DEMANDED, rivals.demanded, 1.0)
    add_set(out, layout.FOUGHT_OVER, rivals.fought_over, 1.0)
    add_amount(out, layout.SHUT_OUT, count(own.lacking & own.sold_out))
    add_amount(out, layout.SHUTS_OUT, count(in_demand & own.sold_out))
    add_amount(out, layout.CONTESTS, count(rivals.contested))
    add_amount(out, layout.LOTS_BILL, asking_prices(board, rivals.at_rivals))
    add_amount(out, layout.LOTS_INCOME, asking_prices(board, in_demand))
    add_amount(out, layout.TO_FIND, count(to_find))
    add_input(out, layout.CIRCUITS_NEEDED + circuits_needed(summary, to_find), 1.0)


@helper
def log_ratio(amount: int, usual: int) -> float:
    return math.log((amount + 2) / (usual + 2))


@helper
def describe_repricing(board: Board, repriced: int, first_input: int, out: Activations) -> None:
    difference, ratio = 0.0, 0.0
    while repriced:
        species = lowest(repriced)
        repriced = without_lowest(repriced)
        difference += board.prices[species] - USUAL_PRICES[species]
        ratio += log_ratio(board.prices[species], USUAL_PRICES[species])
    add_input(out, first_input, difference * 0.06)
    add_input(out, first_input + 1, ratio * 0.5)


@helper
def describe_house_rules(own: SeatFacts, board: Board, summary: BoardSummary, out: Activations) -> None:
    """At the default options all of these inputs are 0."""
    wanted = own.lacking & ~own.sold_out
    if summary.repriced:
        groups = wanted, own.lacking & own.sold_out, own.at_rival, own.spares
        for group in range(len(groups)):
            describe_repricing(board, groups[group] & summary.repriced, layout.REPRICING + 2 * group, out)
    for size in range(len(USUAL_GRANTS)):
        add_input(out, layout.GRANT + size, log_ratio(board.grants[ROUTE_OF_SIZE[size]], USUAL_GRANTS[size]))
    if not board.is_default:
        add_amount(out, layout.CIRCUIT_LENGTH, mean_circuit_length(board))
        for rarity in range(RARITIES):
            add_input(out, layout.RARITY + rarity, math.sqrt(count(wanted & summary.of_rarity[rarity])) * 0.7)


@helper
def describe_reputations(reputations: int, seat: int, players: int, out: Activations) -> None:
    if not reputations:
        return
    for other in range(players):
        reputation = reputation_at(reputations, other)
        block = layout.OWN_REPUTATION if other == seat else layout.RIVALS_REPUTATIONS
        add_flag(out, block + reputation, reputation != UNKNOWN)
