"""A ZOO agent with a habit, for asking what the habit is worth: "the expert, but it never borrows"."""

from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from typing import Any, ClassVar

import numpy as np

from zoogym.agents.base import hash_of
from zoogym.agents.compiled import CompiledAgent
from zoogym.agents.loading.load import load_agent
from zoogym.envs.core.compiled_policy import CompiledPolicy, call_choose
from zoogym.envs.core.header import WORDS, count_legal, random_legal
from zoogym.envs.core.player import Request
from zoogym.envs.core.spec import spec_of
from zoogym.envs.positions import Positions
from zoogym.envs.zoo import moves
from zoogym.envs.zoo.board import Board
from zoogym.envs.zoo.components import SPECIES_NAMES
from zoogym.envs.zoo.moves import MOVE_NAMES
from zoogym.envs.zoo.state import State
from zoogym.runtime.arrays import Array, ByteRows, Bytes, Ints
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.errors import InputError, nearest, one_of, show
from zoogym.runtime.intrinsics.bits import derive
from zoogym.runtime.intrinsics.pointers import as_row, copy_of
from zoogym.runtime.rows import Row, dtype_of, field, fields_of, new_row

__all__ = ["Habit"]

VERSION = 1
PREFERENCES = 4  # the most replacements of one move
ANY_ANIMAL = -1


class Rules(Row):
    kernel: int = field("i8")  # the address of the agent's own kernel
    weights: int = field("i8")
    animal: int = field("i8")
    instead: Array = field("i8", moves.ACTIONS, PREFERENCES, WORDS)  # [its choice, preference]: a set of actions


RULES = dtype_of(Rules)
STATE = dtype_of(State)


@helper
def replacement(state: State, rules: Rules, action: int, noise: int) -> int:
    animal = rules.animal
    if animal == ANY_ANIMAL or (state.animal == animal) | (state.given == animal) | (state.taken == animal):
        allowed = copy_of(state).legal
        for preference in range(PREFERENCES):
            for word in range(WORDS):
                allowed[word] = state.legal[word] & rules.instead[action, preference, word]
            if count_legal(allowed):
                return random_legal(allowed, derive(noise, moves.ACTIONS))
    return action


@kernel
def choose(state: State, board: Board, rules: Rules, noise: int) -> int:
    usual = call_choose(rules.kernel, (state, board, rules.weights, noise))
    return replacement(state, rules, usual, noise)


@kernel
def replace_actions(states: ByteRows, rules: Bytes, noise: Ints, actions: Ints) -> None:
    for row in range(len(states)):
        actions[row] = replacement(as_row(states[row], STATE), as_row(rules, RULES), actions[row], noise[row])


def _actions(pattern: Any) -> list[int]:
    if not isinstance(pattern, str):
        raise InputError(f"a habit names moves as text, such as 'borrow *', not {show(pattern)}")
    actions = [action for action, name in enumerate(MOVE_NAMES) if fnmatchcase(name, pattern)]
    if not actions:
        raise InputError(
            f"no move that a habit can change is like {show(pattern)}; nearest: {nearest(pattern, MOVE_NAMES)}"
        )
    return actions


def _listed(patterns: Any) -> list[Any]:
    return list(patterns) if isinstance(patterns, list | tuple) else [patterns]


class Habit(CompiledAgent):
    """It plays as `agent` does, but where that would make a move named in `instead`, it makes another.

    Each key is a move or a tuple of moves, and its value a replacement or a list of them in order of preference.
    `*` stands for any text, and one of the legal moves that fit is drawn. If none is legal, the agent's move stands.
    With `animal`, the habit holds only while that species is for sale, under the hammer or in an offer.
    """

    SETTINGS: ClassVar = {"base": lambda habit, base: load_agent(base, "zoo")}

    judges_own_rollouts = False

    def __init__(
        self, agent: Any, instead: Mapping[Any, Any], animal: str | None = None, seed: int | None = None
    ) -> None:
        base = load_agent(agent, "zoo", seed)
        if not isinstance(instead, Mapping):
            raise InputError(f"instead must be a dict such as {{'borrow *': 'pass'}}, not {show(instead)}")
        super().__init__(f"{base.name} with a habit", spec_of("zoo"), seed)
        self.base = base
        self._animal = ANY_ANIMAL if animal is None else SPECIES_NAMES.index(one_of("animal", animal, SPECIES_NAMES))
        fits = np.zeros((moves.ACTIONS, PREFERENCES, 64 * WORDS), np.bool_)
        for usual, replacements in instead.items():
            if len(_listed(replacements)) > PREFERENCES:
                raise InputError(f"a move has at most {PREFERENCES} replacements, not {show(replacements)}")
            replaced = [action for pattern in _listed(usual) for action in _actions(pattern)]
            for preference, pattern in enumerate(_listed(replacements)):
                fits[np.ix_(replaced, [preference], _actions(pattern))] = True
        self._instead = np.packbits(fits, axis=2, bitorder="little").view(np.int64)

    def _unread(self) -> Collection[str]:
        return {*super()._unread(), "agent", "instead", "animal"}

    def _rules(self) -> Array:
        row = new_row(Rules)
        rules = fields_of(row, Rules)
        rules.animal = self._animal
        rules.instead[:] = self._instead
        return row

    def _link(self) -> CompiledPolicy | None:
        compiled = self.base.compiled_policy
        if compiled is None:
            return None
        row = self._rules()
        rules = fields_of(row, Rules)
        rules.kernel, rules.weights = compiled.addresses
        return CompiledPolicy(self.spec, choose, row, compiled)

    def _decide(self, request: Request) -> Array:
        actions = self.base.decide(request).copy()
        replace_actions(request.positions.state_bytes(), self._rules(), request.noise, actions)
        return actions

    @property
    def has_unshaped_values(self) -> bool:
        return self.base.has_unshaped_values

    @property
    def scores_positions(self) -> bool:
        return self.base.scores_positions

    def _judges(self) -> bool:
        return self.base.can_judge

    def _chances(self, positions: Positions) -> Array:
        return self.base.evaluate(positions) if self.has_unshaped_values else self.base.next_place_chances(positions)

    @property
    def fingerprint(self) -> str:
        return hash_of("habit", VERSION, self.base.fingerprint, self._animal, self._instead.tobytes().hex())
