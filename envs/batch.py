"""Every seat of many games, one compiled call a step."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from zoogym.envs.core.header import STREAMS
from zoogym.envs.core.loop import NO_ACTION
from zoogym.envs.core.ruleset import MAX_GAMES, Ruleset, key_of, new_streams
from zoogym.envs.core.settings import Guarded
from zoogym.envs.errors import InputError, one_of, whole_number
from zoogym.envs.kernel.rows import Array
from zoogym.envs.kernel.threads import ThreadTeam, call_slots
from zoogym.envs.vector import batch_kernel
from zoogym.envs.vector.actions import as_actions, check_legal


class Step(NamedTuple):
    """What a batch gives at each step."""

    # For the seat that decides.
    observation: Array  # float32 [N, observation size]
    action_mask: Array  # int8 [N, actions]
    seat: Array  # int64 [N]
    # Of a game that has just ended and been restarted.
    rewards: Array  # float32 [N, players]
    terminated: Array  # bool [N]
    truncated: Array  # bool [N]
    final_observation: Array  # float32 [games that ended, players, observation size], in slot order


class Batch(Guarded):
    """Many games with the same options. A game that ends is restarted in the same step."""

    FIXED = ("ruleset", "num_envs", "players", "observation_size", "num_actions", "states", "luck")

    def __init__(self, ruleset: Ruleset, num_envs: int, seed: int | None, threads: int, reuse_buffers: bool) -> None:
        self.ruleset = ruleset
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_GAMES)
        self._team = ThreadTeam(self.num_envs, threads)
        self.players = ruleset.players
        self.observation_size, self.num_actions = ruleset.spec.observation_size, ruleset.spec.actions
        self.luck = self._luck_from(seed)
        self.states = np.zeros((self.num_envs, len(ruleset.opening)), np.uint8)
        self._finals = np.zeros_like(self.states)
        self.reuse_buffers = reuse_buffers
        self._started = False
        self._link()

    @property
    def reuse_buffers(self) -> bool:
        return self._buffers is not None

    @reuse_buffers.setter
    def reuse_buffers(self, reuse: bool) -> None:
        self._buffers = self._new_buffers() if one_of("reuse_buffers", reuse, [True, False]) else None

    def _unread(self) -> Collection[str]:
        return {"game", "seed", "threads", *self.ruleset.options}

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields)
        self._link()

    def reset(self, seed: int | None = None) -> Step:
        """Start a new game in every slot. With a seed, as a new batch with that seed would."""
        if seed is not None:
            self.luck[:] = self._luck_from(seed)
        self.states[:] = self.ruleset.opening
        self._started = True
        return self._advance(np.full(self.num_envs, NO_ACTION), False)

    def step(self, actions: Any) -> Step:
        """One action for each slot. If any is not legal, nothing is played."""
        self._require_start()
        return self._advance(as_actions(actions, self.num_envs), True)

    def sample_actions(self) -> Array:
        """Uniform over each slot's legal moves. It leaves the games' luck alone."""
        self._require_start()
        actions = np.empty(self.num_envs, np.int64)
        batch_kernel.sample_batch.compiled(self._team.ready(), self._calls, self.states, self.luck, actions)
        return actions

    def _require_start(self) -> None:
        if not self._started:
            raise InputError("call reset() first")

    def _luck_from(self, seed: int | None) -> Array:
        return new_streams(key_of(seed), np.arange(self.num_envs), STREAMS)

    def _new_buffers(self) -> tuple[Array, ...]:
        slots = self.num_envs
        return (
            np.empty((slots, self.observation_size), np.float32),
            np.empty((slots, self.num_actions), np.int8),
            np.empty(slots, np.int64),
            np.empty((slots, self.players), np.float32),
            np.empty(slots, np.bool_),
            np.empty(slots, np.bool_),
        )

    def _link(self) -> None:
        """Addresses hold in one process only."""
        kernels = (batch_kernel.count_illegal, batch_kernel.step_slots, batch_kernel.sample_slots)
        self._calls = np.array([*(kernel.link(call_slots) for kernel in kernels), self.ruleset.spec.clock_truncates])

    def _advance(self, actions: Array, is_checked: bool) -> Step:
        rules, out = self.ruleset, self._buffers or self._new_buffers()
        games = (rules.engine, self._calls, rules.opening, self.states, self.luck, self._finals)
        ended = batch_kernel.step_batch.compiled(
            self._team.ready(), is_checked, batch_kernel.Work(*games, actions, *out)
        )
        if ended == batch_kernel.REFUSED:
            check_legal(self.states, actions)
        final = np.empty((ended, self.players, self.observation_size), np.float32)
        if ended:
            batch_kernel.observe_finals.compiled(rules.engine, self._finals, out[4], out[5], final)
        return Step._make((*out, final))


def make_batch(
    game: str, num_envs: int, seed: int | None = None, threads: int = 1, reuse_buffers: bool = False, **options: Any
) -> Batch:
    """Slot i's games depend on `seed` and i only. With `reuse_buffers`, each step overwrites the last one's arrays."""
    return Batch(Ruleset(game, options), num_envs, seed, threads, reuse_buffers)
