"""The facts of Okavango's positions. docs/study.md says what each one is."""

from functools import cached_property
from typing import Any

import numpy as np

from zoogym.envs.core.header import NOBODY
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.facts import NONE, Facts, Vocabulary
from zoogym.envs.okavango import board
from zoogym.envs.okavango.paths import distance_to_win
from zoogym.envs.okavango.state import DRAW
from zoogym.runtime.arrays import Array, IntRows
from zoogym.runtime.compiling.compiler import kernel

OVER = DRAW + 1  # in place of a phase
NO_TILE = board.KINDS
PHASES = Vocabulary(["place", "insert", "move", "draw", "over"])
TILES = Vocabulary([*board.TILE_NAMES, NONE])
CORNERS = Vocabulary("ABCD")


@kernel
def write_distances(pawns: IntRows, pawns_to_win: int, distances: IntRows) -> None:
    for row in range(pawns.shape[0]):
        for side in range(pawns.shape[1]):
            distances[row, side] = distance_to_win(pawns[row, side], pawns_to_win)


class OkavangoFacts(Facts):
    @cached_property
    def _pawns(self) -> Array:
        """[row, seat]: sets of squares, each in its owner's frame."""
        corners = self._ruleset.fields(self._ruleset.opening).corner[: self._ruleset.players]
        return np.ascontiguousarray(self._states["pawns"][:, corners])

    @cached_property
    def _distances(self) -> Array:
        """[row, seat]"""
        distances = np.empty_like(self._pawns)
        write_distances(self._pawns, int(self._ruleset.fields(self._ruleset.opening).pawns_to_win), distances)
        return distances

    @cached_property
    def _leader(self) -> Array:
        return self._rivals[self._rows, self._distances[self._rows[:, None], self._rivals].argmin(axis=1)]

    def _pawns_on(self, squares: int) -> Array:
        return np.bitwise_count(self._pawns[self._rows, self._seat] & squares).astype(np.int64)

    def _tile_in_hand(self, index: int) -> Array:
        return TILES[np.where(self._states["hand_size"] > index, self._states["hand"][:, index], NO_TILE)]

    @cached_property
    def phase(self) -> Array:
        return PHASES[np.where(self._states["seat"] == NOBODY, OVER, self._field("phase"))]

    @cached_property
    def corner(self) -> Array:
        return CORNERS[self._states["corner"][self._rows, self._seat]]

    # The tiles.

    @cached_property
    def tile(self) -> Array:
        return self._tile_in_hand(0)

    @cached_property
    def second_tile(self) -> Array:
        return self._tile_in_hand(1)

    @cached_property
    def has_crocodile(self) -> Array:
        return (self._field("drawn") >> board.CROCODILE) & 1 == 1

    @cached_property
    def pile(self) -> Array:
        return self._field("pile_size")

    @cached_property
    def crocodiles_in_pile(self) -> Array:
        return self._states["pile"][:, board.CROCODILE].astype(np.int64)

    @cached_property
    def crocodiles_on_board(self) -> Array:
        return np.bitwise_count(self._states["crocodiles"]).astype(np.int64)

    # The seat's own pawns.

    @cached_property
    def distance(self) -> Array:
        return self._distances[self._rows, self._seat]

    @cached_property
    def at_start(self) -> Array:
        return self._pawns_on(board.STARTS)

    @cached_property
    def on_logs(self) -> Array:
        return self._pawns_on(board.RIVERS)

    @cached_property
    def arrived(self) -> Array:
        return self._pawns_on(board.GOALS)

    @cached_property
    def moved(self) -> Array:
        return np.bitwise_count(self._states["moved"]).astype(np.int64)

    # The rivals.

    @cached_property
    def leader(self) -> Array:
        return self._leader.copy()

    @cached_property
    def rival_distance(self) -> Array:
        return self._distances[self._rows, self._leader]

    @cached_property
    def lead(self) -> Array:
        return self._distances[self._rows, self._leader] - self._distances[self._rows, self._seat]


def facts_of(ruleset: Ruleset, states: Any, seats: Array) -> OkavangoFacts:
    return OkavangoFacts(ruleset, states, seats)
