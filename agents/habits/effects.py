"""What a habit's `prefer` is handed: each legal action's effects by name. A game may add some of its own."""

import functools
from functools import cached_property
from typing import Any

import numpy as np

from zoogym.agents.habits.codes import codes_of, strategy_parts
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.facts import NamedArrays, Vocabulary
from zoogym.envs.positions import Positions
from zoogym.runtime.arrays import Array


@functools.cache
def _move_names(spec: GameSpec) -> Vocabulary:
    return Vocabulary(strategy_parts(spec).moves)


class MoveEffects(NamedArrays):
    """An entry for each legal action of some positions, in the order of `Positions.effects`."""

    NOUN = "effect"

    def __init__(self, positions: Positions, rows: Array, actions: Array) -> None:
        super().__init__(positions.ruleset, len(rows))
        self._positions = positions
        self._rows = rows
        self._actions = actions

    @cached_property
    def _table(self) -> Array:
        """[entry, effect of the layout]"""
        return self._positions.effects()[2]

    @cached_property
    def move(self) -> Array:
        spec = self._ruleset.spec
        return _move_names(spec)[codes_of(spec, self._positions.state_bytes(), self._rows, self._actions)]

    def keys(self) -> list[str]:
        return [*self._ruleset.spec.require_effects().names, *super().keys()]

    def __getattr__(self, name: str) -> Any:
        names = [] if name.startswith("_") else self._ruleset.spec.require_effects().names
        if name not in names:
            return super().__getattr__(name)
        return self._column(names.index(name))

    def _column(self, effect: int) -> Array:
        return np.ascontiguousarray(self._table[:, effect])
