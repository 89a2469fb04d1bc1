"""What a planning policy's network is told about one seat: the inputs of `zoo-seat-1`, its rivals, and the board."""

import math

import numpy as np

from zoogym.agents.networks.inputs import Inputs, add_amount, add_input, add_set
from zoogym.agents.networks.mlp import Signals
from zoogym.agents.search.planning.planner import Memo
from zoogym.agents.zoo.features import seat as first
from zoogym.agents.zoo.planning.reputations import REPUTATIONS, UNKNOWN, reputations_of
from zoogym.agents.zoo.planning.rivals import NONE, RICH, Forecast, Rivals, rivals_of
from zoogym.envs.core.header import NOBODY
from zoogym.envs.zoo import phases
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.components import (
    ANIMALS,
    BIG_LOAN,
    CARDS,
    CIRCUITS,
    FARES,
    GRANTS,
    HOME,
    PLANE,
    ROLL_ODDS,
    SPECIES,
    TRIP_SIZES,
)
from zoogym.envs.zoo.state import State
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.calls import by_address
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import count, has, lowest, unsigned, without_lowest
from zoogym.runtime.simd.vectors import places_of

LAYOUT, OLDER_LAYOUT = "zoo-seat-3", "zoo-seat-2"
HOLDINGS, SITUATION = 1, 2  # the two halves of a seat's inputs; few moves change the first
RARITIES = 6  # a species stands on every 4th square of its best circuit or more often, on every 8th, and so on
# In `Memo.facts`: sets of species.
IS_SURVEYED, REPRICED, ON_CIRCUIT, OF_RARITY = 0, 1, 2, 2 + len(CIRCUITS)

_inputs = Inputs()
_inputs.block(first.INPUTS)
IS_RIVAL = first.IS_OWN
# One input for each species. Contested: lacking, spare at a rival's, and another rival lacks it too.
CONTESTED, DEMANDED, FOUGHT_OVER = (_inputs.block(SPECIES) for _ in range(3))  # spares that one rival lacks, or more
_BY_SPECIES = [*range(first.DRAWING), *range(CONTESTED, FOUGHT_OVER + SPECIES)]
ON_OTHER_BOARDS = _inputs.block(len(_BY_SPECIES))  # there a species is another thing, so those inputs have twins
LOTS_BILL, LOTS_INCOME = (_inputs.scale(0, 2, 6, 12, 24, 50) for _ in range(2))
TO_FIND, CIRCUITS_NEEDED, CIRCUITS_AFTER_TRIP = _inputs.scale(0, 1, 2, 3, 5, 8, 20), _inputs.block(6), _inputs.block(6)
PURSE_SOON, PURSE_LATER = (_inputs.scale(0, 10, 16, 19, 20, 23, 28, 40) for _ in range(2))  # cash less bill, from -20
CASH_LEAD, BIDDERS_CASH = _inputs.scale(0, 6, 11, 12, 13, 18, 24), _inputs.scale(0, 4, 9, 16, 30)  # the first from -12
ONLY_LOTS_LEFT, LOTS_WANTED = (_inputs.scale(0, 1, 2, 3, 5, 7, 10, 30) for _ in range(2))  # by rounds to the auction
HOMEWARD, HOMEWARD_FOR_LOTS, LAST_TRIP = (_inputs.scale(0, 1, 3, 6, 10, 15, 22, 35, 70) for _ in range(3))  # by squares
SHORT_AT_HOME, PASSING = _inputs.scale(0, 1, 4, 10, 25), _inputs.block(2)
LACKING_AFTER, CASH_CHANGE = _inputs.scale(0, 1, 2, 3, 5, 9, 20), _inputs.scale(0, 12, 22, 30, 38, 48, 60)  # from -30
LOTS_WON, LOTS_MISSED, RIVAL_LACKING_AFTER, WINS_AT_AUCTION = *(_inputs.block(4) for _ in range(3)), _inputs.block(2)
HOMEWARD_AFTER, RIVAL_HOMEWARD, WASTED_TRIP = (_inputs.scale(0, 1, 4, 8, 11, 14, 19, 28, 45) for _ in range(3))
SWAP_GAIN, SWAP_LOSS, SWAP_OF_SPARE = _inputs.scale(0, 1, 5, 15), _inputs.scale(0, 1, 5, 15), _inputs.block(2)
HOME_ODDS = _inputs.block(6)  # within one, two and three rolls: if it moves before all others, or not
# Of the one species that is left to find: the squares to it, from it to the trip's end, and the cash beyond its price.
TO_LAST_FIND, FROM_LAST_FIND = _inputs.scale(1, 3, 6, 7, 10, 13, 18, 30, 60), _inputs.scale(0, 4, 9, 14, 20, 30, 60)
LAST_FINDS, LAST_PURSE, LAST_ODDS = (
    _inputs.block(4),
    _inputs.scale(0, 8, 14, 15, 17, 19, 25),
    _inputs.block(3),
)  # from -15
REPRICING, RARITY, GRANT = _inputs.block(8), _inputs.block(RARITIES), _inputs.block(len(GRANTS))
CIRCUIT_LENGTH = _inputs.scale(2, 5, 9, 15, 24, 40, 80)
CITIES_NEAR, ROUTE = _inputs.scale(0, 1, 2, 4, 8, 18), _inputs.block(HOME)  # the second on the default board only
# How many species: it lacks and are sold out, it has cornered and a rival lacks, and it would have to fight for.
SHUT_OUT, SHUTS_OUT, CONTESTS = (_inputs.scale(0, 1, 2, 3, 5, 10) for _ in range(3))
# Where grants outrun prices, a lot goes to whoever is richest.
WEALTH = _inputs.scale(0, 30, 60, 100, 160, 260, 460, 960)  # cash beyond RICH
SHARE_OF_CASH = _inputs.scale(0, 250, 400, 470, 500, 530, 600, 750, 1000)  # thousandths of its and the richest rival's
OLDER_INPUTS = _inputs.size
OWN_REPUTATION, RIVALS_REPUTATIONS = (_inputs.block(REPUTATIONS) for _ in range(2))
RIVAL_INPUTS = [IS_RIVAL, *range(OWN_REPUTATION, _inputs.size)]
# A hasty policy judges a roll before it falls. Each is a chance or a mean, with the vehicle chosen.
ROLLING, ROLL_CARD = _inputs.block(PLANE + 1), _inputs.block(CARDS)
ROLL_ENDS_TRIP, ROLL_CITY, ROLL_FINDS, ROLL_TOO_DEAR, ROLL_BILL, ROLL_NEED, ROLL_PASSES, ROLL_LOSS = (
    _inputs.block() for _ in range(8)
)
INPUTS = _inputs.size

TWINS = np.arange(INPUTS, dtype=np.uint16)
TWINS[_BY_SPECIES] = ON_OTHER_BOARDS + np.arange(len(_BY_SPECIES))
INHERITED = np.full(INPUTS, -1)  # [input]: that of `zoo-seat-1` whose weights it starts with
INHERITED[: first.INPUTS] = INHERITED[TWINS[: first.INPUTS]] = np.arange(first.INPUTS)
USUAL_PRICES, USUAL_GRANTS = np.array(list(ANIMALS.values())), np.array(list(GRANTS.values()))
# [rolls, vehicle, squares]: the chance of getting that far.
GETS_THERE = np.array(
    [
        [1 - np.cumsum([0, *np.polynomial.polynomial.polypow(odds, rolls), *[0] * 64])[:64] for odds in ROLL_ODDS]
        for rolls in (1, 2, 3)
    ]
).round(6)
ROUTE_OF_SIZE = np.array([TRIP_SIZES.index(size) for size in range(len(GRANTS))])


call_list_inputs = by_address(State, Board, Memo, Forecast, int, int)


@helper
def view_of(state: State, memo: Memo, seat: int) -> first.View:
    """Its `is_own` says that a rival plays the seat."""
    return first.view_of(state, seat, seat if has(memo.rivals, seat) else NOBODY)


@helper
def survey(board: Board, facts: Array) -> None:
    facts[IS_SURVEYED] = 1
    for species in range(SPECIES):
        facts[REPRICED] |= (board.prices[species] != USUAL_PRICES[species]) << species
        spacing = 1000.0
        for circuit in range(len(CIRCUITS)):
            route = board.routes[2 * circuit]
            if route.stock[species]:
                facts[ON_CIRCUIT + circuit] |= 1 << species
                spacing = min(spacing, route.length / route.stock[species])
        rarity = (spacing > 4) + (spacing > 8) + (spacing > 16) + (spacing > 32) + (spacing > 64)
        facts[OF_RARITY + rarity] |= 1 << species


@helper
def circuits_needed(facts: Array, species: int) -> int:
    """To pass them all, taking the richest circuit first."""
    for needed in range(len(CIRCUITS)):
        best = 0
        for circuit in range(len(CIRCUITS)):
            found = species & facts[ON_CIRCUIT + circuit]
            best = found if count(found) > count(best) else best
        if not best:
            return needed
        species &= ~best
    return len(CIRCUITS)


@helper
def asking_prices(board: Board, species: int) -> int:
    total = 0
    while species:
        total, species = total + board.prices[lowest(species)] + 1, without_lowest(species)
    return total


@helper
def describe_house_rules(view: first.View, board: Board, facts: Array, signals: Signals) -> None:
    """Nothing, at the default options."""
    groups = view.lacking & ~view.sold_out, view.lacking & view.sold_out, view.at_rival, view.spares
    for group in range(len(groups) if facts[REPRICED] else 0):
        more, times, left = 0.0, 0.0, groups[group] & facts[REPRICED]
        while left:
            species, left = lowest(left), without_lowest(left)
            more += board.prices[species] - USUAL_PRICES[species]
            times += math.log((board.prices[species] + 2) / (USUAL_PRICES[species] + 2))
        add_input(signals, REPRICING + 2 * group, more * 0.06)
        add_input(signals, REPRICING + 2 * group + 1, times * 0.5)
    for size in range(len(USUAL_GRANTS)):
        add_input(signals, GRANT + size, math.log((board.grants[ROUTE_OF_SIZE[size]] + 2) / (USUAL_GRANTS[size] + 2)))
    if not board.is_default:
        squares = 0
        for circuit in range(len(CIRCUITS)):
            squares += board.routes[2 * circuit].length
        add_amount(signals, CIRCUIT_LENGTH, squares // len(CIRCUITS))
        for rarity in range(RARITIES):
            add_input(signals, RARITY + rarity, math.sqrt(count(groups[0] & facts[OF_RARITY + rarity])) * 0.7)


@helper
def describe_holdings(view: first.View, rivals: Rivals, board: Board, facts: Array, signals: Signals) -> None:
    first.describe_holdings(view, board, signals)
    add_set(signals, CONTESTED, rivals.contested, 1.0)
    add_set(signals, DEMANDED, rivals.demanded, 1.0)
    add_set(signals, FOUGHT_OVER, rivals.fought_over, 1.0)
    add_amount(signals, SHUT_OUT, count(view.lacking & view.sold_out))
    add_amount(signals, SHUTS_OUT, count((rivals.demanded | rivals.fought_over) & view.sold_out))
    add_amount(signals, CONTESTS, count(rivals.contested))
    add_amount(signals, LOTS_BILL, asking_prices(board, rivals.at_rivals))
    add_amount(signals, LOTS_INCOME, asking_prices(board, rivals.demanded | rivals.fought_over))
    add_amount(signals, TO_FIND, count(view.lacking & ~rivals.at_rivals))
    add_input(signals, CIRCUITS_NEEDED + circuits_needed(facts, view.lacking & ~rivals.at_rivals), 1.0)
    describe_house_rules(view, board, facts, signals)


@helper
def describe_prospects(view: first.View, rivals: Rivals, board: Board, facts: Array, signals: Signals) -> None:
    route, to_find = board.routes[unsigned(view.route)], view.lacking & ~rivals.at_rivals
    missed, squares_left = to_find & ~board.ahead[route.first + unsigned(view.position)], route.length - view.position
    add_input(signals, CIRCUITS_AFTER_TRIP + circuits_needed(facts, missed), 1.0)
    rounds = 0 if view.phase == phases.AUCTION else view.to_auction or 30
    if rivals.at_rivals:
        purse = view.cash - asking_prices(board, rivals.at_rivals) + 20
        add_amount(signals, PURSE_SOON if rounds <= 2 else PURSE_LATER, purse)
        add_amount(signals, LOTS_WANTED if to_find else ONLY_LOTS_LEFT, rounds)
    if rivals.rivals_cash >= 0 and rivals.contested:
        add_amount(signals, CASH_LEAD, view.cash - rivals.rivals_cash + 12)
    if rivals.rivals_cash >= 0 and rivals.demanded | rivals.fought_over:
        add_amount(signals, BIDDERS_CASH, rivals.rivals_cash)
    if not missed:
        add_amount(signals, LAST_TRIP if to_find else HOMEWARD_FOR_LOTS if view.lacking else HOMEWARD, squares_left)
    if not view.lacking:
        add_amount(signals, SHORT_AT_HOME, view.debt - view.cash)
    if view.route != HOME:
        add_input(signals, PASSING + (view.guides > 0), min(squares_left, 60) * 0.02 * (to_find == missed))
        add_amount(signals, CITIES_NEAR, count(board.cities[route.first + unsigned(view.position)]))
        add_input(signals, ROUTE + view.route, board.is_default * squares_left / route.length)
    if view.cash > RICH:
        add_amount(signals, WEALTH, view.cash - RICH)
    if rivals.richest != NONE:
        add_amount(signals, SHARE_OF_CASH, 1000 * view.cash // (view.cash + rivals.richest))


@helper
def describe_auction(view: first.View, rivals: Rivals, squares_left: int, signals: Signals) -> None:
    left, is_open = rivals.lacking_after, view.phase == phases.AUCTION
    add_amount(signals, LACKING_AFTER, count(left))
    add_amount(signals, CASH_CHANGE, rivals.cash_after - view.cash + 30)
    add_input(signals, LOTS_WON + min(count(view.lacking & ~left), 3), 1.0)
    add_input(signals, LOTS_MISSED + min(count(left & rivals.at_rivals), 3), 1.0)
    add_input(signals, RIVAL_LACKING_AFTER + rivals.rival_lacking_after, 1.0 * (rivals.rival_lacking_after < 4))
    if not left:
        add_amount(signals, HOMEWARD_AFTER, squares_left)
        add_input(signals, WINS_AT_AUCTION + is_open, 2.0 * (view.route == HOME and rivals.cash_after >= view.debt))


@helper
def describe_ending(view: first.View, rivals: Rivals, board: Board, signals: Signals) -> None:
    """Where a game turns on one roll, one lot or one card."""
    route, to_find = board.routes[unsigned(view.route)], view.lacking & ~rivals.at_rivals
    squares_left = route.length - view.position
    if rivals.lacking_after != NONE:
        describe_auction(view, rivals, squares_left, signals)
    if rivals.squares_to_win != NONE:
        add_amount(signals, RIVAL_HOMEWARD, rivals.squares_to_win)
    if rivals.swap != NONE:
        add_amount(signals, SWAP_LOSS if view.wait else SWAP_GAIN, rivals.swap >> 1)
        add_input(signals, SWAP_OF_SPARE + (view.wait > 0), 1.0 * (rivals.swap & 1))
    if view.route == HOME or count(to_find) > 1:
        return
    if not view.lacking and view.cash >= view.debt:
        vehicle = view.vehicle
        for faster in range(view.vehicle + 1, PLANE + 1):
            vehicle = faster if FARES[view.route, faster] <= view.cash - view.debt else vehicle
        for rolls in range(view.misses, 3):
            odds = GETS_THERE[rolls - view.misses, vehicle, min(squares_left, 63)]
            add_input(signals, HOME_ODDS + 2 * rolls + (view.wait > 0), 2 * odds)
    if to_find:
        squares = places_of(board.squares, route.first + unsigned(view.position) + 1, lowest(to_find))
        add_amount(signals, LAST_PURSE, view.cash - board.prices[lowest(to_find)] + 15)
        add_input(signals, LAST_FINDS + min(count(squares), 3), 1.0)
        if not squares:
            add_amount(signals, WASTED_TRIP, squares_left)
            return
        add_amount(signals, TO_LAST_FIND, lowest(squares) + 1)
        add_amount(signals, FROM_LAST_FIND, squares_left - lowest(squares) - 1)
        for vehicle in range(PLANE + 1):
            is_open = vehicle == view.vehicle or FARES[view.route, vehicle] <= view.cash
            add_input(signals, LAST_ODDS + vehicle, 5 * is_open * first.landing(squares, vehicle))


@helper
def describe_roll(view: first.View, rivals: Rivals, board: Board, signals: Signals) -> None:
    route, vehicle = board.routes[unsigned(view.route)], unsigned(view.vehicle)
    place = route.first + unsigned(view.position)
    city = first.landing(board.cities[place], vehicle)
    add_input(signals, ROLLING + vehicle, 1.0)
    add_input(signals, ROLL_ENDS_TRIP, 2 * GETS_THERE[0, vehicle, min(route.length - view.position, 63)])
    add_input(signals, ROLL_CITY, 3 * city)
    add_set(signals, ROLL_CARD, view.next_cards * (count(view.next_cards) == 1), 3 * city)
    wanted = view.lacking & ~view.sold_out & board.ahead[place]
    finds, too_dear, bill, need, passes, loss = 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
    while wanted:
        species, wanted = lowest(wanted), without_lowest(wanted)
        squares, price = places_of(board.squares, place + 1, species), board.prices[species]
        urgency = (2 - has(rivals.at_rivals, species)) / (max(count(squares), 1) * math.sqrt(count(view.lacking)))
        lands, goes_past = first.landing(squares, vehicle), GETS_THERE[0, vehicle, min(lowest(squares) + 2, 63)]
        if price <= (view.cash or BIG_LOAN):
            finds += lands
            bill += lands * price
            need += lands * urgency
            passes += goes_past
            loss += goes_past * urgency
        else:
            too_dear += lands
    add_input(signals, ROLL_FINDS, 3 * finds)
    add_input(signals, ROLL_TOO_DEAR, 3 * too_dear)
    add_input(signals, ROLL_BILL, 0.5 * bill)
    add_input(signals, ROLL_NEED, 5 * need)
    add_input(signals, ROLL_PASSES, 0.5 * passes)
    add_input(signals, ROLL_LOSS, loss)


@helper
def describe_reputations(reputations: int, seat: int, players: int, signals: Signals) -> None:
    for other in range(players if reputations else 0):
        reputation = reputations >> 4 * other & 15
        block = OWN_REPUTATION if other == seat else RIVALS_REPUTATIONS
        add_input(signals, block + reputation, 1.0 * (reputation != UNKNOWN))


@helper
def known_reputations(state: State, memo: Memo) -> int:
    """A seat that plays as the policy does needs none, so a judge's network sees the position alone."""
    return 0 if memo.is_older else reputations_of(state, memo.rivals)


@helper
def is_rolling(state: State, seat: int) -> bool:
    return state.phase == phases.DICE and seat == state.turn


@kernel
def list_inputs(state: State, board: Board, memo: Memo, forecast: Forecast, seat: int, halves: int) -> None:
    view, rivals, signals = view_of(state, memo, seat), rivals_of(state, board, forecast, seat), memo.signals
    if not memo.facts[IS_SURVEYED]:
        survey(board, memo.facts)
    signals.found = 0
    if halves & HOLDINGS:
        describe_holdings(view, rivals, board, memo.facts, signals)
        describe_reputations(known_reputations(state, memo), seat, state.players, signals)
    if halves & SITUATION:
        first.describe_situation(state, board, view, board.all_prices - state.zoos[seat].value, signals)
        describe_prospects(view, rivals, board, memo.facts, signals)
        describe_ending(view, rivals, board, signals)
        if is_rolling(state, seat):
            describe_roll(view, rivals, board, signals)
    for index in range(0 if board.is_default else signals.found):
        signals.sources[index] = TWINS[signals.sources[index]]
