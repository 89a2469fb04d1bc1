"""The ZOO expert's offers, answers, swaps and bids."""

from typing import NamedTuple

from zoogym.agents.zoo.expert_values import Account, account_of, changed, worth
from zoogym.agents.zoo.expert_weights import Weights
from zoogym.envs.zoo import phases
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.components import ALL_SPECIES, MAX_OFFER, NOTHING
from zoogym.envs.zoo.holdings import seat_after
from zoogym.envs.zoo.market import payment_range, spares_on_sale
from zoogym.envs.zoo.state import State
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.intrinsics.bits import has, lowest, without_lowest

REFUSED = -1e9
LIST_PRICE_BONUS = 4  # what a plain player is taken to pay above the price for a species that it lacks


class Deal(NamedTuple):
    gain: float
    places: int  # the partner sits this many seats on
    given: int
    taken: int
    payment: int


@helper
def completes(state: State, seat: int, gained: int, lost: int) -> bool:
    zoo = state.zoos[seat]
    return (zoo.held | 1 << gained) & ~(1 << lost & ~zoo.spares) & ALL_SPECIES == ALL_SPECIES != zoo.held


@helper
def deal_gain(weights: Weights, own_gain: float, partners_gain: float) -> float:
    """Above 0 for a deal that is worth making. Harming the partner never makes up for a loss."""
    return own_gain - max(weights.envy, 0.0) * max(partners_gain, 0.0) - max(weights.margin, 0.01)


@helper
def answer_gain(state: State, board: Board, weights: Weights, own: Account) -> float:
    if completes(state, state.turn, state.taken, state.given):
        return REFUSED
    other = account_of(state, board, weights, state.turn)
    mine = worth(state, weights, changed(state, board, weights, own, state.given, state.taken), -float(state.payment))
    theirs = worth(
        state, weights, changed(state, board, weights, other, state.taken, state.given), float(state.payment)
    )
    return deal_gain(weights, mine - worth(state, weights, own, 0.0), theirs - worth(state, weights, other, 0.0))


@helper
def list_price(state: State, board: Board, partner: int, given: int, taken: int) -> int:
    """What a partner would ask who goes by the price list and never gives up a species."""
    zoo = state.zoos[partner]
    is_new = has(ALL_SPECIES & ~zoo.held, given)
    species_gained = is_new - has(zoo.held & ~zoo.spares, taken)
    if species_gained < 0:
        return MAX_OFFER + 1
    return board.prices[taken] - (board.prices[given] >> 1 - is_new) - LIST_PRICE_BONUS * species_gained + 1


@helper
def expects_list_prices(state: State) -> bool:
    """It cannot know a partner, so it takes turns at treating it as a plain player and as an expert."""
    return (state.round_number + state.offers_left - (state.phase < phases.OFFER_GIVE)) & 1 != 0


@helper
def priced(
    state: State, board: Board, weights: Weights, own: Account, other: Account, cards: tuple[int, int], to_beat: float
) -> tuple[float, int]:
    """The gain from the cheapest offer that the partner should take, and its payment.

    REFUSED may stand for any gain up to `to_beat`.
    """
    given, taken = cards
    low, most = payment_range(state, board, state.zoos[other.seat], taken)
    is_finished, is_plain = state.zoos[other.seat].place != 0, expects_list_prices(state)
    if not is_finished:
        low = max(low, list_price(state, board, other.seat, given, taken)) if is_plain else low
        if low > most or completes(state, other.seat, given, taken):
            return REFUSED, 0
    mine, my_start = changed(state, board, weights, own, taken, given), worth(state, weights, own, 0.0)
    if is_finished:  # it is no rival, and is taken to sell at the least price
        return deal_gain(weights, worth(state, weights, mine, float(low)) - my_start, 0.0), low
    if is_plain and deal_gain(weights, worth(state, weights, mine, float(low)) - my_start, 0.0) <= to_beat:
        return REFUSED, 0
    theirs, their_start = changed(state, board, weights, other, given, taken), worth(state, weights, other, 0.0)
    if not is_plain:
        high = most + 1
        while low < high:
            middle = low + high >> 1
            their_gain = worth(state, weights, theirs, -float(middle)) - their_start
            if deal_gain(weights, their_gain, worth(state, weights, mine, float(middle)) - my_start) > 0:
                high = middle
            else:
                low = middle + 1
    if low > most:
        return REFUSED, 0
    my_gain = worth(state, weights, mine, float(low)) - my_start
    return deal_gain(weights, my_gain, worth(state, weights, theirs, -float(low)) - their_start), low


@helper
def best_deal(state: State, board: Board, weights: Weights, own: Account) -> Deal:
    """The best offer that agrees with the terms chosen so far, so that it needs no memory."""
    zoo, phase, best = state.zoos[own.seat], state.phase, Deal(REFUSED, 0, NOTHING, NOTHING, 0)
    # With that much envy on both sides, no offer is worth opening: each would have to gain more than the other.
    is_hopeless = phase < phases.OFFER_GIVE and weights.envy >= 1 and not expects_list_prices(state)
    for places in range(1, state.players):
        partner = seat_after(state, own.seat, places)
        if phase >= phases.OFFER_GIVE and partner != state.partner:
            continue
        if is_hopeless and not state.zoos[partner].place:
            continue
        other, theirs = account_of(state, board, weights, partner), state.zoos[partner]
        wanted = (spares_on_sale(board, theirs, zoo) if theirs.place else theirs.held) & ~zoo.held
        gives = zoo.spares | zoo.held & ~theirs.held | 1 << NOTHING if phase < phases.OFFER_TAKE else 1 << state.given
        gives &= 1 << NOTHING if theirs.place else -1
        while gives:
            given, gives = lowest(gives), without_lowest(gives)
            takes = (wanted | has(zoo.spares, given) << NOTHING) if phase < phases.OFFER_CASH else 1 << state.taken
            while takes:
                taken, takes = lowest(takes), without_lowest(takes)
                to_beat = max(best.gain, 0.0) if phase < phases.OFFER_GIVE else best.gain
                gain, payment = priced(state, board, weights, own, other, (given, taken), to_beat)
                if gain > best.gain:
                    best = Deal(gain, places, given, taken, payment)
    return best


@helper
def best_swap(state: State, board: Board, weights: Weights, own: Account) -> Deal:
    """City card 2, where the next seat is not asked."""
    zoo, other = state.zoos[own.seat], account_of(state, board, weights, state.partner)
    start = worth(state, weights, own, 0.0) - weights.envy * worth(state, weights, other, 0.0)
    best = Deal(REFUSED, 1, NOTHING, NOTHING, 0)
    takes = state.zoos[other.seat].held if state.phase == phases.SWAP_TAKE else 1 << state.taken
    while takes:
        taken, takes, gives = lowest(takes), without_lowest(takes), int(zoo.held)
        while gives:
            given, gives = lowest(gives), without_lowest(gives)
            gain = worth(state, weights, changed(state, board, weights, own, taken, given), 0.0) - start
            gain -= weights.envy * worth(state, weights, changed(state, board, weights, other, given, taken), 0.0)
            if gain * (given != taken) > best.gain:
                best = Deal(gain * (given != taken), 1, given, taken, 0)
    return best


@helper
def bid_gain(state: State, board: Board, weights: Weights, own: Account) -> float:
    richer = changed(state, board, weights, own, state.animal, NOTHING)
    value = worth(state, weights, richer, state.price / max(weights.bid, 0.01)) - worth(state, weights, own, 0.0)
    if state.leader >= 0:  # outbidding also keeps the card from the leader
        leader = account_of(state, board, weights, state.leader)
        theirs = worth(state, weights, changed(state, board, weights, leader, state.animal, NOTHING), state.price - 1.0)
        value += weights.envy * max(theirs - worth(state, weights, leader, 0.0), 0.0)
    return value
