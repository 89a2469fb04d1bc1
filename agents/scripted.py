"""Agents whose choice is a kernel, and the simplest of them."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from typing import Any, ClassVar

import numpy as np

from zoogym.agents.acting import act, check_positions
from zoogym.agents.judges import Judge, call_standing, judge_by_standings, win_chances_by
from zoogym.agents.profile import ExpertParts, profile_of
from zoogym.envs.core.agent import (
    PLAYING_METHODS,
    Revision,
    Script,
    call_choose,
    check_agent,
    compiled_core,
    name_of,
    plays_as_scripted,
)
from zoogym.envs.core.header import CHANCE, HEADER, MAX_SEATS, Header, count_legal, random_legal
from zoogym.envs.core.ruleset import Ruleset, key_of
from zoogym.envs.core.settings import FrozenDict, Guarded
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.errors import InputError, known_keys, real_number, show
from zoogym.envs.game import Game
from zoogym.envs.kernel.bits import derive
from zoogym.envs.kernel.compiler import Kernel, kernel
from zoogym.envs.kernel.interrupts import allow_interrupt
from zoogym.envs.kernel.pointers import as_row
from zoogym.envs.kernel.rows import Array, ByteRows, Ints, dtype_of, fields_of, new_row
from zoogym.envs.positions import Positions

MAX_WEIGHT, RANDOM_VERSION = 100, 1


@kernel
def choose_randomly(game: Header, board: int, weights: int, noise: int) -> int:
    return random_legal(game.legal, noise)


@kernel
def run_script(choose: int, weights: int, states: ByteRows, board: int, noise: int, actions: Ints) -> int:
    """Gives -1, or the first row that is at no decision."""
    for slot in range(len(states)):
        game = as_row(states[slot], HEADER)
        if not 0 <= game.seat < game.players <= MAX_SEATS or count_legal(game.legal) == 0:
            return slot
    for slot in range(len(states)):
        if slot & 31 == 31:
            allow_interrupt()
        actions[slot] = call_choose(choose, (states[slot], board, weights, derive(noise, slot)))
    return -1


def require_decision(game: Game, spec: GameSpec) -> None:
    if not isinstance(game, Game):
        raise InputError(f"expected a game, not {show(game)}")
    if game.ruleset.spec is not spec:
        raise InputError(f"this agent plays {spec.name}, not {game.name}")
    if game.over:
        raise InputError("there is nothing to choose: the game is over")
    if game.seat == CHANCE:
        raise InputError("there is nothing to choose: a chance event is due")


def hash_of(*facts: Any) -> str:
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()


class CompiledAgent(Guarded, ABC):
    """It sees a game's state and never its generators."""

    FIXED: Collection[str] = ("spec",)
    # What its play depends on, each with a check of (agent, value). These can be set at any time.
    SETTINGS: ClassVar[Mapping[str, Callable[[Any, Any], Any]]] = {}
    _seed: int | None = None

    def __init__(self, name: str, spec: GameSpec, seed: int | None) -> None:
        self.name, self.spec, self._seed = name, spec, seed
        self._generator = np.random.default_rng(key_of(seed) % 2**64)

    def __setattr__(self, name: str, value: Any) -> None:
        is_change = name in self.SETTINGS and name in vars(self)
        super().__setattr__(name, self.SETTINGS[name](self, value) if name in self.SETTINGS else value)
        if is_change or name in PLAYING_METHODS:
            Revision.number += 1

    def _unread(self) -> Collection[str]:
        return {"seed", "temperature", "rollouts"} - set(self.SETTINGS)

    @property
    def script(self) -> Script:
        revision, script = vars(self).get("_linked", (None, None))
        if revision != Revision.number:
            self._linked = revision, script = Revision.number, self._link()
        return script

    @abstractmethod
    def _link(self) -> Script:
        """The script may hold addresses, so it is made anew for a copy and in another process."""

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_linked"}

    @plays_as_scripted
    def choose(self, game: Game) -> str:
        """One of `game.legal_moves()`."""
        require_decision(game, self.spec)
        return game.move_of(self.choose_in(game.ruleset, game.state_bytes()[None])[0])

    @plays_as_scripted
    def choose_in(self, ruleset: Ruleset, states: Array) -> Array:
        """An action for each row of states, all of which must be at a decision."""
        if ruleset.spec is not self.spec:
            raise InputError(f"this agent plays {self.spec.name}, not {ruleset.spec.name}")
        if not isinstance(states, np.ndarray) or states.dtype != np.uint8 or states.shape[1:] != ruleset.opening.shape:
            raise InputError(f"these are no states of {self.spec.name}: each must be {len(ruleset.opening)} bytes")
        script, actions = self.script, np.empty(len(states), np.int64)
        rows, board = np.require(states, requirements=["C", "W"]), ruleset.board.ctypes.data
        if (slot := run_script(*script.addresses, rows, board, self.noise(), actions)) >= 0:
            raise InputError(f"row {slot}: there is nothing to choose, as no seat decides")
        return actions

    def act(self, positions: Positions) -> Array:
        """[N] actions, and -1 where no seat decides."""
        return act(self, positions, self._generator)

    def evaluate(self, positions: Positions) -> Array:
        """[N, players]: each seat's chance to win."""
        check_positions(self, positions)
        if (judge := self.judge_script()) is None:
            raise InputError(f"{show(self.name)} cannot judge positions; an expert, search or a policy with values can")
        return win_chances_by(judge, positions)

    def without_offers(self) -> Array:
        """Its script's weights for a rollout, where opening trades is slow and shows nothing."""
        return self.script.weights

    def judge_script(self) -> Judge | None:
        """How it scores positions, if it can."""
        return None

    @property
    @abstractmethod
    def fingerprint(self) -> str:
        """A hash of all that decides how it plays: its kind, the declared version of that, and its settings."""

    def seed_unless_given(self, seed: int) -> None:
        if self._seed is None:
            self._generator = np.random.default_rng(seed)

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


def _checked_weights(expert: "Expert", changes: Any) -> FrozenDict:
    defaults = expert_parts(expert.spec).defaults
    if not isinstance(changes, Mapping):
        raise InputError(f"weights must be a dict of numbers by name, not {show(changes)}")
    known_keys("weight", changes, defaults)
    return FrozenDict(
        {key: real_number(key, changes.get(key, usual), -MAX_WEIGHT, MAX_WEIGHT) for key, usual in defaults.items()}
    )


class Expert(CompiledAgent):
    SETTINGS: ClassVar = {"weights": _checked_weights}

    def __init__(self, name: str, spec: GameSpec, seed: int | None, changes: Mapping[str, Any]) -> None:
        super().__init__(name, spec, seed)
        self.weights = changes

    def _unread(self) -> Collection[str]:
        return {*super()._unread(), *vars(self).get("weights", ())}

    def _link(self) -> Script:
        parts = expert_parts(self.spec)
        row, values = new_row(parts.row), {**self.weights, **parts.derived(self.weights)}
        for key in dtype_of(parts.row).names or ():
            fields_of(row, parts.row)[key] = values[key]
        return Script(self.spec, parts.choose, row)

    def judge_script(self) -> Judge:
        row = self.script.weights
        standing = expert_parts(self.spec).standing.link(call_standing, self.spec.state, self.spec.board, row)
        return Judge(judge_by_standings, np.array([standing, row.ctypes.data]), keeps=row)

    @property
    def fingerprint(self) -> str:
        return hash_of(self.spec.name, ["expert", expert_parts(self.spec).version, self.weights])


def require_compiled(role: str, agent: Any, spec: GameSpec) -> CompiledAgent:
    """For an agent that has to play inside the kernel."""
    core = compiled_core(agent)
    if core is None:
        raise InputError(f"{role} is a built-in agent or a saved policy with its own play, not {show(name_of(agent))}")
    check_agent(core, spec)
    return core
