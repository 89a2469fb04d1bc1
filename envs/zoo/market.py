"""Deals between seats: offers of a card or none each way with cash, and auctions of spare cards."""

from zoogym.envs.core.header import NOBODY, allow
from zoogym.envs.zoo import moves, phases
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.components import ALL_SPECIES, MAX_OFFER, MAX_PRICE, NOTHING, SPECIES
from zoogym.envs.zoo.holdings import hand_over, next_among, return_to_supply, seat_after, unfinished
from zoogym.envs.zoo.state import State, Zoo
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.bits import count, has, lowest, without_lowest

MOST_COUNTED, MOST_SURPLUS = 255, 100  # so that a byte holds them


@helper
def spares_on_sale(board: Board, seller: Zoo, buyer: Zoo) -> int:
    """Those of a finished seat for which the buyer has the price plus 1,000."""
    return seller.spares & board.affordable[min(max(buyer.cash - 1, 0), MAX_PRICE)]


@helper
def list_partners(state: State, board: Board, zoo: Zoo) -> None:
    if state.offers_left <= 0 or (zoo.held and not state.finished):
        partners = ((1 << state.players) - 2) * (state.offers_left > 0)
    else:
        partners = possible_partners(state, board, zoo)
    # These five actions lie in two words.
    state.legal[moves.TRADE >> 6] |= partners << (moves.TRADE & 63)
    state.legal[(moves.TRADE >> 6) + 1] |= partners >> 64 - (moves.TRADE & 63)


@helper
def possible_partners(state: State, board: Board, zoo: Zoo) -> int:
    """A set of places after the seat whose turn it is."""
    partners = 0
    for places in range(1, state.players):
        other = state.zoos[seat_after(state, state.turn, places)]
        partners |= ((spares_on_sale(board, other, zoo) if other.place else zoo.held | other.held) != 0) << places
    return partners


@helper
def open_trade(state: State, places: int) -> None:
    state.offers_left -= 1
    state.partner = seat_after(state, state.turn, places)
    state.resume, state.phase = state.phase, phases.OFFER_GIVE


@helper
def payment_range(state: State, board: Board, partner: Zoo, taken: int) -> tuple[int, int]:
    """The least and the most that the seat whose turn it is may offer to pay."""
    least = board.prices[taken] + 1 if partner.place else -min(partner.cash, MAX_OFFER)
    return least, min(state.zoos[state.turn].cash, MAX_OFFER)


@helper
def list_offers(state: State, board: Board, zoo: Zoo) -> None:
    partner = state.zoos[state.partner]
    if state.phase == phases.OFFER_GIVE:
        allow(state.legal, moves.GIVE, (0 if partner.place else zoo.held) | (partner.held != 0) << NOTHING)
    elif state.phase == phases.OFFER_TAKE:
        cards = spares_on_sale(board, partner, zoo) if partner.place else partner.held | 1 << NOTHING
        allow(state.legal, moves.TAKE, cards & ~(1 << state.given))
    elif state.phase == phases.OFFER_CASH:
        least, most = payment_range(state, board, partner, state.taken)
        allow(state.legal, moves.NO_CASH + least, (2 << (most - least)) - 1)
        allow(state.legal, moves.CANCEL, 1)
    else:
        allow(state.legal, moves.ACCEPT, 1)
        allow(state.legal, moves.REJECT, 1)


@helper
def surplus_of(state: State, board: Board) -> int:
    """A yardstick for the open offer: what it gains the partner, in thousands.

    A duplicate counts what the bank pays for it. An only card counts its price and a premium, which grows late.
    """
    zoo, given, taken = state.zoos[state.partner], board.prices[state.given], board.prices[state.taken]
    premium = 3 + 12 // max(SPECIES - count(zoo.held), 1)
    gained = given + premium if has(ALL_SPECIES & ~zoo.held, state.given) else given >> 1
    lost = taken + premium if has(zoo.held & ~zoo.spares, state.taken) else taken >> 1
    return min(max(gained - lost + state.payment, -MOST_SURPLUS), MOST_SURPLUS)


@helper
def note_answer(state: State, board: Board, is_taken: bool) -> None:
    """No rule reads this. It is what any player at the table can remember."""
    answers, surplus = state.memory[state.partner], surplus_of(state, board)
    if is_taken:
        answers.least_taken = min(answers.least_taken, surplus) if answers.taken else surplus
        answers.taken += answers.taken < MOST_COUNTED
        answers.refusals[state.turn] = 0
    else:
        answers.most_refused = max(answers.most_refused, surplus) if answers.refused else surplus
        answers.refused += answers.refused < MOST_COUNTED
        answers.refusals[state.turn] += answers.refusals[state.turn] < MOST_COUNTED


@helper
def negotiate(state: State, board: Board, zoo: Zoo, action: int) -> None:
    if state.phase == phases.OFFER_GIVE:
        state.phase, state.given = phases.OFFER_TAKE, action - moves.GIVE
    elif state.phase == phases.OFFER_TAKE:
        state.phase, state.taken = phases.OFFER_CASH, action - moves.TAKE
    elif state.phase == phases.OFFER_CASH and action != moves.CANCEL:
        state.phase, state.seat, state.payment = phases.ANSWER, state.partner, action - moves.NO_CASH
    else:
        if state.phase == phases.ANSWER:
            note_answer(state, board, action == moves.ACCEPT)
        state.phase, state.seat = state.resume, state.turn
        if action == moves.ACCEPT:
            exchange(state, board, zoo)
            state.phase = phases.TRADED
        state.given, state.taken, state.payment = NOTHING, NOTHING, 0


@helper
def exchange(state: State, board: Board, zoo: Zoo) -> None:
    partner = state.zoos[state.partner]
    hand_over(board, zoo, partner, state.given)
    hand_over(board, partner, zoo, state.taken)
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
def open_lot(state: State, board: Board) -> None:
    while state.lot_species[state.owner] == 0:
        state.owner += 1
    owner = state.owner
    species = lowest(state.lot_species[owner])
    state.lots_left -= 1
    state.lots[owner, species] -= 1
    state.lot_species[owner] &= ~((state.lots[owner, species] == 0) << species)
    state.animal, state.price = species, board.prices[species] + 1
    state.bidders = unfinished(state) & ~(1 << owner)
    state.phase, state.seat = phases.AUCTION, next_among(state, owner, state.bidders)


@helper
def bid_or_pass(state: State, board: Board, action: int) -> None:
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
        hand_over(board, owner, buyer, state.animal)
        state.phase = phases.LOT_OVER
    else:
        state.seat = next_among(state, state.seat, state.bidders)


@helper
def keep_or_sell(state: State, board: Board, action: int) -> None:
    if action == moves.SELL:
        owner = state.zoos[state.owner]
        return_to_supply(state, board, owner, state.animal)
        owner.cash += board.prices[state.animal] >> 1
    state.phase = phases.LOT_OVER
