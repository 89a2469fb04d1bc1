"""The facts of ZOO's positions. docs/study.md says what each one is. Money is as on the notes: 8000."""

from functools import cached_property
from typing import Any

import numpy as np

from zoogym.envs.core.header import NOBODY
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.facts import NONE, Facts, Vocabulary
from zoogym.envs.zoo import phases
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.components import GRANTS, NOTHING, SPECIES, SPECIES_NAMES, TRIP_SIZES
from zoogym.envs.zoo.moves import ROUTE_NAMES
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import one_of
from zoogym.runtime.rows import fields_of

THOUSAND = 1000
NO_PARTNER = -1
OVER = phases.CARD + 1  # in place of a phase
PHASES = Vocabulary(
    [
        *("route", "travel", "catch", "buy", "bail", "fee", "swap_take", "swap_give", "death"),
        *("offer_give", "offer_take", "offer_cash", "answer", "auction", "unsold", "dice", "card", "over"),
    ]
)
ANIMALS = Vocabulary([*SPECIES_NAMES, NONE])
ROUTES = Vocabulary([*ROUTE_NAMES, NONE])
TRIPS = Vocabulary([*(list(GRANTS)[size] for size in TRIP_SIZES), NONE])  # by route
VEHICLES = Vocabulary(["foot", "car", "plane"])
# Sets of phases.
WITH_PRICE = 1 << phases.BUY | 1 << phases.BAIL | 1 << phases.FEE | 1 << phases.AUCTION
WITH_ANIMAL = 1 << phases.BUY | phases.AT_AUCTION


def _count(sets: Array) -> Array:
    return np.bitwise_count(sets).astype(np.int64)


class ZooFacts(Facts):
    @cached_property
    def _phase(self) -> Array:
        return np.where(self._states["seat"] == NOBODY, OVER, self._field("phase"))

    def _in(self, some_phases: int) -> Array:
        return (some_phases >> self._phase) & 1 == 1

    def _own(self, name: str) -> Array:
        return self._states["zoos"][name][self._rows, self._seat].astype(np.int64)

    def _of_rivals(self, name: str) -> Array:
        """[row, rival]"""
        return self._states["zoos"][name][self._rows[:, None], self._rivals].astype(np.int64)

    @cached_property
    def phase(self) -> Array:
        return PHASES[self._phase]

    # What is on sale.

    @cached_property
    def _animal(self) -> Array:
        return np.where(self._in(WITH_ANIMAL), self._field("animal"), NOTHING)

    @cached_property
    def price(self) -> Array:
        return THOUSAND * self._field("price") * self._in(WITH_PRICE)

    @cached_property
    def animal(self) -> Array:
        return ANIMALS[self._animal]

    @cached_property
    def is_new(self) -> Array:
        return (self._animal != NOTHING) & ((self._own("held") >> self._animal) & 1 == 0)

    @cached_property
    def in_supply(self) -> Array:
        left = self._states["supply"][self._rows, self._animal % SPECIES].astype(np.int64)
        return left * (self._animal != NOTHING)

    # The seat's own.

    @cached_property
    def cash(self) -> Array:
        return THOUSAND * self._own("cash")

    @cached_property
    def debt(self) -> Array:
        return THOUSAND * self._own("debt")

    @cached_property
    def species(self) -> Array:
        return _count(self._own("held"))

    @cached_property
    def lacking(self) -> Array:
        return SPECIES - _count(self._own("held"))

    @cached_property
    def spares(self) -> Array:
        return self._own("cards").sum(axis=1) - _count(self._own("held"))

    def cards_of(self, species: str) -> Array:
        """[N]: how many cards of one species the seat holds."""
        return self._own("cards")[:, SPECIES_NAMES.index(one_of("species", species, SPECIES_NAMES))]

    @cached_property
    def guides(self) -> Array:
        return self._own("guides")

    @cached_property
    def vehicle(self) -> Array:
        return VEHICLES[self._own("vehicle")]

    @cached_property
    def route(self) -> Array:
        return ROUTES[self._own("route")]

    @cached_property
    def trip(self) -> Array:
        return TRIPS[self._own("route")]

    @cached_property
    def squares_left(self) -> Array:
        lengths = fields_of(self._ruleset.board, Board).routes["length"]
        return lengths[self._own("route")] - self._own("position")

    # The rivals.

    @cached_property
    def rival_species(self) -> Array:
        return _count(self._of_rivals("held")).max(axis=1)

    @cached_property
    def rival_cash(self) -> Array:
        return THOUSAND * self._of_rivals("cash").max(axis=1)

    @cached_property
    def lead(self) -> Array:
        return _count(self._own("held")) - _count(self._of_rivals("held")).max(axis=1)

    @cached_property
    def rounds_to_auction(self) -> Array:
        return self._field("to_auction")

    # An open offer or swap. The state has it as its proposer sees it.

    @cached_property
    def _is_proposer(self) -> Array:
        return self._in(phases.WITH_PARTNER) & (self._seat == self._field("turn"))

    @cached_property
    def _is_asked(self) -> Array:
        return self._in(phases.WITH_PARTNER) & (self._seat == self._field("partner"))

    def _by_side(self, for_proposer: str, for_asked: str, for_others: int) -> Array:
        """One of two fields of the state."""
        sides = [self._is_proposer, self._is_asked]
        return np.select(sides, [self._field(for_proposer), self._field(for_asked)], for_others)

    @cached_property
    def _partner(self) -> Array:
        return self._by_side("partner", "turn", NO_PARTNER)

    @cached_property
    def partner(self) -> Array:
        return self._partner.copy()

    @cached_property
    def partner_species(self) -> Array:
        return _count(self._states["zoos"]["held"][self._rows, self._partner]) * (self._partner != NO_PARTNER)

    @cached_property
    def gives(self) -> Array:
        return ANIMALS[self._by_side("given", "taken", NOTHING)]

    @cached_property
    def gets(self) -> Array:
        return ANIMALS[self._by_side("taken", "given", NOTHING)]

    @cached_property
    def cash_offered(self) -> Array:
        return THOUSAND * self._field("payment")


def facts_of(ruleset: Ruleset, states: Any, seats: Array) -> ZooFacts:
    return ZooFacts(ruleset, states, seats)
