"""What a zoo is worth to the ZOO expert.

Worth depends on a seat's own cards and cash, and otherwise only on things that no trade changes. The expert
takes no trade that lowers it, so no cycle of trades can leave the expert poorer.
"""

import math
from typing import NamedTuple

from zoogym.agents.zoo.expert_weights import ZooWeights
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.components import ALL_SPECIES, NOTHING, ROUTES
from zoogym.envs.zoo.state import State
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.bits import count, has, lowest, unsigned, without_lowest

WORLD = ROUTES.index((("world",), "cw"))


class ZooAccount(NamedTuple):
    seat: int
    need: float  # of all the lacking species
    prices: int  # their total price
    funds: int  # cash less debt
    spares: int  # cards
    spare_prices: int


@helper
def need_of(state: State, board: Board, weights: ZooWeights, seat: int, species: int) -> float:
    """What lacking the species costs."""
    zoo = state.zoos[seat]
    ahead = board.ahead[board.routes[zoo.route].first + zoo.position]
    need = weights.species + weights.rarity / max(board.routes[WORLD].stock[unsigned(species)], 1)
    if not has(state.in_supply, species):
        return max(need + weights.sold_out, 0.01)
    return max(need * (1 - weights.in_sight * has(ahead, species)), 0.01)


@helper
def account_of(state: State, board: Board, weights: ZooWeights, seat: int) -> ZooAccount:
    zoo = state.zoos[seat]
    need = 0.0
    prices = 0
    lacking = ALL_SPECIES & ~zoo.held
    while lacking:
        species = lowest(lacking)
        lacking = without_lowest(lacking)
        need += need_of(state, board, weights, seat, species)
        prices += board.prices[species]
    spares, spare_prices = 0, 0
    spare_species = int(zoo.spares)
    while spare_species:
        species = lowest(spare_species)
        spare_species = without_lowest(spare_species)
        extra = zoo.cards[species] - 1
        spares += extra
        spare_prices += extra * board.prices[species]
    return ZooAccount(seat, need, prices, zoo.cash - zoo.debt, spares, spare_prices)


@helper
def changed(state: State, board: Board, weights: ZooWeights, account: ZooAccount, gained: int, lost: int) -> ZooAccount:
    """After one card or NOTHING comes in, and another goes out."""
    seat, need, prices, funds, spares, spare_prices = account
    zoo = state.zoos[seat]
    if has(zoo.held, gained):
        spares += 1
        spare_prices += board.prices[gained]
    elif gained != NOTHING:
        need -= need_of(state, board, weights, seat, gained)
        prices -= board.prices[gained]
    if has(zoo.spares, lost):
        spares -= 1
        spare_prices -= board.prices[lost]
    elif lost != NOTHING:
        need += need_of(state, board, weights, seat, lost)
        prices += board.prices[lost]
    return ZooAccount(seat, need, prices, funds, spares, spare_prices)


@helper
def worth(state: State, weights: ZooWeights, account: ZooAccount, paid: float) -> float:
    """In turns, once the seat has paid so much."""
    funds = account.funds - paid
    shortfall = max(account.prices + weights.reserve - funds, 0.0)
    need = max(account.need, 0.0)
    value = weights.surplus * funds - weights.shortfall * shortfall
    if state.offers_per_turn > 0:
        value += weights.spare * math.sqrt(account.spares)
    return value + weights.spare_price * account.spare_prices - need - weights.endgame * math.sqrt(need)


@helper
def cornering(state: State, weights: ZooWeights, seat: int, species: int) -> float:
    """What it is worth to take the supply's last card, until an auction frees it again."""
    if state.supply[species] != 1 or not has(state.zoos[seat].held, species):
        return 0.0
    closeness = 0.0
    for rival in range(state.players):
        lacking = ALL_SPECIES & ~state.zoos[rival].held
        if has(lacking, species):
            closeness = max(closeness, 1 / count(lacking))
    rounds = min(state.to_auction, 30) if state.to_auction else 30
    return weights.corner * closeness * rounds / 10


@helper
def card_value(
    state: State, board: Board, weights: ZooWeights, account: ZooAccount, species: int, paid: float
) -> float:
    """The gain from a card of the supply at that price."""
    richer = changed(state, board, weights, account, species, NOTHING)
    gain = worth(state, weights, richer, paid) - worth(state, weights, account, 0.0)
    return gain + cornering(state, weights, account.seat, species)
