"""What a batch's games start from: each draws one of its variants, and then one of that variant's starts."""

import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from zoogym.envs.core.header import headers_of
from zoogym.envs.core.options import overlaid
from zoogym.envs.core.ruleset import Ruleset, rulesets_of
from zoogym.envs.game import Game
from zoogym.envs.positions import OVER, Positions, positions_of
from zoogym.envs.records.setups import set_up
from zoogym.envs.vector.actions import row_numbers
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.compiler import helper
from zoogym.runtime.errors import InputError, show
from zoogym.runtime.intrinsics.bits import below, next_random

MOST_RESTARTS = 10_000  # in a row, of games that end before they ask anything
NO_DECISION = "games from these starts keep ending before there is anything to decide"


class Openings:
    """Variant v has the rows from bounds[v] to bounds[v + 1]: its starts, or else its usual opening."""

    def __init__(self, rulesets: Sequence[Ruleset], starts: Sequence[Sequence[Array]] = ()) -> None:
        self.rulesets = list(rulesets)
        found = starts or [[] for _ in rulesets]
        self.is_set_up = [bool(blocks) for blocks in found]
        rows = [np.concatenate(blocks or [rules.opening[None]]) for rules, blocks in zip(rulesets, found, strict=True)]
        self.rows = np.concatenate(rows)
        self.bounds = np.cumsum([0, *map(len, rows)])
        self._position_size = self.rulesets[0].spec.position_size
        self.rows[:, self._position_size :] = 0  # a record of the game could not say what was remembered

    def engines(self) -> Array:
        """[variant]. They hold in this process only."""
        return np.stack([ruleset.engine for ruleset in self.rulesets])

    def positions(self, states: Array, variants: Array, slots: Any, threads: int = 1) -> Positions:
        """A copy of some slots' games, which must have the same options."""
        chosen = row_numbers(slots, len(states))
        first = self.rulesets[variants[chosen[0]] if len(chosen) else 0]
        if len(self.rulesets) > 1:
            for variant, row in zip(*np.unique(variants[chosen], return_index=True), strict=True):
                if difference := self.rulesets[variant].difference_from(first):
                    advice = f"ask for the slots of one variant, as in positions(envs.variant == {variant})"
                    raise InputError(f"slot {chosen[row]} differs from slot {chosen[0]}: {difference}; {advice}")
        return positions_of(first, states.take(chosen, axis=0), threads)

    def ruleset_of(self, variant: int, opening: int) -> Ruleset:
        return (
            self.rulesets[variant].starting_at(self.rows[opening])
            if self.is_set_up[variant]
            else self.rulesets[variant]
        )

    def digest(self) -> str:
        return hashlib.sha256(self.rows[:, : self._position_size].tobytes()).hexdigest()


@helper
def draw_opening(bounds: Array, variant: int, streams: Array, stream: int) -> int:
    starts = bounds[variant + 1] - bounds[variant]
    return bounds[variant] + (below(next_random(streams, stream), starts) if starts > 1 else 0)


def _start_for(start: Any, ruleset: Ruleset, given: Mapping[str, Any]) -> Array:
    if isinstance(start, Game | Positions):
        own = start.ruleset
        rows = Positions.of(start).state_bytes()
    else:
        own = set_up(ruleset.spec, given, start)
        rows = own.opening[None]
    if difference := own.difference_from(ruleset):
        raise InputError(f"it has {difference}; give the options that it was made with")
    return rows


def make_openings(game: str, options: Mapping[str, Any], variants: Any = (), starts: Any = None) -> Openings:
    """`starts` are `Positions`, games, positions in words or their files: one, or a list."""
    rulesets = rulesets_of(game, options, variants)
    if starts is None:
        return Openings(rulesets)
    is_one = isinstance(starts, Positions | Mapping | str | os.PathLike) or not isinstance(starts, Iterable)
    found = [list[Array]() for _ in rulesets]
    number = 0
    for start in [starts] if is_one else starts:
        fitting = {}
        errors = []
        for index, (ruleset, variant) in enumerate(zip(rulesets, variants or [{}], strict=True)):
            try:
                fitting[index] = _start_for(start, ruleset, overlaid(options, variant))
            except InputError as error:
                errors.append(error)
        if not fitting:
            raise InputError(f"starts, row {number}: {errors[0]}")
        for index, rows in fitting.items():
            is_over = headers_of(rows)["seat"] == OVER
            if is_over.any():
                raise InputError(f"starts, row {number + is_over.argmax()}: that game is over")
            if len(rows):
                found[index].append(rows)
        number += len(rows)
    if not number:
        raise InputError(f"starts must hold at least one position, not {show(starts)}")
    return Openings(rulesets, found)
