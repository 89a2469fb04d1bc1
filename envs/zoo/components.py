"""ZOO's fixed facts: animals, routes and city cards. Money is counted in thousands throughout."""

from collections.abc import Mapping
from itertools import permutations
from typing import Any

import numpy as np

ANIMALS = {
    **{"bear": 5, "lynx": 1, "moose": 2, "reindeer": 1, "tiger": 10, "elephant": 8, "rhinoceros": 15},
    **{"antelope": 2, "beaver": 1, "raccoon": 1, "jaguar": 7, "tapir": 6, "zebra": 2, "hippopotamus": 12},
    **{"lion": 8, "guenon": 1, "kangaroo": 1, "platypus": 10, "koala": 4, "echidna": 3},
}
SPECIES_NAMES = tuple(ANIMALS)
SPECIES = len(ANIMALS)
ALL_SPECIES = (1 << SPECIES) - 1
NOTHING = SPECIES  # in place of a species
MAX_PRICE, MAX_GRANT = 29, 60  # under house rules. An offer must be able to pass any price.

# What a square holds, if not a species.
CITY, PRAHA, TRIP_END, BEYOND = range(SPECIES, SPECIES + 4)

CIRCUITS = ("asia", "australia", "africa", "south_america", "north_america")
TRIPS = [(name,) for name in CIRCUITS] + list(permutations(CIRCUITS, 2)) + [("world",)]
ROUTES = [(trip, direction) for trip in TRIPS for direction in ("cw", "ccw")]
ROUTE_COUNT = len(ROUTES)
HOME = ROUTE_COUNT  # the route of a seat that is between trips
FOOT, CAR, PLANE = range(3)  # a vehicle rolls one die more than its number
DIE_BITS = 3  # a roll is a number with one die in each three bits
_DIE = np.array([0] + [1 / 6] * 6)
# [vehicle, pips]
ROLL_ODDS = np.array([np.resize([*np.polynomial.polynomial.polypow(_DIE, dice), *[0] * 12], 19) for dice in (1, 2, 3)])

GRANTS = {"small": 8, "medium": 15, "grand": 20}
TRIP_SIZES = [2 if trip == ("world",) else len(trip) - 1 for trip, _ in ROUTES]  # [route]: a place in GRANTS
FARES = np.array([(0, size + 1, 2 * size + 2) for size in TRIP_SIZES], np.int8)  # [route, vehicle]

SMALL_LOAN, BIG_LOAN = 5, 10  # the debt is a fifth more
MAX_OFFER = 30

# City cards by their number less one.
CARDS = 20
SWAP_CARD, MISSED_FLIGHT, FORCED_LANDING, ROBBERY, DEATH, HOSPITAL = 1, 3, 5, 6, 7, 13
LOST_PURSE, BREAKDOWN, GUIDE_CARD, ARREST = 14, 16, 17, 19
_FEES = {1: 3, 3: 3, 5: 5, 10: 2, 11: 3, 13: 1, 16: 2, 18: 2, 19: 1}
FEES = np.array([_FEES.get(card + 1, 0) for card in range(CARDS)], np.int8)
WINDFALLS = np.array([{9: 2, 12: 10}.get(card + 1, 0) for card in range(CARDS)], np.int8)
BAIL_PRICE, HOSPITAL_TURNS, PRISON_TURNS = 1, 2, 3


def _in_thousands(usual: Mapping[str, int], changed: Mapping[str, int] | None) -> list[int]:
    return [(changed or {}).get(name, 1000 * amount) // 1000 for name, amount in usual.items()]


def prices_of(options: Mapping[str, Any]) -> tuple[int, ...]:
    """[species], and 0 for NOTHING."""
    return *_in_thousands(ANIMALS, options["prices"]), 0


def grants_of(options: Mapping[str, Any]) -> tuple[int, ...]:
    """[route]"""
    by_size = _in_thousands(GRANTS, options["grants"])
    return tuple(by_size[size] for size in TRIP_SIZES)
