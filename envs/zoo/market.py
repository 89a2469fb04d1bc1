"""Deals between seats: offers of a card or none each way with cash, and auctions of spare cards."""

from zoogym.envs.core.header import NOBODY, allow
from zoogym.envs.kernel.bits import has, lowest, without_lowest
from zoogym.envs.kernel.compiler import helper
from zoogym.envs.zoo import moves, phases
from zoogym.envs.zoo.components import MAX_OFFER, NOTHING, PRICES
from zoogym.envs.zoo.holdings import hand_over, next_seat, return_to_supply, seat_after
from zoogym.envs.zoo.state import State, Zoo


@helper
def list_partners(state: State, zoo: Zoo) -> None:
    partners = 0
    for places in range(1, state.players):
        partners |= (zoo.held | state.zoos[seat_after(state, state.turn, places)].held != 0) << places
    partners *= state.offers_left > 0
    # These five actions lie in two words.
    state.legal[moves.TRADE >> 6] |= partners << (moves.TRADE & 63)
    state.legal[(moves.TRADE >> 6) + 1] |= partners >> 64 - (moves.TRADE & 63)


@helper
def open_trade(state: State, places: int) -> None:
    state.offers_left -= 1
    state.partner = seat_after(state, state.turn, places)
    state.resume, state.phase = state.phase, phases.OFFER_GIVE


@helper
def list_offers(state: State, zoo: Zoo) -> None:
    partner = state.zoos[state.partner]
    if state.phase == phases.OFFER_GIVE:
        allow(state.legal, moves.GIVE, zoo.held | (partner.held != 0) << NOTHING)
    elif state.phase == phases.OFFER_TAKE:
        allow(state.legal, moves.TAKE, (partner.held | 1 << NOTHING) & ~(1 << state.given))
    elif state.phase == phases.OFFER_CASH:
        most_asked, most_paid = min(partner.cash, MAX_OFFER), min(zoo.cash, MAX_OFFER)
        allow(state.legal, moves.NO_CASH - most_asked, (2 << most_asked + most_paid) - 1)
        allow(state.legal, moves.CANCEL, 1)
    else:
        allow(state.legal, moves.ACCEPT, 1)
        allow(state.legal, moves.REJECT, 1)


@helper
def negotiate(state: State, zoo: Zoo, action: int) -> None:
    if state.phase == phases.OFFER_GIVE:
        state.phase, state.given = phases.OFFER_TAKE, action - moves.GIVE
    elif state.phase == phases.OFFER_TAKE:
        state.phase, state.taken = phases.OFFER_CASH, action - moves.TAKE
    elif state.phase == phases.OFFER_CASH and action != moves.CANCEL:
        state.phase, state.seat, state.payment = phases.ANSWER, state.partner, action - moves.NO_CASH
    else:
        state.phase, state.seat = state.resume, state.turn
        if action == moves.ACCEPT:
            exchange(state, zoo)
            state.phase = phases.TRADED
        state.given, state.taken, state.payment = NOTHING, NOTHING, 0


@helper
def exchange(state: State, zoo: Zoo) -> None:
    partner = state.zoos[state.partner]
    hand_over(zoo, partner, state.given)
    hand_over(partner, zoo, state.taken)
    zoo.cash -= state.payment
    partner.cash += state.payment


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
    state.phase, state.seat = phases.AUCTION, next_seat(state, owner)


@helper
def bid_or_pass(state: State, action: int) -> None:
    if action == moves.BID:
        state.leader = state.seat
        state.price += 1
    else:
        state.bidders &= ~(1 << state.seat)
    if state.bidders == 0:
        state.phase, state.seat = phases.UNSOLD, state.owner
    elif state.leader != NOBODY and state.bidders == 1 << state.leader:
        owner, buyer = state.zoos[state.owner], state.zoos[state.leader]
        buyer.cash -= state.price - 1
        owner.cash += state.price - 1
        hand_over(owner, buyer, state.animal)
        state.phase = phases.LOT_OVER
    else:
        state.seat = next_seat(state, state.seat)
        while not has(state.bidders, state.seat):
            state.seat = next_seat(state, state.seat)


@helper
def keep_or_sell(state: State, action: int) -> None:
    if action == moves.SELL:
        owner = state.zoos[state.owner]
        return_to_supply(state, owner, state.animal)
        owner.cash += PRICES[state.animal] >> 1
    state.phase = phases.LOT_OVER
