"""The ZOO expert's offers, answers, swaps and bids.

In go a state and the seat's account, and out comes a gain or the best deal. It tries every pair of cards, and finds by
bisection the least payment that another expert would take.
"""

from typing import NamedTuple

from zoogym.agents.zoo.expert_values import ZooAccount, account_of, changed, worth
from zoogym.agents.zoo.expert_weights import ZooWeights
from zoogym.agents.zoo.greedy import price_to
from zoogym.envs.core.header import is_legal
from zoogym.envs.zoo import moves, phases
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.components import ALL_SPECIES, MAX_OFFER, NOTHING
from zoogym.envs.zoo.holdings import seat_after
from zoogym.envs.zoo.market import payment_range, spares_on_sale
from zoogym.envs.zoo.state import State, Zoo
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
    """Whether that exchange gives the seat its last species."""
    zoo = state.zoos[seat]
    gone = (1 << lost) & ~zoo.spares
    held_after = (zoo.held | 1 << gained) & ~gone & ALL_SPECIES
    return held_after == ALL_SPECIES and zoo.held != ALL_SPECIES


@helper
def deal_gain(weights: ZooWeights, own_gain: float, partners_gain: float) -> float:
    """Above 0 for a deal that is worth making. Harming the partner never makes up for a loss."""
    return own_gain - max(weights.envy, 0.0) * max(partners_gain, 0.0) - max(weights.margin, 0.01)


@helper
def answer_gain(state: State, board: Board, weights: ZooWeights, own: ZooAccount) -> float:
    if completes(state, state.turn, state.taken, state.given):
        return REFUSED
    other = account_of(state, board, weights, state.turn)
    mine = changed(state, board, weights, own, state.given, state.taken)
    theirs = changed(state, board, weights, other, state.taken, state.given)
    my_gain = worth(state, weights, mine, -float(state.payment)) - worth(state, weights, own, 0.0)
    their_gain = worth(state, weights, theirs, float(state.payment)) - worth(state, weights, other, 0.0)
    return deal_gain(weights, my_gain, their_gain)


@helper
def list_price(state: State, board: Board, partner: int, given: int, taken: int) -> int:
    """What a partner would ask who goes by the price list and never gives up a species."""
    zoo = state.zoos[partner]
    is_new = has(ALL_SPECIES & ~zoo.held, given)
    species_gained = is_new - has(zoo.held & ~zoo.spares, taken)
    if species_gained < 0:
        return MAX_OFFER + 1
    return board.prices[taken] - price_to(board, given, is_new) - LIST_PRICE_BONUS * species_gained + 1


@helper
def expects_list_prices(state: State) -> bool:
    """It cannot know a partner, so it takes turns at treating it as a plain player and as an expert."""
    offers_after_this = state.offers_left - (state.phase < phases.OFFER_GIVE)
    return ((state.round_number + offers_after_this) & 1) == 1


@helper
def priced(
    state: State,
    board: Board,
    weights: ZooWeights,
    own: ZooAccount,
    other: ZooAccount,
    cards: tuple[int, int],
    to_beat: float,
) -> tuple[float, int]:
    """The gain from the cheapest offer that the partner should take, and its payment.

    REFUSED may stand for any gain up to `to_beat`.
    """
    given, taken = cards
    partner = state.zoos[other.seat]
    low, most = payment_range(state, board, partner, taken)
    is_plain = expects_list_prices(state)
    if not partner.place:
        if is_plain:
            low = max(low, list_price(state, board, other.seat, given, taken))
        if low > most or completes(state, other.seat, given, taken):
            return REFUSED, 0
    mine = changed(state, board, weights, own, taken, given)
    my_start = worth(state, weights, own, 0.0)
    if partner.place or is_plain:
        without_envy = deal_gain(weights, worth(state, weights, mine, float(low)) - my_start, 0.0)
        if partner.place:  # it is no rival, and is taken to sell at the least price
            return without_envy, low
        if without_envy <= to_beat:
            return REFUSED, 0
    theirs = changed(state, board, weights, other, given, taken)
    their_start = worth(state, weights, other, 0.0)
    if not is_plain:
        high = most + 1
        while low < high:
            middle = (low + high) >> 1
            their_gain = worth(state, weights, theirs, -float(middle)) - their_start
            my_gain = worth(state, weights, mine, float(middle)) - my_start
            if deal_gain(weights, their_gain, my_gain) > 0:
                high = middle
            else:
                low = middle + 1
    if low > most:
        return REFUSED, 0
    my_gain = worth(state, weights, mine, float(low)) - my_start
    their_gain = worth(state, weights, theirs, -float(low)) - their_start
    return deal_gain(weights, my_gain, their_gain), low


@helper
def legal_cards(state: State, first_action: int) -> int:
    """The set of species, with NOTHING, that the decision at hand may name. A habit may have taken some out."""
    return (state.legal[first_action >> 6] >> (first_action & 63)) & (ALL_SPECIES | 1 << NOTHING)


@helper
def cards_to_give(state: State, zoo: Zoo, partner: Zoo) -> int:
    """A set of species, with NOTHING."""
    gives = zoo.spares | (zoo.held & ~partner.held) | 1 << NOTHING
    if state.phase == phases.OFFER_GIVE:
        gives &= legal_cards(state, moves.GIVE)
    if state.phase >= phases.OFFER_TAKE:
        gives = 1 << state.given
    if partner.place:  # it only sells
        gives &= 1 << NOTHING
    return gives


@helper
def cards_to_take(state: State, zoo: Zoo, wanted: int, given: int) -> int:
    """The same. Only a spare is given for cash alone."""
    if state.phase >= phases.OFFER_CASH:
        return 1 << state.taken
    takes = wanted | has(zoo.spares, given) << NOTHING
    return takes & legal_cards(state, moves.TAKE) if state.phase == phases.OFFER_TAKE else takes


@helper
def best_deal(state: State, board: Board, weights: ZooWeights, own: ZooAccount) -> Deal:
    """The best offer that agrees with the terms chosen so far, so that it needs no memory."""
    zoo = state.zoos[own.seat]
    is_open = state.phase >= phases.OFFER_GIVE
    # With that much envy on both sides, no offer is worth opening: each would have to gain more than the other.
    is_hopeless = not is_open and weights.envy >= 1 and not expects_list_prices(state)
    best = Deal(REFUSED, 0, NOTHING, NOTHING, 0)
    for places in range(1, state.players):
        seat = seat_after(state, own.seat, places)
        partner = state.zoos[seat]
        is_possible = seat == state.partner if is_open else is_legal(state.legal, moves.TRADE + places)
        if not is_possible:
            continue
        if is_hopeless and not partner.place:
            continue
        other = account_of(state, board, weights, seat)
        on_offer = spares_on_sale(board, partner, zoo) if partner.place else partner.held
        gives = cards_to_give(state, zoo, partner)
        while gives:
            given = lowest(gives)
            gives = without_lowest(gives)
            takes = cards_to_take(state, zoo, on_offer & ~zoo.held, given)
            while takes:
                taken = lowest(takes)
                takes = without_lowest(takes)
                to_beat = best.gain if is_open else max(best.gain, 0.0)
                gain, payment = priced(state, board, weights, own, other, (given, taken), to_beat)
                if gain > best.gain:
                    best = Deal(gain, places, given, taken, payment)
    return best


@helper
def best_swap(state: State, board: Board, weights: ZooWeights, own: ZooAccount) -> Deal:
    """City card 2, where the next seat is not asked."""
    other = account_of(state, board, weights, state.partner)
    start = worth(state, weights, own, 0.0) - weights.envy * worth(state, weights, other, 0.0)
    best = Deal(REFUSED, 1, NOTHING, NOTHING, 0)
    takes = legal_cards(state, moves.TAKE) if state.phase == phases.SWAP_TAKE else 1 << state.taken
    while takes:
        taken = lowest(takes)
        takes = without_lowest(takes)
        gives = legal_cards(state, moves.GIVE) if state.phase == phases.SWAP_GIVE else int(state.zoos[own.seat].held)
        while gives:
            given = lowest(gives)
            gives = without_lowest(gives)
            gain = 0.0
            if given != taken:
                mine = worth(state, weights, changed(state, board, weights, own, taken, given), 0.0)
                theirs = worth(state, weights, changed(state, board, weights, other, given, taken), 0.0)
                gain = mine - start - weights.envy * theirs
            if gain > best.gain:
                best = Deal(gain, 1, given, taken, 0)
    return best


@helper
def bid_gain(state: State, board: Board, weights: ZooWeights, own: ZooAccount) -> float:
    richer = changed(state, board, weights, own, state.animal, NOTHING)
    felt_price = state.price / max(weights.bid, 0.01)
    gain = worth(state, weights, richer, felt_price) - worth(state, weights, own, 0.0)
    if state.leader >= 0:  # outbidding also keeps the card from the leader
        leader = account_of(state, board, weights, state.leader)
        richer_leader = changed(state, board, weights, leader, state.animal, NOTHING)
        leaders_gain = worth(state, weights, richer_leader, state.price - 1.0) - worth(state, weights, leader, 0.0)
        gain += weights.envy * max(leaders_gain, 0.0)
    return gain
