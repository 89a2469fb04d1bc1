"""The rules of ZOO: which part decides each phase, and how turns and rounds follow each other."""

from zoogym.envs.core.header import NOBODY, PLAYING, ChanceOutcomes, add_outcome, allow, forbid_all
from zoogym.envs.zoo import market, moves, phases, travel
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.cities import dearest, obey_card, put_underneath
from zoogym.envs.zoo.components import DIE_BITS, HOME, NOTHING, ROLL_ODDS, ROUTE_COUNT
from zoogym.envs.zoo.holdings import declare_winners, merit_of, return_to_supply, score_by_clock
from zoogym.envs.zoo.state import State, Zoo
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import below, count, has, lowest, nth, unsigned, without_lowest


@kernel
def list_moves(state: State, board: Board) -> None:
    forbid_all(state.legal)
    zoo, phase = state.zoos[unsigned(state.seat)], state.phase
    may_trade = False
    if phases.OFFER_GIVE <= phase <= phases.ANSWER:
        market.list_offers(state, board, zoo)
    elif phase == phases.TRAVEL:
        travel.list_vehicles(state, zoo)
        may_trade = True
    elif (phase == phases.BUY) | (phase == phases.BAIL) | (phase == phases.FEE):
        travel.list_payments(state, zoo)
        may_trade = zoo.cash < state.price
    elif phase == phases.ROUTE:
        allow(state.legal, moves.FIRST_ROUTE, (1 << ROUTE_COUNT) - 1)
        may_trade = True
    elif phase == phases.AUCTION:
        allow(state.legal, moves.BID, int(zoo.cash >= state.price))
        allow(state.legal, moves.PASS, 1)
    elif phase == phases.UNSOLD:
        allow(state.legal, moves.KEEP, 1)
        allow(state.legal, moves.SELL, int(not zoo.place))
    elif phase == phases.CATCH:
        allow(state.legal, moves.FIRST_CATCH, state.catchable)
        allow(state.legal, moves.PASS, 1)
    elif phase == phases.SWAP_TAKE:
        allow(state.legal, moves.TAKE, state.zoos[state.partner].held)
        allow(state.legal, moves.PASS, 1)
    else:
        allow(state.legal, moves.GIVE, dearest(board, zoo.held) if phase == phases.LOSE else zoo.held)
    if may_trade:
        market.list_partners(state, board, zoo)


@kernel
def apply_move(state: State, board: Board, action: int) -> None:
    zoo, phase = state.zoos[state.turn], state.phase
    if phases.OFFER_GIVE <= phase <= phases.ANSWER:
        market.negotiate(state, board, zoo, action)
    elif action > moves.TRADE:
        market.open_trade(state, action - moves.TRADE)
    elif phase == phases.TRAVEL:
        travel.set_off(state, zoo, action)
    elif (phase == phases.BUY) | (phase == phases.BAIL) | (phase == phases.FEE):
        travel.settle_payment(state, board, zoo, action)
    elif phase == phases.ROUTE:
        travel.start_trip(state, board, zoo, action - moves.FIRST_ROUTE)
    elif phase == phases.AUCTION:
        market.bid_or_pass(state, board, action)
    elif phase == phases.UNSOLD:
        market.keep_or_sell(state, board, action)
    elif phase == phases.CATCH:
        travel.use_guide(state, board, zoo, action)
    elif phase == phases.LOSE:
        return_to_supply(state, board, zoo, action - moves.GIVE)
        state.phase = phases.TURN_OVER
    else:
        swap(state, board, zoo, action)
    proceed(state, board)


@kernel
def list_chances(state: State, board: Board, out: ChanceOutcomes) -> None:
    if state.phase == phases.DICE:
        vehicle = state.zoos[state.turn].vehicle
        for pips in range(vehicle + 1, 6 * vehicle + 7):
            number = moves.FIRST_ROLL[vehicle] + pips - vehicle - 1
            add_outcome(out, number, moves.ROLLS[number], ROLL_ODDS[vehicle, pips])
        return
    cards = int(state.next_cards)
    while cards:
        add_outcome(out, moves.FIRST_CARD + lowest(cards), lowest(cards), 1 / count(state.next_cards))
        cards = without_lowest(cards)


@kernel
def draw_chance(state: State, noise: int) -> int:
    """A city card or a roll. The first die is the same whatever the vehicle, so paired games share luck."""
    if state.phase != phases.DICE:
        return nth(state.next_cards, below(noise, count(state.next_cards)))
    dice = below(noise, 216)
    roll = 1 + dice // 36 | 1 + dice // 6 % 6 << DIE_BITS | 1 + dice % 6 << 2 * DIE_BITS
    return roll & (1 << DIE_BITS * (state.zoos[state.turn].vehicle + 1)) - 1


@kernel
def apply_chance(state: State, board: Board, outcome: int) -> None:
    zoo = state.zoos[state.turn]
    if state.phase == phases.DICE:
        travel.move_pawn(state, board, zoo, outcome)
    else:
        put_underneath(state, outcome)
        obey_card(state, zoo, outcome)
    proceed(state, board)


@kernel
def merit(state: State, board: Board, seat: int) -> int:
    return merit_of(state, board, seat)


@kernel
def clear_stale(state: State) -> None:
    """Zeroes what a state keeps from earlier phases, which is no part of its position."""
    if state.seat == NOBODY:
        state.phase = 0
    if not has(phases.WITH_PARTNER, state.phase):
        state.partner = 0
    if not has(phases.OFFERING, state.phase):
        state.resume = 0
    if not has(phases.AT_AUCTION, state.phase):
        state.owner = 0
    state.stream = 0  # it follows from the phase and the turn


@helper
def swap(state: State, board: Board, zoo: Zoo, action: int) -> None:
    """City card 2."""
    if action == moves.PASS:
        state.phase = phases.TURN_OVER
    elif state.phase == phases.SWAP_TAKE:
        state.phase, state.taken = phases.SWAP_GIVE, action - moves.TAKE
    else:
        state.given = action - moves.GIVE
        market.exchange(state, board, zoo)
        state.phase, state.given, state.taken = phases.SWAPPED, NOTHING, NOTHING


@helper
def proceed(state: State, board: Board) -> None:
    """Leave the passing phases, for a decision, a chance event or the end."""
    while state.phase >= phases.LANDED and state.ending == PLAYING:
        if state.phase == phases.TURN_OVER:
            end_turn(state, board)
        elif state.phase == phases.LANDED:
            travel.land(state, board, state.zoos[state.turn])
        elif declare_winners(state):  # a lot, a swap or a trade has just moved cards
            return
        elif state.phase == phases.LOT_OVER:
            next_lot(state, board)
        else:
            goes_on = state.phase == phases.TRADED and not state.zoos[state.turn].place
            state.phase = state.resume if goes_on else phases.TURN_OVER


@helper
def end_turn(state: State, board: Board) -> None:
    if state.turn + 1 < state.players:
        start_turn(state, state.turn + 1)
    elif state.round_number == state.max_rounds:
        score_by_clock(state, board)
    else:
        if state.to_auction == 1:
            market.open_auction(state)
        state.to_auction = state.to_auction - 1 if state.to_auction > 1 else state.auction_every
        next_lot(state, board)


@helper
def next_lot(state: State, board: Board) -> None:
    """The auction's next lot; with none left, the next round."""
    state.animal, state.price, state.leader, state.bidders = NOTHING, 0, NOBODY, 0
    if state.lots_left:
        market.open_lot(state, board)
    else:
        state.round_number += 1
        start_turn(state, 0)


@helper
def start_turn(state: State, seat: int) -> None:
    zoo = state.zoos[seat]
    state.turn, state.seat, state.offers_left = seat, seat, state.offers_per_turn
    state.phase = phases.ROUTE if zoo.route == HOME else phases.TRAVEL
    if zoo.misses | zoo.place:
        zoo.misses -= zoo.misses > 0
        state.phase = phases.TURN_OVER
