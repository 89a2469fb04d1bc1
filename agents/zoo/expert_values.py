"""What a zoo is worth to the ZOO expert.

Worth depends on a seat's own cards and cash, and otherwise only on things that no trade changes. The expert
takes no trade that lowers it, so no cycle of trades can leave the expert poorer.
"""

import math
from typing import NamedTuple

from zoogym.agents.zoo.expert_weights import Weights
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.components import ALL_SPECIES, NOTHING, ROUTES
from zoogym.envs.zoo.state import State
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.bits import count, has, lowest, unsigned, without_lowest

WORLD = ROUTES.index((("world",), "cw"))


class Account(NamedTuple):
    seat: int
    need: float  # of all the lacking species
    prices: int  # their total price
    funds: int  # cash less debt
    spares: int  # cards
    spare_prices: int


@helper
def need_of(state: State, board: Board, weights: Weights, seat: int, species: int) -> float:
    zoo = state.zoos[seat]
    ahead = board.ahead[board.routes[zoo.route].first + zoo.position]
    need = weights.species + weights.rarity / max(board.routes[WORLD].stock[unsigned(species)], 1)
    if not has(state.in_supply, species):
        return max(need + weights.sold_out, 0.01)
    return max(need * (1 - weights.in_sight * has(ahead, species)), 0.01)


@helper
def account_of(state: State, board: Board, weights: Weights, seat: int) -> Account:
    zoo = state.zoos[seat]
    need, prices, lacking = 0.0, 0, ALL_SPECIES & ~zoo.held
    while lacking:
        need += need_of(state, board, weights, seat, lowest(lacking))
        prices, lacking = prices + board.prices[lowest(lacking)], without_lowest(lacking)
    spares, spare_prices, species = 0, 0, int(zoo.spares)
    while species:
        extra = zoo.cards[lowest(species)] - 1
        spares, spare_prices = spares + extra, spare_prices + extra * board.prices[lowest(species)]
        species = without_lowest(species)
    return Account(seat, need, prices, zoo.cash - zoo.debt, spares, spare_prices)


@helper
def changed(state: State, board: Board, weights: Weights, account: Account, gained: int, lost: int) -> Account:
    """After one card or NOTHING comes in, and another goes out."""
    seat, need, prices, funds, spares, spare_prices = account
    zoo = state.zoos[seat]
    for species, sign, is_spare in ((gained, 1, has(zoo.held, gained)), (lost, -1, has(zoo.spares, lost))):
        if is_spare:
            spares, spare_prices = spares + sign, spare_prices + sign * board.prices[species]
        elif species != NOTHING:
            need, prices = (
                need - sign * need_of(state, board, weights, seat, species),
                prices - sign * board.prices[species],
            )
    return Account(seat, need, prices, funds, spares, spare_prices)


@helper
def worth(state: State, weights: Weights, account: Account, paid: float) -> float:
    funds, need = account.funds - paid, max(account.need, 0.0)
    value = weights.surplus * funds - weights.shortfall * max(account.prices + weights.reserve - funds, 0.0)
    value += weights.spare * math.sqrt(account.spares) * (state.offers_per_turn > 0)
    return value + weights.spare_price * account.spare_prices - need - weights.endgame * math.sqrt(need)


@helper
def cornering(state: State, weights: Weights, seat: int, species: int) -> float:
    """What it is worth to take the supply's last card, until an auction frees it again."""
    if state.supply[species] != 1 or not has(state.zoos[seat].held, species):
        return 0.0
    closeness = 0.0
    for rival in range(state.players):
        lacking = ALL_SPECIES & ~state.zoos[rival].held
        if has(lacking, species):
            closeness = max(closeness, 1 / count(lacking))
    return weights.corner * closeness * (min(state.to_auction, 30) if state.to_auction else 30) / 10


@helper
def card_value(state: State, board: Board, weights: Weights, account: Account, species: int, paid: float) -> float:
    """The gain from a card of the supply at that price."""
    richer = changed(state, board, weights, account, species, NOTHING)
    gain = worth(state, weights, richer, paid) - worth(state, weights, account, 0.0)
    return gain + cornering(state, weights, account.seat, species)
