"""Agents whose choice is a kernel, and the simplest of them."""

import functools
import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np

from zoogym.agents.judges import Judge, call_standing, judge_by_standings
from zoogym.agents.profile import ExpertParts, profile_of
from zoogym.envs.core.agent import Script, call_choose
from zoogym.envs.core.header import Header, random_legal
from zoogym.envs.core.ruleset import Ruleset, key_of
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.errors import InputError, known_keys, real_number
from zoogym.envs.game import Game
from zoogym.envs.kernel.bits import derive
from zoogym.envs.kernel.compiler import Kernel, kernel
from zoogym.envs.kernel.rows import Array, ByteRows, Ints, dtype_of, fields_of, new_row

MAX_WEIGHT, RANDOM_VERSION = 100, 1


@kernel
def choose_randomly(game: Header, board: int, weights: int, noise: int) -> int:
    return random_legal(game.legal, noise)


@kernel
def run_script(choose: int, weights: int, states: ByteRows, board: int, noise: int, actions: Ints) -> None:
    for slot in range(len(states)):
        actions[slot] = call_choose(choose, (states[slot], board, weights, derive(noise, slot)))


def require_decision(game: Game, spec: GameSpec) -> None:
    if game.ruleset.spec is not spec:
        raise InputError(f"this agent plays {spec.name}, not {game.name}")
    if game.over:
        raise InputError("there is nothing to choose: the game is over")


def hash_of(*facts: Any) -> str:
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()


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
        """One of `game.legal_moves()`."""
        require_decision(game, self.spec)
        return game.move_of(self.choose_in(game.ruleset, game.state_bytes()[None])[0])

    def choose_in(self, ruleset: Ruleset, states: Array) -> Array:
        """An action for each row of states, all of which must be at a decision."""
        actions = np.empty(len(states), np.int64)
        run_script(*self.script.addresses, states, ruleset.board.ctypes.data, self.noise(), actions)
        return actions

    def without_offers(self) -> Array:
        """Its script's weights for a rollout, where opening trades is slow and shows nothing."""
        return self.script.weights

    def judge_script(self) -> Judge | None:
        """How it scores positions, if it can. That points into this object, which must outlive it."""
        return None

    @property
    @abstractmethod
    def fingerprint(self) -> str:
        """A hash of all that decides how it plays: its kind, the declared version of that, and its settings."""

    def noise(self) -> int:
        return int(self._generator.integers(-(2**63), 2**63))

    def __repr__(self) -> str:
        return f"<agent {self.name} for {self.spec.name}>"


class ScriptedAgent(CompiledAgent):
    """`identity` is what its fingerprint is made of."""

    def __init__(
        self, name: str, spec: GameSpec, seed: int | None, choose: Kernel, weights: Array | None, identity: Any = None
    ) -> None:
        super().__init__(name, spec, seed)
        self._choose, self._row = choose, np.zeros(1, np.uint8) if weights is None else weights
        self._identity = identity or [name, self._row.tolist()]

    def _link(self) -> Script:
        return Script(self.spec, self._choose, self._row)

    @property
    def fingerprint(self) -> str:
        return hash_of(self.spec.name, self._identity)


def expert_parts(spec: GameSpec) -> ExpertParts:
    if (parts := profile_of(spec).expert) is None:
        raise InputError(f"{spec.name} has no expert")
    return parts


class Expert(ScriptedAgent):
    def __init__(self, name: str, spec: GameSpec, seed: int | None, changes: Mapping[str, Any]) -> None:
        parts = expert_parts(spec)
        known_keys("weight", changes, parts.defaults)
        given = {key: real_number(key, value, -MAX_WEIGHT, MAX_WEIGHT) for key, value in changes.items()}
        self.weights = {**parts.defaults, **given}
        row, values = new_row(parts.row), {**self.weights, **parts.derived(self.weights)}
        for key in dtype_of(parts.row).names or ():
            fields_of(row, parts.row)[key] = values[key]
        super().__init__(name, spec, seed, parts.choose, row, ["expert", parts.version, self.weights])

    def judge_script(self) -> Judge:
        standing = expert_parts(self.spec).standing.link(call_standing, self.spec.state, self.spec.board, self._row)
        return Judge(judge_by_standings, np.array([standing, self._row.ctypes.data]))
