"""What a game says about each legal action: a short row of named numbers, its *effects*, which follow from the rules.

Each effect is a signed byte that counts some unit, so that the table of all actions is cheap to hand out.
"""

import functools
import typing
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from zoogym.envs.core.header import Header
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.calls import by_address
from zoogym.runtime.compiling.compiler import Kernel, helper
from zoogym.runtime.rows import Row

LARGEST = 127
call_write_effects = by_address(Header, Row, Row)  # the state, the board, and a table [action, effect] of zeros


class Scale(NamedTuple):
    """It annotates an effect's field."""

    unit: float  # what 1 in the byte stands for, in the rules' own terms
    typical: float  # a byte of the usual size. A network divides by it


@helper
def capped(number: int) -> int:
    return min(max(number, -LARGEST), LARGEST)


@dataclass(frozen=True, eq=False)
class EffectsLayout:
    name: str  # as a saved policy names it
    row: type[Row]  # of one action
    table: type[Row]  # of all actions
    write: Kernel  # (state, board, table): fills the rows of the legal actions

    @functools.cached_property
    def _scales(self) -> dict[str, Scale]:
        hints = typing.get_type_hints(self.row, include_extras=True)
        return {name: hint.__metadata__[0] for name, hint in hints.items()}

    @property
    def names(self) -> list[str]:
        return list(self._scales)

    @property
    def size(self) -> int:
        return len(self._scales)

    @functools.cached_property
    def units(self) -> Array:
        return np.array([scale.unit for scale in self._scales.values()], np.float32)

    @functools.cached_property
    def typical(self) -> Array:
        return np.array([scale.typical for scale in self._scales.values()], np.float32)
