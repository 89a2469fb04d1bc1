"""Offers between seats: a card or none each way, and cash."""

from zoogym.envs.kernel.compiler import helper
from zoogym.envs.status import allow
from zoogym.envs.zoo.holdings import hand_over, seat_after
from zoogym.envs.zoo.state import (
    ACCEPT,
    ANSWER,
    CANCEL,
    GIVE,
    NO_CASH,
    OFFER_CASH,
    OFFER_GIVE,
    OFFER_TAKE,
    REJECT,
    TAKE,
    TRADE,
    TRADED,
    State,
    Zoo,
)
from zoogym.envs.zoo.tables import MAX_OFFER, NOTHING


@helper
def list_partners(state: State, zoo: Zoo) -> None:
    partners = 0
    for places in range(1, state.players):
        partners |= (zoo.held | state.zoos[seat_after(state, state.turn, places)].held != 0) << places
    partners *= state.offers_left > 0
    # These five actions lie in two words.
    state.legal[TRADE >> 6] |= partners << (TRADE & 63)
    state.legal[(TRADE >> 6) + 1] |= partners >> 64 - (TRADE & 63)


@helper
def open_trade(state: State, places: int) -> None:
    state.offers_left -= 1
    state.partner = seat_after(state, state.turn, places)
    state.resume, state.phase = state.phase, OFFER_GIVE


@helper
def list_offers(state: State, zoo: Zoo) -> None:
    partner = state.zoos[state.partner]
    if state.phase == OFFER_GIVE:
        allow(state.legal, GIVE, zoo.held | (partner.held != 0) << NOTHING)
    elif state.phase == OFFER_TAKE:
        allow(state.legal, TAKE, (partner.held | 1 << NOTHING) & ~(1 << state.given))
    elif state.phase == OFFER_CASH:
        most_asked, most_paid = min(partner.cash, MAX_OFFER), min(zoo.cash, MAX_OFFER)
        allow(state.legal, NO_CASH - most_asked, (2 << most_asked + most_paid) - 1)
        allow(state.legal, CANCEL, 1)
    else:
        allow(state.legal, ACCEPT, 1)
        allow(state.legal, REJECT, 1)


@helper
def negotiate(state: State, zoo: Zoo, action: int) -> None:
    if state.phase == OFFER_GIVE:
        state.phase, state.given = OFFER_TAKE, action - GIVE
    elif state.phase == OFFER_TAKE:
        state.phase, state.taken = OFFER_CASH, action - TAKE
    elif state.phase == OFFER_CASH and action != CANCEL:
        state.phase, state.seat, state.payment = ANSWER, state.partner, action - NO_CASH
    else:
        state.phase, state.seat = state.resume, state.turn
        if action == ACCEPT:
            exchange(state, zoo)
            state.phase = TRADED
        state.given, state.taken, state.payment = NOTHING, NOTHING, 0


@helper
def exchange(state: State, zoo: Zoo) -> None:
    partner = state.zoos[state.partner]
    hand_over(zoo, partner, state.given)
    hand_over(partner, zoo, state.taken)
    zoo.cash -= state.payment
    partner.cash += state.payment
