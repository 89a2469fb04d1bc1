"""Agents whose choice is a kernel."""

from abc import abstractmethod

import numpy as np

from zoogym.agents.core.chances import for_next_place
from zoogym.agents.interface.base import BaseAgent, require_decision
from zoogym.envs.core.player import Request
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.core.script import Script, call_choose
from zoogym.envs.game import Game
from zoogym.envs.kernel.compiler import kernel
from zoogym.envs.kernel.interrupts import allow_interrupt
from zoogym.envs.kernel.rows import Array, ByteRows, Ints
from zoogym.envs.positions import Positions


@kernel
def choose_in_rows(choose: int, weights: int, states: ByteRows, board: int, noise: Ints, actions: Ints) -> None:
    for row in range(len(states)):
        if row & 31 == 31:
            allow_interrupt()
        actions[row] = call_choose(choose, (states[row], board, weights, noise[row]))


def run_script(script: Script, ruleset: Ruleset, states: Array, noise: Array) -> Array:
    """[row]: an action. A seat must decide in every row."""
    actions = np.empty(len(states), np.int64)
    choose_in_rows(*script.addresses, states, ruleset.board.ctypes.data, noise, actions)
    return actions


class CompiledAgent(BaseAgent):
    @abstractmethod
    def _link(self) -> Script | None: ...

    def choose(self, game: Game) -> str:
        """One of `game.legal_moves()`."""
        if (script := self.script) is None:
            return super().choose(game)
        require_decision(game, self.spec)  # a request would cost more than a simple agent's choice
        return game.move_of(run_script(script, game.ruleset, game.state_bytes()[None], self._noise(1))[0])

    def decide(self, request: Request) -> Array:
        return self._decide(request) if self.script else super().decide(request)

    def _decide(self, request: Request) -> Array:
        script = self.script or self._link()
        assert script
        return run_script(script, request.positions.ruleset, request.positions.state_bytes(), request.noise)

    def _chances(self, positions: Positions) -> Array:
        judge = self._link_judge()
        assert judge
        return judge.ask(for_next_place(positions))
