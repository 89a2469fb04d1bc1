"""Scripted agents: `random`, a game's own simple players, and its expert."""

import functools
from collections.abc import Collection, Mapping
from typing import Any, ClassVar

import numpy as np

from zoogym.agents.base import hash_of
from zoogym.agents.compiled import CompiledAgent
from zoogym.agents.judging.judges import CompiledJudge, call_standing, judge_by_standings
from zoogym.agents.profile import ExpertParts, profile_of
from zoogym.envs.core.compiled_policy import CompiledPolicy
from zoogym.envs.core.header import Header, random_legal
from zoogym.envs.core.spec import GameSpec
from zoogym.runtime.attributes import FrozenDict
from zoogym.runtime.compiling.compiler import Kernel, kernel
from zoogym.runtime.errors import InputError, known_keys, real_number, show
from zoogym.runtime.rows import dtype_of, new_row

MAX_WEIGHT = 100
RANDOM_VERSION = 1


@kernel
def choose_randomly(game: Header, board: int, weights: int, noise: int) -> int:
    return random_legal(game.legal, noise)


class ScriptedAgent(CompiledAgent):
    """One that has no weights."""

    def __init__(self, name: str, spec: GameSpec, seed: int | None, choose: Kernel, kind: str, version: int) -> None:
        super().__init__(name, spec, seed)
        self._choose = choose
        self._identity = [kind, version]

    def _link(self) -> CompiledPolicy:
        return CompiledPolicy(self.spec, self._choose, np.zeros(1, np.uint8))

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


@functools.lru_cache(maxsize=64)
def _derived(spec: GameSpec, weights: tuple[tuple[str, float], ...]) -> Mapping[str, Any]:
    """It takes milliseconds, and every copy of an expert needs it."""
    return expert_parts(spec).derived(dict(weights))


class Expert(CompiledAgent):
    SETTINGS: ClassVar = {"weights": _checked_weights}
    judges_own_rollouts = False

    def __init__(self, name: str, spec: GameSpec, seed: int | None, changes: Mapping[str, Any]) -> None:
        super().__init__(name, spec, seed)
        self.weights = changes

    def _unread(self) -> Collection[str]:
        return {*super()._unread(), *vars(self).get("weights", ())}

    def _link(self) -> CompiledPolicy:
        parts = expert_parts(self.spec)
        values = {**self.weights, **_derived(self.spec, tuple(self.weights.items()))}
        fields = {name: values[name] for name in dtype_of(parts.row).names or ()}
        return CompiledPolicy(self.spec, parts.choose, new_row(parts.row, **fields))

    def _judges(self) -> bool:
        return True

    def _link_judge(self) -> CompiledJudge:
        row = self._link().weights
        standing = expert_parts(self.spec).standing.link(call_standing, self.spec.state, self.spec.board, row)
        return CompiledJudge(judge_by_standings, np.array([standing, row.ctypes.data]), keeps=row)

    @property
    def fingerprint(self) -> str:
        return hash_of(self.spec.name, ["expert", expert_parts(self.spec).version, self.weights])
