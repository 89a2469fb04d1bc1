"""Agents whose choice is a kernel, and the simplest of them."""

import functools
import hashlib
import importlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np

from zoogym.envs.errors import InputError, known_keys, real_number
from zoogym.envs.game import Game
from zoogym.envs.kernel.bits import derive
from zoogym.envs.kernel.compiler import Kernel, kernel
from zoogym.envs.kernel.pointers import call
from zoogym.envs.kernel.rows import Array, ByteRows, Ints, dtype_of, fields_of, new_row
from zoogym.envs.players import Script
from zoogym.envs.ruleset import Ruleset, key_of
from zoogym.envs.spec import GameSpec
from zoogym.envs.status import Status, random_legal

MAX_WEIGHT = 100


@kernel
def choose_randomly(game: Status, board: int, weights: int, noise: int) -> int:
    return random_legal(game.legal, noise)


@kernel
def run_script(choose: int, states: ByteRows, board: int, weights: int, noise: int, actions: Ints) -> None:
    for slot in range(len(states)):
        actions[slot] = call(choose, (states[slot], board, weights, derive(noise, slot)))


def require_decision(game: Game, spec: GameSpec) -> None:
    if game.ruleset.spec is not spec:
        raise InputError(f"this agent plays {spec.name}, not {game.name}")
    if game.over:
        raise InputError("there is nothing to choose: the game is over")


class CompiledAgent(ABC):
    """It sees a game's state and never its generators."""

    def __init__(self, name: str, spec: GameSpec, seed: int | None) -> None:
        self.name, self.spec = name, spec
        self._generator = np.random.default_rng(key_of(seed) % 2**64)

    @functools.cached_property
    def script(self) -> Script:
        return self._link()

    @abstractmethod
    def _link(self) -> Script:
        """The script may hold addresses, so it is made anew for a copy and in another process."""

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "script"}

    def choose(self, game: Game) -> str:
        require_decision(game, self.spec)
        return game.move_of(self.choose_in(game.ruleset, game.state_bytes()[None])[0])

    def choose_in(self, ruleset: Ruleset, states: Array) -> Array:
        """An action for each row of states, all of which must be at a decision."""
        script, actions = self.script, np.empty(len(states), np.int64)
        addresses = ruleset.board.ctypes.data, script.weights.ctypes.data
        run_script(script.choose.address, states, *addresses, self.noise(), actions)
        return actions

    @property
    def fingerprint(self) -> str:
        """A hash of all that decides how it plays."""
        return hashlib.sha256(self.script.choose.source_hash.encode() + self.script.weights.tobytes()).hexdigest()

    def noise(self) -> int:
        return int(self._generator.integers(-(2**63), 2**63))

    def __repr__(self) -> str:
        return f"<agent {self.name} for {self.spec.name}>"


class ScriptedAgent(CompiledAgent):
    def __init__(self, name: str, spec: GameSpec, seed: int | None, choose: Kernel, weights: Array | None) -> None:
        super().__init__(name, spec, seed)
        self._choose, self._row = choose, np.zeros(1, np.uint8) if weights is None else weights

    def _link(self) -> Script:
        return Script(self.spec, self._choose, self._row)


def expert_defaults(spec: GameSpec) -> dict[str, float]:
    return dict(importlib.import_module(f"zoogym.agents.{spec.name}.expert_weights").DEFAULTS)


class Expert(ScriptedAgent):
    def __init__(self, name: str, spec: GameSpec, seed: int | None, changes: Mapping[str, Any]) -> None:
        self.weights = expert_defaults(spec)
        known_keys("weight", changes, self.weights)
        self.weights |= {key: real_number(key, value, -MAX_WEIGHT, MAX_WEIGHT) for key, value in changes.items()}
        layout = importlib.import_module(f"zoogym.agents.{spec.name}.expert_weights")
        row, values = new_row(layout.Weights), self.weights | layout.derived(self.weights)
        for key in dtype_of(layout.Weights).names or ():
            fields_of(row, layout.Weights)[key] = values[key]
        kernels = importlib.import_module(f"zoogym.agents.{spec.name}.expert")
        super().__init__(name, spec, seed, kernels.choose, row)
        self.standing: Kernel = kernels.standing
