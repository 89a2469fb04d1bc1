"""Auctions of spare cards."""

from zoogym.envs.kernel.bits import has, lowest, without_lowest
from zoogym.envs.kernel.compiler import helper
from zoogym.envs.status import NOBODY
from zoogym.envs.zoo.holdings import hand_over, next_seat, return_to_supply
from zoogym.envs.zoo.state import AUCTION, BID, LOT_OVER, SELL, UNSOLD, State
from zoogym.envs.zoo.tables import PRICES


@helper
def open_auction(state: State) -> None:
    """Fix the lots: every card beyond an owner's first of its species."""
    state.owner = 0
    for seat in range(state.players):
        spares = state.lot_species[seat] = state.zoos[seat].spares
        while spares:
            lots = state.zoos[seat].cards[lowest(spares)] - 1
            state.lots[seat, lowest(spares)] = lots
            state.lots_left += lots
            spares = without_lowest(spares)


@helper
def open_lot(state: State) -> None:
    while state.lot_species[state.owner] == 0:
        state.owner += 1
    owner = state.owner
    species = lowest(state.lot_species[owner])
    state.lots_left -= 1
    state.lots[owner, species] -= 1
    state.lot_species[owner] &= ~((state.lots[owner, species] == 0) << species)
    state.animal, state.price = species, PRICES[species] + 1
    state.bidders = (1 << state.players) - 1 - (1 << owner)
    state.phase, state.seat = AUCTION, next_seat(state, owner)


@helper
def bid_or_pass(state: State, action: int) -> None:
    if action == BID:
        state.leader = state.seat
        state.price += 1
    else:
        state.bidders &= ~(1 << state.seat)
    if state.bidders == 0:
        state.phase, state.seat = UNSOLD, state.owner
    elif state.leader != NOBODY and state.bidders == 1 << state.leader:
        owner, buyer = state.zoos[state.owner], state.zoos[state.leader]
        buyer.cash -= state.price - 1
        owner.cash += state.price - 1
        hand_over(owner, buyer, state.animal)
        state.phase = LOT_OVER
    else:
        state.seat = next_seat(state, state.seat)
        while not has(state.bidders, state.seat):
            state.seat = next_seat(state, state.seat)


@helper
def keep_or_sell(state: State, action: int) -> None:
    if action == SELL:
        owner = state.zoos[state.owner]
        return_to_supply(state, owner, state.animal)
        owner.cash += PRICES[state.animal] >> 1
    state.phase = LOT_OVER
