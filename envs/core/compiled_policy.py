"""An agent's compiled form, which plays without leaving the kernel."""

import functools
from dataclasses import dataclass
from typing import Any

from zoogym.envs.core.header import Header
from zoogym.envs.core.spec import GameSpec
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.calls import by_address
from zoogym.runtime.compiling.compiler import Kernel
from zoogym.runtime.rows import Row

call_choose = by_address(Header, Row, Row, int, returns=int)  # the state, the board, weights, 64 random bits


@dataclass(frozen=True, eq=False)
class CompiledPolicy:
    spec: GameSpec
    choose: Kernel
    weights: Array
    keeps: Any = None  # all that the weights point into

    @functools.cached_property
    def addresses(self) -> tuple[int, int]:
        """For `call_choose`, as long as this lives."""
        return self.choose.link(call_choose, self.spec.state, self.spec.board, self.weights), self.weights.ctypes.data
