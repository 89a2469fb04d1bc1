"""Every seat of many games, one compiled call a step."""

from typing import Any, NamedTuple

import numpy as np

from zoogym.envs.actions import as_actions, check_legal
from zoogym.envs.errors import InputError, one_of, whole_number
from zoogym.envs.kernel.bits import next_random
from zoogym.envs.kernel.compiler import kernel
from zoogym.envs.kernel.pointers import as_row
from zoogym.envs.kernel.rows import Array, Bools, ByteRows, Bytes, FloatBlocks, FloatRows, IntRows, Ints, Masks
from zoogym.envs.loop import NO_ACTION, advance, copy_row, observe
from zoogym.envs.ruleset import MAX_GAMES, Ruleset, key_of, new_streams
from zoogym.envs.status import CLOCK, NOBODY, SAMPLING_STREAM, STATUS, STREAMS, random_legal, reward, write_mask
from zoogym.envs.threads import MAX_THREADS, run_sliced


class Step(NamedTuple):
    # For the seat that decides.
    observation: Array  # float32 [N, observation size]
    action_mask: Array  # int8 [N, actions]
    seat: Array  # int64 [N]
    # Of a game that has just ended and been restarted.
    rewards: Array  # float32 [N, players]
    terminated: Array  # bool [N]
    truncated: Array  # bool [N]
    final_observation: Array  # float32 [games that ended, players, observation size], in slot order


@kernel
def step_slots(
    start: int,
    stop: int,
    engine: Ints,
    opening: Bytes,
    clock_truncates: bool,
    states: ByteRows,
    luck: IntRows,
    finals: ByteRows,
    actions: Ints,
    observations: FloatRows,
    masks: Masks,
    seats: Ints,
    rewards: FloatRows,
    terminated: Bools,
    truncated: Bools,
) -> int:
    """Gives the number of games that ended. Their last states are left in `finals`."""
    no_log, ended = engine[:0], 0
    rewards[start:stop], terminated[start:stop], truncated[start:stop] = 0, False, False
    for slot in range(start, stop):
        game, action = as_row(states[slot], STATUS), actions[slot]
        while True:
            advance(engine, game, luck[slot], no_log, action)
            if game.seat != NOBODY:
                break
            for seat in range(game.players):
                rewards[slot, seat] = reward(game.winners, game.players, seat)
            truncated[slot] = clock_truncates and game.ending == CLOCK
            terminated[slot] = not truncated[slot]
            copy_row(states[slot], finals[slot])
            copy_row(opening, states[slot])
            ended, action = ended + 1, NO_ACTION
        seats[slot] = game.seat
        observe(engine, game, game.seat, observations[slot])
        write_mask(game.legal, masks[slot])
    return ended


@kernel
def observe_finals(engine: Ints, finals: ByteRows, terminated: Bools, truncated: Bools, out: FloatBlocks) -> None:
    row = 0
    for slot in range(len(finals)):
        if terminated[slot] | truncated[slot]:
            for seat in range(out.shape[1]):
                observe(engine, as_row(finals[slot], STATUS), seat, out[row, seat])
            row += 1


@kernel
def sample_slots(start: int, stop: int, states: ByteRows, luck: IntRows, actions: Ints) -> int:
    for slot in range(start, stop):
        noise = next_random(luck[slot], SAMPLING_STREAM)
        actions[slot] = random_legal(as_row(states[slot], STATUS).legal, noise)
    return 0


class Batch:
    """Many games with the same options. A game that ends is restarted in the same step."""

    def __init__(self, ruleset: Ruleset, num_envs: int, seed: int | None, threads: int, reuse_buffers: bool) -> None:
        self.ruleset = ruleset
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_GAMES)
        self.threads = min(whole_number("threads", threads, 1, MAX_THREADS), self.num_envs)
        self.reuse_buffers = one_of("reuse_buffers", reuse_buffers, [True, False])
        self.players = ruleset.players
        self.observation_size, self.num_actions = ruleset.spec.observation_size, ruleset.spec.actions
        self.luck = self._luck_from(seed)
        self.states = np.zeros((self.num_envs, len(ruleset.opening)), np.uint8)
        self._finals = np.zeros_like(self.states)
        self._buffers = self._new_buffers() if reuse_buffers else None
        self._started = False

    def reset(self, seed: int | None = None) -> Step:
        """Start a new game in every slot. With a seed, as a new batch with that seed would."""
        if seed is not None:
            self.luck = self._luck_from(seed)
        self.states[:] = self.ruleset.opening
        self._started = True
        return self._advance(np.full(self.num_envs, NO_ACTION))

    def step(self, actions: Any) -> Step:
        """One action for each slot. If any is not legal, nothing is played."""
        self._require_start()
        numbers = as_actions(actions, self.num_envs)
        check_legal(self.states, numbers)
        return self._advance(numbers)

    def sample_actions(self) -> Array:
        """Uniform over each slot's legal moves. It leaves the games' luck alone."""
        self._require_start()
        actions = np.empty(self.num_envs, np.int64)
        run_sliced(sample_slots.compiled, self.num_envs, self.threads, self.states, self.luck, actions)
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

    def _advance(self, actions: Array) -> Step:
        rules, out = self.ruleset, self._buffers or self._new_buffers()
        shared = (rules.engine, rules.opening, rules.spec.clock_truncates)
        games = (self.states, self.luck, self._finals)
        ended = run_sliced(step_slots.compiled, self.num_envs, self.threads, *shared, *games, actions, *out)
        final = np.empty((ended, self.players, self.observation_size), np.float32)
        if ended:
            observe_finals(rules.engine, self._finals, out[4], out[5], final)
        return Step._make((*out, final))


def make_batch(
    game: str, num_envs: int, seed: int | None = None, threads: int = 1, reuse_buffers: bool = False, **options: Any
) -> Batch:
    """Slot i's games depend on `seed` and i only. With `reuse_buffers`, each step overwrites the last one's arrays."""
    return Batch(Ruleset(game, options), num_envs, seed, threads, reuse_buffers)
