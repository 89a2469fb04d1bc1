"""Agents whose choice is a kernel, and the simplest of them."""

import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from zoogym.envs.errors import InputError, known_keys, real_number
from zoogym.envs.game import Game
from zoogym.envs.kernel.compiler import Kernel, kernel
from zoogym.envs.kernel.pointers import call
from zoogym.envs.kernel.rows import Array, Bytes, Row, dtype_of, fields_of, new_row
from zoogym.envs.players import Script
from zoogym.envs.ruleset import key_of
from zoogym.envs.spec import GameSpec
from zoogym.envs.status import Status, random_legal

MAX_WEIGHT = 1e6


@kernel
def choose_randomly(game: Status, board: int, weights: int, noise: int) -> int:
    return random_legal(game.legal, noise)


@kernel
def run_script(choose: int, state: Bytes, board: int, weights: int, noise: int) -> int:
    return call(choose, (state, board, weights, noise))


def require_decision(game: Game, spec: GameSpec) -> None:
    if game.ruleset.spec is not spec:
        raise InputError(f"this agent plays {spec.name}, not {game.name}")
    if game.over:
        raise InputError("there is nothing to choose: the game is over")


class CompiledAgent:
    """It sees a game's state and never its generators."""

    script: Script

    def __init__(self, name: str, spec: GameSpec, seed: int | None) -> None:
        self.name, self.spec = name, spec
        self._generator = np.random.default_rng(key_of(seed) % 2**64)

    def choose(self, game: Game) -> str:
        require_decision(game, self.spec)
        script, board = self.script, game.ruleset.board.ctypes.data
        action = run_script(script.choose.address, game.state_bytes(), board, script.weights.ctypes.data, self.noise())
        return game.move_of(action)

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
        self.script = Script(spec, choose, np.zeros(1, np.uint8) if weights is None else weights)


def weights_row(layout: type[Row], defaults: Mapping[str, float], changes: Mapping[str, Any]) -> Array:
    known_keys("weight", changes, defaults)
    row, weights = new_row(layout), {**defaults, **changes}
    for name in dtype_of(layout).names or ():
        fields_of(row, layout)[name] = real_number(name, weights[name], -MAX_WEIGHT, MAX_WEIGHT)
    return row
