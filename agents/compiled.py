"""Agents whose choice is a kernel."""

from abc import abstractmethod

import numpy as np

from zoogym.agents.base import BaseAgent, require_decision
from zoogym.agents.judging.chances import for_next_place
from zoogym.envs.core.compiled_policy import CompiledPolicy, call_choose
from zoogym.envs.core.player import Request
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.game import Game
from zoogym.envs.positions import Positions
from zoogym.runtime.arrays import Array, ByteRows, Ints
from zoogym.runtime.compiling.compiler import kernel
from zoogym.runtime.interrupts import allow_interrupt


@kernel
def choose_in_rows(choose: int, weights: int, states: ByteRows, board: int, noise: Ints, actions: Ints) -> None:
    for row in range(len(states)):
        if row & 31 == 31:
            allow_interrupt()
        actions[row] = call_choose(choose, (states[row], board, weights, noise[row]))


def run_policy(compiled: CompiledPolicy, ruleset: Ruleset, states: Array, noise: Array) -> Array:
    """[row]: an action. A seat must decide in every row."""
    actions = np.empty(len(states), np.int64)
    choose_in_rows(*compiled.addresses, states, ruleset.board.ctypes.data, noise, actions)
    return actions


class CompiledAgent(BaseAgent):
    @abstractmethod
    def _link(self) -> CompiledPolicy | None: ...

    def choose(self, game: Game) -> str:
        """One of `game.legal_moves()`."""
        if (compiled := self.compiled_policy) is None:
            return super().choose(game)
        require_decision(game, self.spec)  # a request would cost more than a simple agent's choice
        return game.move_of(run_policy(compiled, game.ruleset, game.state_bytes()[None], self._noise(1))[0])

    def decide(self, request: Request) -> Array:
        return self._decide(request) if self.compiled_policy else super().decide(request)

    def _decide(self, request: Request) -> Array:
        compiled = self.compiled_policy or self._link()
        assert compiled
        return run_policy(compiled, request.positions.ruleset, request.positions.state_bytes(), request.noise)

    def _chances(self, positions: Positions) -> Array:
        judge = self._link_judge()
        assert judge
        return judge.ask(for_next_place(positions))
