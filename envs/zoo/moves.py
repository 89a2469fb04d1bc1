"""ZOO's moves and chance events: their numbers and their names."""

import functools
from collections.abc import Sequence
from itertools import product

import numpy as np

from zoogym.envs.core.header import MAX_SEATS
from zoogym.envs.zoo import phases
from zoogym.envs.zoo.components import CARDS, DIE_BITS, MAX_OFFER, ROUTE_COUNT, ROUTES, SPECIES, SPECIES_NAMES
from zoogym.envs.zoo.state import State
from zoogym.runtime.intrinsics.bits import members

# Actions. Only the group of trades crosses a multiple of 64.
FIRST_ROUTE = 0
ROLL, WALK, TAKE_CAR, TAKE_PLANE = range(ROUTE_COUNT, ROUTE_COUNT + 4)  # WALK + vehicle
PAY, PASS, BORROW_SMALL, BORROW_BIG, ACCEPT, REJECT, BID, CANCEL = range(56, 64)
GIVE = 64  # + species, or NOTHING
TAKE = GIVE + SPECIES + 1  # + species, or NOTHING
FIRST_CATCH = TAKE + SPECIES + 1  # + species
KEEP, SELL = 126, 127
NO_CASH = 128 + MAX_OFFER  # + the thousands that the proposer pays
TRADE = NO_CASH + MAX_OFFER  # + how many seats after the proposer its partner sits
ACTIONS = TRADE + MAX_SEATS
NO_OFFER = -1  # in place of an action, from an agent that opens no trade

ROUTE_NAMES = [f"{'+'.join(trip)} {direction}" for trip, direction in ROUTES]
# [action], up to the trades.
MOVE_NAMES = [
    *(f"route {name}" for name in ROUTE_NAMES),
    *("roll", "walk", "car", "plane", "pay", "pass", "borrow 5000", "borrow 10000"),
    *("accept", "reject", "bid", "cancel"),
    *(f"{verb} {name}" for verb in ("give", "take") for name in (*SPECIES_NAMES, "nothing")),
    *(f"catch {name}" for name in SPECIES_NAMES),
    *("keep", "sell"),
    *(f"cash {1000 * amount}" for amount in range(-MAX_OFFER, MAX_OFFER + 1)),
]
ACTION_NAMES = (*MOVE_NAMES, *(f"trade +{places}" for places in range(1, MAX_SEATS)))


def move_names(state: State, actions: Sequence[int]) -> list[str]:
    return [MOVE_NAMES[action] if action <= TRADE else _trade_name(state, action) for action in actions]


def _trade_name(state: State, action: int) -> str:
    return f"trade {(int(state.turn) + action - TRADE) % int(state.players)}"


def dice_of(roll: int) -> list[int]:
    return [die for place in range(3) if (die := roll >> DIE_BITS * place & 7)]


def chance_name(state: State, outcome: int) -> str:
    if state.phase == phases.DICE:
        return "dice " + " ".join(map(str, dice_of(outcome)))
    return f"card {outcome + 1}"


@functools.cache
def _rolls(dice: int) -> dict[str, int]:
    return {
        "dice " + " ".join(map(str, faces)): sum(die << DIE_BITS * place for place, die in enumerate(faces))
        for faces in product(range(1, 7), repeat=dice)
    }


def _first_of_each_total(dice: int) -> dict[str, int]:
    first = {sum(dice_of(roll)): (name, roll) for name, roll in reversed(_rolls(dice).items())}
    return dict(first[total] for total in sorted(first))


# ChanceOutcomes are numbered through the totals of one, two and three dice, and then the cards.
_TOTALS = [_first_of_each_total(dice) for dice in (1, 2, 3)]
OUTCOME_NAMES = (*(name for totals in _TOTALS for name in totals), *(f"card {card + 1}" for card in range(CARDS)))
ROLLS = np.array([roll for totals in _TOTALS for roll in totals.values()])  # [outcome]: its code
FIRST_ROLL, FIRST_CARD = np.cumsum([0, *map(len, _TOTALS)]), len(ROLLS)  # [vehicle]


def chance_outcomes(state: State) -> dict[str, int]:
    if state.phase == phases.DICE:
        return _rolls(int(state.zoos[state.turn].vehicle) + 1)
    return {chance_name(state, card): card for card in members(state.next_cards)}


def canonical(words: list[str]) -> list[str]:
    """A typed move's lower-case words, spelt as the engine spells them."""
    return " ".join(words).replace(" +", "+").replace("+ ", "+").split() if words[:1] == ["route"] else words
