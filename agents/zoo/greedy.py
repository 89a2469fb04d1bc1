"""ZOO's `greedy`: a rule for each phase, with no search.

In goes a state, and out comes an action. It heads for the species that it lacks, buys and bids for them, and refuses
losing trades.
"""

import numpy as np

from zoogym.agents.zoo.routes import ROUTE_SCORES, SCORED, best_scored
from zoogym.envs.core.header import first_legal, is_legal
from zoogym.envs.zoo import moves, phases
from zoogym.envs.zoo.board import LOOKAHEAD, Board
from zoogym.envs.zoo.cities import dearest
from zoogym.envs.zoo.components import ALL_SPECIES, CAR, FARES, FOOT, PLANE
from zoogym.envs.zoo.state import State, Zoo
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import has, lowest, without_lowest
from zoogym.runtime.intrinsics.pointers import scratch

SPECIES_BONUS = 4  # thousands that a missing species is worth above its price
# [a species' squares on a route]: the chance of landing on one, on foot.
FIND_CHANCE = 1 - (5 / 7) ** np.arange(16)


@helper
def best_route(state: State, board: Board, wanted: int, noise: int) -> int:
    """The most new species for each square walked."""
    scores = scratch(ROUTE_SCORES)
    for index in SCORED:
        route = board.routes[index]
        finds = 0.001  # so that every score is above 0
        rest = wanted
        while rest:
            finds += FIND_CHANCE[min(route.stock[lowest(rest)], len(FIND_CHANCE) - 1)]
            rest = without_lowest(rest)
        scores.of[index] = finds / route.length
    return best_scored(scores, state.legal, noise)


@helper
def best_vehicle(board: Board, zoo: Zoo, wanted: int) -> int:
    """Walk when a wanted animal is within one die; else go as fast as the cash for that animal allows."""
    route = board.routes[zoo.route]
    place = route.first + zoo.position
    left = route.length - zoo.position
    gap = 1  # to the next wanted animal
    while gap < min(left, LOOKAHEAD) and not has(wanted, board.squares[place + gap]):
        gap += 1
    if gap <= 6:
        return moves.WALK if zoo.vehicle != FOOT and gap < left else moves.ROLL
    spare_cash = zoo.cash - board.square_prices[place + gap]
    for vehicle in (PLANE, CAR):
        if vehicle > zoo.vehicle and gap > 6 * vehicle and spare_cash >= FARES[zoo.route, vehicle]:
            return moves.WALK + vehicle
    return moves.ROLL


@helper
def cheapest_payment(state: State) -> int:
    for action in (moves.PAY, moves.BORROW_SMALL, moves.BORROW_BIG):
        if is_legal(state.legal, action):
            return action
    return moves.PASS


@helper
def cheapest(board: Board, species: int) -> int:
    best = lowest(species)
    while species:
        if board.prices[lowest(species)] < board.prices[best]:
            best = lowest(species)
        species = without_lowest(species)
    return best


@helper
def easiest_to_give(board: Board, zoo: Zoo) -> int:
    return cheapest(board, zoo.spares or zoo.held)


@helper
def price_to(board: Board, species: int, is_new: int) -> int:
    """What a card is worth to a plain player: its price, or half of that if it would be a spare."""
    return board.prices[species] >> (0 if is_new else 1)


@helper
def is_good_offer(state: State, board: Board, zoo: Zoo) -> bool:
    """Never at the cost of a species. A spare is worth half its price to get and all of it to give up."""
    is_new = has(ALL_SPECIES & ~zoo.held, state.given)
    species_gained = is_new - has(zoo.held & ~zoo.spares, state.taken)
    gain = price_to(board, state.given, is_new) - board.prices[state.taken] + state.payment
    return species_gained >= 0 and gain + SPECIES_BONUS * species_gained > 0


@helper
def best_swap(state: State, board: Board, zoo: Zoo) -> int:
    offered = state.zoos[state.partner].held & ~zoo.held
    if offered:
        species = lowest(dearest(board, offered))
        if zoo.spares or board.prices[species] > board.prices[easiest_to_give(board, zoo)]:
            return moves.TAKE + species
    return moves.PASS


@kernel
def choose(state: State, board: Board, weights: int, noise: int) -> int:
    zoo = state.zoos[state.seat]
    phase = state.phase
    lacking = ALL_SPECIES & ~zoo.held
    if phase == phases.TRAVEL:
        return best_vehicle(board, zoo, lacking & state.in_supply)
    if phase == phases.BUY:
        return cheapest_payment(state) if has(lacking, state.animal) else moves.PASS
    if phase in (phases.FEE, phases.BAIL):
        return cheapest_payment(state)
    if phase == phases.ROUTE:
        return best_route(state, board, lacking & state.in_supply, noise)
    if phase == phases.CATCH:
        wanted = state.catchable & lacking
        return moves.FIRST_CATCH + lowest(dearest(board, wanted)) if wanted else moves.PASS
    if phase == phases.ANSWER:
        return moves.ACCEPT if is_good_offer(state, board, zoo) else moves.REJECT
    if phase == phases.AUCTION:
        # A species that the supply has run out of can only be had from a rival, whatever it costs.
        is_sold_out = not has(state.in_supply, state.animal)
        is_worth_it = is_sold_out or state.price <= board.prices[state.animal] + SPECIES_BONUS
        return moves.BID if has(lacking, state.animal) and is_worth_it else moves.PASS
    if phase == phases.UNSOLD:
        return moves.SELL
    if phase == phases.SWAP_TAKE:
        return best_swap(state, board, zoo)
    if phase == phases.SWAP_GIVE:
        return moves.GIVE + easiest_to_give(board, zoo)
    # What is left is the choice of a dead animal, or an offer that someone else has opened in this seat.
    return moves.CANCEL if phase == phases.OFFER_CASH else first_legal(state.legal)
