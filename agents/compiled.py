"""Agents whose choice is a kernel, so that they play without leaving the compiled loop."""

import functools
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from zoogym.agents.base import BaseAgent, require_decision
from zoogym.agents.judging.chances import for_next_place
from zoogym.agents.judging.judges import CompiledJudge
from zoogym.agents.methods import EVALUATE
from zoogym.envs.core.compiled_policy import CompiledPolicy, call_choose
from zoogym.envs.core.player import Request
from zoogym.envs.core.ruleset import Ruleset
from zoogym.envs.game import Game
from zoogym.envs.positions import Positions
from zoogym.runtime.arrays import Array, ByteRows, Ints
from zoogym.runtime.compiling.compiler import kernel
from zoogym.runtime.interrupts import allow_interrupt

ROWS_PER_INTERRUPT = 32


@kernel
def choose_in_rows(choose: int, weights: int, states: ByteRows, board: int, noise: Ints, actions: Ints) -> None:
    for row in range(len(states)):
        if (row + 1) % ROWS_PER_INTERRUPT == 0:
            allow_interrupt()
        actions[row] = call_choose(choose, (states[row], board, weights, noise[row]))


def run_policy(policy: CompiledPolicy, ruleset: Ruleset, states: Array, noise: Array) -> Array:
    """[row]: an action. A seat must decide in every row."""
    actions = np.empty(len(states), np.int64)
    choose_in_rows(*policy.addresses, states, ruleset.board.ctypes.data, noise, actions)
    report_on(policy)
    return actions


@dataclass(frozen=True, eq=False, kw_only=True)
class ReportingPolicy(CompiledPolicy):
    """A kernel cannot warn, so it keeps a note. Whoever has played games with it calls `report`."""

    report: Callable[[], None]


def report_on(policy: CompiledPolicy | None) -> None:
    if isinstance(policy, ReportingPolicy):
        policy.report()


class CompiledAgent(BaseAgent):
    """A kind of it gives `_link`, and `_link_judge` if it judges positions."""

    @abstractmethod
    def _link(self) -> CompiledPolicy | None:
        """Its kernel, with its settings as they are now. None if one of its parts plays in Python."""

    def _link_judge(self) -> CompiledJudge | None:
        return None

    @functools.cached_property
    def compiled_policy(self) -> CompiledPolicy | None:
        for part in self.parts:
            part.add_watcher(self)
        return None if self._replaced_play() else self._link()

    def compiled_judge(self) -> CompiledJudge | None:
        if self.replaces(EVALUATE) or not self._judges():
            return None
        return self._link_judge()

    def rollout_weights(self) -> Array:
        """Its compiled policy's weights for a rollout, where opening trades is slow and shows nothing."""
        assert self.compiled_policy
        return self.compiled_policy.weights

    def agent_changed(self) -> None:
        vars(self).pop("compiled_policy", None)
        super().agent_changed()

    def __getstate__(self) -> dict[str, Any]:
        """A compiled policy holds addresses, so a copy makes its own."""
        return {name: value for name, value in super().__getstate__().items() if name != "compiled_policy"}

    @property
    def scores_positions(self) -> bool:
        """Those that judge inside the kernel do better by rollouts."""
        return super().scores_positions and self.compiled_judge() is None

    def choose(self, game: Game) -> str:
        policy = self.compiled_policy
        if policy is None:
            return super().choose(game)
        require_decision(game, self.spec)  # a request would cost more than a simple agent's choice
        return game.move_of(run_policy(policy, game.ruleset, game.state_bytes()[None], self._noise(1))[0])

    def decide(self, request: Request) -> Array:
        return self._decide(request) if self.compiled_policy else super().decide(request)

    def _decide(self, request: Request) -> Array:
        policy = self.compiled_policy or self._link()
        assert policy
        return run_policy(policy, request.positions.ruleset, request.positions.state_bytes(), request.noise)

    def _chances(self, positions: Positions) -> Array:
        judge = self._link_judge()
        assert judge
        return judge.ask(for_next_place(positions))
