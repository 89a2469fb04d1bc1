"""What each legal action of ZOO does. docs/zoo.md describes each effect.

A deal is several actions and needs another seat's consent. So the effects of a step of an offer are those of the offer
so far, were it taken, and those of a bid are of winning the lot at that price. The next roll counts by its odds.
"""

from typing import Annotated, NamedTuple

from zoogym.envs.core.effects import EffectsLayout, Scale, capped
from zoogym.envs.core.header import NOBODY, WORDS
from zoogym.envs.zoo import components, moves, phases
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.components import ALL_SPECIES, BIG_LOAN, CIRCUITS, HOME, NOTHING, ROLL_ODDS
from zoogym.envs.zoo.holdings import seat_after
from zoogym.envs.zoo.odds import odds_of_getting
from zoogym.envs.zoo.state import State, Zoo
from zoogym.envs.zoo.travel import debt_of, loan_of
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import count, has, lowest, unsigned, wide, without_lowest
from zoogym.runtime.rows import Row, field

Count = Annotated[int, Scale(unit=1, typical=1)]
Few = Annotated[int, Scale(unit=1, typical=3)]
Many = Annotated[int, Scale(unit=1, typical=10)]
Squares = Annotated[int, Scale(unit=1, typical=30)]
Price = Annotated[int, Scale(unit=1000, typical=8)]
Money = Annotated[int, Scale(unit=1000, typical=18)]
Odds = Annotated[int, Scale(unit=0.01, typical=33)]
MeanSquares = Annotated[int, Scale(unit=0.1, typical=60)]
MeanPrice = Annotated[int, Scale(unit=200, typical=10)]
MeanSpecies = Annotated[int, Scale(unit=0.05, typical=30)]

MOST_SQUARES_COUNTED = 3  # of one species on a route
MOST_REFUSALS_COUNTED = 10


class Effects(Row):
    # To the deciding seat.
    species: Count = field("i1")
    species_price: Price = field("i1")
    spares_price: Price = field("i1")
    cash: Price = field("i1")
    debt: Price = field("i1")
    cash_after: Money = field("i1")
    lacking_after: Many = field("i1")
    completes: Count = field("i1")
    circuits_cleared: Count = field("i1")
    sold_out_species: Count = field("i1")
    species_still_ahead: Count = field("i1")
    # To the other side of a deal.
    partner_species: Count = field("i1")
    partner_species_price: Price = field("i1")
    partner_balance: Price = field("i1")
    partner_lacking_after: Many = field("i1")
    partner_refusals: Few = field("i1")
    # The market.
    sellers: Few = field("i1")
    buyers: Few = field("i1")
    affordable_spares: Count = field("i1")
    scarce_species: Count = field("i1")
    # The rest of the trip.
    squares_left: Squares = field("i1")
    wanted_ahead: Few = field("i1")
    wanted_price: Money = field("i1")
    cash_to_spare: Money = field("i1")
    wanted_squares: Many = field("i1")
    # The next roll.
    wanted_odds: Odds = field("i1")
    affordable_odds: Odds = field("i1")
    city_odds: Odds = field("i1")
    home_odds: Odds = field("i1")
    mean_price: MeanPrice = field("i1")
    mean_squares: MeanSquares = field("i1")
    mean_missed: MeanSpecies = field("i1")


class EffectsTable(Row):
    by_action: list[Effects] = field(Effects, moves.ACTIONS)


class Deal(NamedTuple):
    """What changes hands, as the deciding seat sees it."""

    gained: int  # a species, or NOTHING
    lost: int
    cash: int
    partner: int  # a seat, or NOBODY for the bank


@helper
def lacking_of(zoo: Zoo) -> int:
    return ALL_SPECIES & ~zoo.held


@helper
def species_changes(zoo: Zoo, gained: int, lost: int) -> tuple[int, int]:
    """As 0 or 1: whether the card that it gets is of a new species, and whether the one that it gives is its last."""
    if gained == lost:
        return 0, 0
    return has(lacking_of(zoo), gained), has(zoo.held & ~zoo.spares, lost)


@helper
def circuits_holding(board: Board, species: int) -> int:
    circuits = 0
    for circuit in range(len(CIRCUITS)):
        clockwise_route = board.routes[2 * circuit]
        circuits += (board.ahead[clockwise_route.first] & species) != 0
    return circuits


@helper
def species_ahead(board: Board, route: int, position: int) -> int:
    return 0 if route == HOME else board.ahead[board.routes[unsigned(route)].first + position]


@helper
def describe_own_side(state: State, board: Board, zoo: Zoo, deal: Deal, effects: Effects) -> None:
    gained, lost = deal.gained, deal.lost
    is_new, is_last = species_changes(zoo, gained, lost)
    lacking = lacking_of(zoo) & ~(is_new << gained) | is_last << lost
    effects.species = is_new - is_last
    effects.species_price = is_new * board.prices[gained] - is_last * board.prices[lost]
    effects.spares_price = (1 - is_new) * board.prices[gained] - (1 - is_last) * board.prices[lost]
    effects.cash = capped(deal.cash)
    effects.cash_after = capped(zoo.cash + deal.cash)
    effects.lacking_after = count(lacking)
    effects.completes = lacking == 0
    if is_new or is_last:
        sold_out = ~state.in_supply
        ahead = species_ahead(board, zoo.route, zoo.position)
        effects.circuits_cleared = circuits_holding(board, lacking_of(zoo)) - circuits_holding(board, lacking)
        effects.sold_out_species = is_new * has(sold_out, gained) - is_last * has(sold_out, lost)
        effects.species_still_ahead = is_new * has(ahead, gained) - is_last * has(ahead, lost)


@helper
def describe_partners_side(state: State, board: Board, deal: Deal, effects: Effects) -> None:
    partner = state.zoos[unsigned(deal.partner)]
    gained, lost = deal.lost, deal.gained
    is_new, is_last = species_changes(partner, gained, lost)
    # The bank sells a card at its price, and buys a spare one at half of that.
    worth_gained = board.prices[gained] >> (1 - is_new)
    worth_lost = board.prices[lost] >> (1 - is_last)
    effects.partner_species = is_new - is_last
    effects.partner_species_price = is_new * board.prices[gained] - is_last * board.prices[lost]
    effects.partner_balance = capped(worth_gained - worth_lost - deal.cash)
    effects.partner_lacking_after = count(lacking_of(partner)) - is_new + is_last
    if state.seat == state.turn:
        effects.partner_refusals = min(state.memory[deal.partner].refusals[state.seat], MOST_REFUSALS_COUNTED)


@helper
def describe_partners_cards(state: State, board: Board, zoo: Zoo, partner: Zoo, effects: Effects) -> None:
    useful_spares = partner.spares & lacking_of(zoo)
    effects.sellers = count(useful_spares)
    effects.buyers = count(zoo.spares & lacking_of(partner))
    effects.affordable_spares = count(useful_spares & board.affordable[min(zoo.cash, components.MAX_PRICE)])
    effects.scarce_species = count(partner.held & lacking_of(zoo) & ~state.in_supply)


@helper
def describe_market_for(state: State, species: int, effects: Effects) -> None:
    for seat in range(state.players):
        if seat != state.seat:
            effects.sellers += has(state.zoos[seat].spares, species)
            effects.buyers += has(lacking_of(state.zoos[seat]), species)
    effects.scarce_species = state.supply[species] == 1


@helper
def describe_trip(board: Board, route: int, position: int, wanted: int, cash: int, effects: Effects) -> None:
    ahead = wanted & species_ahead(board, route, position)
    effects.squares_left = capped(board.routes[unsigned(route)].length - position)
    effects.wanted_ahead = count(ahead)
    price = 0
    while ahead:
        price += board.prices[lowest(ahead)]
        if position == 0:
            effects.wanted_squares += min(board.routes[unsigned(route)].stock[lowest(ahead)], MOST_SQUARES_COUNTED)
        ahead = without_lowest(ahead)
    effects.wanted_price = capped(price)
    effects.cash_to_spare = capped(cash - price)


@helper
def in_units(amount: float, per_one: int) -> int:
    return capped(int(amount * per_one + 0.5))


@helper
def describe_roll(
    board: Board, route: int, position: int, vehicle: int, wanted: int, cash: int, effects: Effects
) -> None:
    first = board.routes[unsigned(route)].first + position
    squares_left = board.routes[unsigned(route)].length - position
    means = cash if cash else BIG_LOAN  # only a seat with no cash may borrow
    wanted_odds = affordable_odds = city_odds = mean_price = mean_squares = mean_missed = 0.0
    passed = 0
    for pips in range(1, 6 * (vehicle + 1) + 1):
        odds = ROLL_ODDS[unsigned(vehicle), pips]
        place = unsigned(first + min(pips, squares_left))
        square = board.squares[place]
        is_wanted = has(wanted, square)
        is_affordable = is_wanted & (board.square_prices[place] <= means)
        wanted_odds += odds * is_wanted
        affordable_odds += odds * is_affordable
        city_odds += odds * (square == components.CITY)
        mean_price += odds * is_affordable * board.square_prices[place]
        mean_squares += odds * min(pips, squares_left)
        mean_missed += odds * count(passed & ~board.ahead[place] & ~(1 << square))
        passed |= is_wanted << square
    effects.wanted_odds = in_units(wanted_odds, 100)
    effects.affordable_odds = in_units(affordable_odds, 100)
    effects.city_odds = in_units(city_odds, 100)
    effects.home_odds = in_units(odds_of_getting(squares_left, vehicle, 1), 100)
    effects.mean_price = in_units(mean_price, 5)
    effects.mean_squares = in_units(mean_squares, 10)
    effects.mean_missed = in_units(mean_missed, 20)


@helper
def describe_travel(state: State, board: Board, zoo: Zoo, action: int, effects: Effects) -> Deal:
    """Of a route, which begins on foot, or of a way to travel."""
    route, vehicle, cash = wide(zoo.route), wide(zoo.vehicle), 0
    if state.phase == phases.ROUTE:
        route = action - moves.FIRST_ROUTE
        repaid = min(zoo.cash + board.grants[route], zoo.debt)
        cash = board.grants[route] - repaid
        effects.debt = capped(-repaid)
    elif action != moves.ROLL:
        vehicle = action - moves.WALK
        cash = -wide(components.FARES[route, vehicle])
    wanted = state.in_supply & lacking_of(zoo)
    describe_trip(board, route, zoo.position, wanted, zoo.cash + cash, effects)
    describe_roll(board, route, zoo.position, vehicle, wanted, zoo.cash + cash, effects)
    return Deal(NOTHING, NOTHING, cash, NOBODY)


@helper
def describe_payment(state: State, board: Board, zoo: Zoo, action: int, effects: Effects) -> Deal:
    loan = loan_of(action)
    cash = loan - state.price
    effects.debt = debt_of(loan)
    if state.phase != phases.BUY:
        return Deal(NOTHING, NOTHING, cash, NOBODY)
    still_wanted = state.in_supply & lacking_of(zoo) & ~(1 << state.animal)
    describe_trip(board, zoo.route, zoo.position, still_wanted, zoo.cash + cash, effects)
    describe_market_for(state, state.animal, effects)
    return Deal(wide(state.animal), NOTHING, cash, NOBODY)


@helper
def deal_in_cards(state: State, board: Board, action: int) -> Deal:
    """Of an action that names cards or cash, or agrees to a deal."""
    phase, partner = state.phase, wide(state.partner)
    given, taken, animal = wide(state.given), wide(state.taken), wide(state.animal)
    if phase == phases.CATCH:
        return Deal(action - moves.FIRST_CATCH, NOTHING, 0, NOBODY)
    if phase == phases.LOSE:
        return Deal(NOTHING, action - moves.GIVE, 0, NOBODY)
    if phase == phases.OFFER_GIVE or phase == phases.SWAP_GIVE:
        return Deal(taken, action - moves.GIVE, 0, partner)
    if phase == phases.OFFER_TAKE or phase == phases.SWAP_TAKE:
        return Deal(action - moves.TAKE, given, 0, partner)
    if phase == phases.OFFER_CASH:
        return Deal(taken, given, moves.NO_CASH - action, partner)
    if phase == phases.ANSWER:
        return Deal(given, taken, wide(state.payment), wide(state.turn))
    if phase == phases.AUCTION:
        return Deal(animal, NOTHING, -wide(state.price), wide(state.owner))
    return Deal(NOTHING, animal, wide(board.prices[animal]) >> 1, NOBODY)


@helper
def describe_action(state: State, board: Board, zoo: Zoo, action: int, effects: Effects) -> Deal:
    phase = state.phase
    if action > moves.TRADE:
        partner = wide(seat_after(state, state.turn, action - moves.TRADE))
        describe_partners_cards(state, board, zoo, state.zoos[partner], effects)
        return Deal(NOTHING, NOTHING, 0, partner)
    if action in (moves.PASS, moves.REJECT, moves.CANCEL, moves.KEEP):
        return Deal(NOTHING, NOTHING, 0, NOBODY)
    if phase == phases.ROUTE or phase == phases.TRAVEL:
        return describe_travel(state, board, zoo, action, effects)
    if phase == phases.BUY or phase == phases.BAIL or phase == phases.FEE:
        return describe_payment(state, board, zoo, action, effects)
    if phase == phases.OFFER_GIVE:
        describe_partners_cards(state, board, zoo, state.zoos[state.partner], effects)
    return deal_in_cards(state, board, action)


@kernel
def write_effects(state: State, board: Board, table: EffectsTable) -> None:
    zoo = state.zoos[unsigned(state.seat)]
    for word in range(WORDS):
        legal = state.legal[word]
        while legal:
            action = 64 * word + lowest(legal)
            legal = without_lowest(legal)
            effects = table.by_action[unsigned(action)]
            deal = describe_action(state, board, zoo, action, effects)
            describe_own_side(state, board, zoo, deal, effects)
            if deal.partner != NOBODY:
                describe_partners_side(state, board, deal, effects)


LAYOUT = EffectsLayout("zoo-effects-1", Effects, EffectsTable, write_effects)
