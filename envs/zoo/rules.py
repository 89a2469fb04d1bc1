"""The rules of ZOO: which part decides each phase, and how turns and rounds follow each other."""

from zoogym.envs.kernel.bits import below, count, nth, unsigned
from zoogym.envs.kernel.compiler import helper, kernel
from zoogym.envs.status import NOBODY, PLAYING, allow, forbid_all
from zoogym.envs.zoo.auctions import bid_or_pass, keep_or_sell, open_auction, open_lot
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.cities import dearest, obey_card, put_underneath
from zoogym.envs.zoo.holdings import declare_winners, return_to_supply, score_by_clock
from zoogym.envs.zoo.payments import list_payments, settle_payment
from zoogym.envs.zoo.state import (
    ANSWER,
    AUCTION,
    BAIL,
    BID,
    BUY,
    CATCH,
    DICE,
    FEE,
    FIRST_CATCH,
    FIRST_ROUTE,
    GIVE,
    KEEP,
    LANDED,
    LOSE,
    LOT_OVER,
    OFFER_GIVE,
    PASS,
    ROUTE,
    SELL,
    SWAP_GIVE,
    SWAP_TAKE,
    SWAPPED,
    TAKE,
    TRADE,
    TRADED,
    TRAVEL,
    TURN_OVER,
    UNSOLD,
    State,
    Zoo,
)
from zoogym.envs.zoo.tables import HOME, NOTHING, ROUTE_COUNT
from zoogym.envs.zoo.trades import exchange, list_offers, list_partners, negotiate, open_trade
from zoogym.envs.zoo.travel import DIE_BITS, land, list_vehicles, move_pawn, set_off, start_trip, use_guide


@kernel
def list_moves(state: State, board: Board) -> None:
    forbid_all(state.legal)
    zoo, phase = state.zoos[unsigned(state.seat)], state.phase
    may_trade = False
    if OFFER_GIVE <= phase <= ANSWER:
        list_offers(state, zoo)
    elif phase == TRAVEL:
        list_vehicles(state, zoo)
        may_trade = True
    elif (phase == BUY) | (phase == BAIL) | (phase == FEE):
        list_payments(state, zoo)
        may_trade = zoo.cash < state.price
    elif phase == ROUTE:
        allow(state.legal, FIRST_ROUTE, (1 << ROUTE_COUNT) - 1)
        may_trade = True
    elif phase == AUCTION:
        allow(state.legal, BID, int(zoo.cash >= state.price))
        allow(state.legal, PASS, 1)
    elif phase == UNSOLD:
        allow(state.legal, KEEP, 1)
        allow(state.legal, SELL, 1)
    elif phase == CATCH:
        allow(state.legal, FIRST_CATCH, state.catchable)
        allow(state.legal, PASS, 1)
    elif phase == SWAP_TAKE:
        allow(state.legal, TAKE, state.zoos[state.partner].held)
        allow(state.legal, PASS, 1)
    else:
        allow(state.legal, GIVE, dearest(zoo.held) if phase == LOSE else zoo.held)
    if may_trade:
        list_partners(state, zoo)


@kernel
def apply_move(state: State, board: Board, action: int) -> None:
    zoo, phase = state.zoos[state.turn], state.phase
    if OFFER_GIVE <= phase <= ANSWER:
        negotiate(state, zoo, action)
    elif action > TRADE:
        open_trade(state, action - TRADE)
    elif phase == TRAVEL:
        set_off(state, zoo, action)
    elif (phase == BUY) | (phase == BAIL) | (phase == FEE):
        settle_payment(state, zoo, action)
    elif phase == ROUTE:
        start_trip(state, zoo, action - FIRST_ROUTE)
    elif phase == AUCTION:
        bid_or_pass(state, action)
    elif phase == UNSOLD:
        keep_or_sell(state, action)
    elif phase == CATCH:
        use_guide(state, zoo, action)
    elif phase == LOSE:
        return_to_supply(state, zoo, action - GIVE)
        state.phase = TURN_OVER
    else:
        swap(state, zoo, action)
    proceed(state, board)


@kernel
def draw_chance(state: State, noise: int) -> int:
    """A city card or a roll. The first die is the same whatever the vehicle, so paired games share luck."""
    if state.phase != DICE:
        return nth(state.next_cards, below(noise, count(state.next_cards)))
    dice = below(noise, 216)
    roll = 1 + dice // 36 | 1 + dice // 6 % 6 << DIE_BITS | 1 + dice % 6 << 2 * DIE_BITS
    return roll & (1 << DIE_BITS * (state.zoos[state.turn].vehicle + 1)) - 1


@kernel
def apply_chance(state: State, board: Board, outcome: int) -> None:
    zoo = state.zoos[state.turn]
    if state.phase == DICE:
        move_pawn(state, board, zoo, outcome)
    else:
        put_underneath(state, outcome)
        obey_card(state, zoo, outcome)
    proceed(state, board)


@helper
def swap(state: State, zoo: Zoo, action: int) -> None:
    """City card 2."""
    if action == PASS:
        state.phase = TURN_OVER
    elif state.phase == SWAP_TAKE:
        state.phase, state.taken = SWAP_GIVE, action - TAKE
    else:
        state.given = action - GIVE
        exchange(state, zoo)
        state.phase, state.given, state.taken = SWAPPED, NOTHING, NOTHING


@helper
def proceed(state: State, board: Board) -> None:
    """Leave the passing phases, for a decision, a chance event or the end."""
    while state.phase >= LANDED and state.ending == PLAYING:
        if state.phase == TURN_OVER:
            end_turn(state)
        elif state.phase == LANDED:
            land(state, board, state.zoos[state.turn])
        elif declare_winners(state):  # a lot, a swap or a trade has just moved cards
            return
        elif state.phase == LOT_OVER:
            next_lot(state)
        else:
            state.phase = state.resume if state.phase == TRADED else TURN_OVER


@helper
def end_turn(state: State) -> None:
    if state.turn + 1 < state.players:
        start_turn(state, state.turn + 1)
    elif state.round_number == state.max_rounds:
        score_by_clock(state)
    else:
        if state.to_auction == 1:
            open_auction(state)
        state.to_auction = state.to_auction - 1 if state.to_auction > 1 else state.auction_every
        next_lot(state)


@helper
def next_lot(state: State) -> None:
    """The auction's next lot; with none left, the next round."""
    state.animal, state.price, state.leader, state.bidders = NOTHING, 0, NOBODY, 0
    if state.lots_left:
        open_lot(state)
    else:
        state.round_number += 1
        start_turn(state, 0)


@helper
def start_turn(state: State, seat: int) -> None:
    zoo = state.zoos[seat]
    state.turn, state.seat, state.offers_left = seat, seat, state.offers_per_turn
    state.phase = ROUTE if zoo.route == HOME else TRAVEL
    if zoo.misses:
        zoo.misses -= 1
        state.phase = TURN_OVER
