"""Rollouts from many positions, advanced together a decision at a time, so that an agent in Python gets batches.

In go positions, a first action for each and a key for its luck. Out come the positions in which the rollouts stop.
"""

import numpy as np

from zoogym.agents.judging.chances import for_next_place
from zoogym.envs.core.header import HEADER, NOBODY, STREAMS, headers_of, seat_shares
from zoogym.envs.core.loop import NO_ACTION, advance
from zoogym.envs.core.player import Episodes, Player, Request, first_new_episode
from zoogym.envs.positions import Positions, positions_of
from zoogym.runtime.arrays import Array, ByteRows, IntRows, Ints
from zoogym.runtime.compiling.compiler import kernel
from zoogym.runtime.intrinsics.bits import derive
from zoogym.runtime.intrinsics.pointers import as_row

AT_ONCE = 2048  # rollouts
PER_POSITION = 128  # where `evaluate` goes by rollouts. The standard error is then at most 4.5 points


@kernel
def derive_all(keys: Ints, derived: IntRows) -> None:
    for row in range(len(keys)):
        for index in range(derived.shape[1]):
            derived[row, index] = derive(keys[row], index)


@kernel
def advance_rows(engine: Ints, states: ByteRows, luck: IntRows, rows: Ints, actions: Ints, noise: Ints) -> None:
    """Also draws the noise for the next decision. It depends on the future and the moment, and not on the way there."""
    for index, row in enumerate(rows):
        game = as_row(states[row], HEADER)
        advance(engine, game, luck[row], engine[:0], actions[index])
        moment = (game.round_number * 8 + game.seat) * 64 + game.phase
        noise[row] = derive(luck[row, STREAMS] ^ game.legal[0], moment)


def keys_from(keys: Array, count: int) -> Array:
    """[key, count]: independent ones."""
    derived = np.empty((len(keys), count), np.int64)
    derive_all(keys, derived)
    return derived


class RolloutTable:
    """Each seat of each rollout is an episode of its own."""

    def __init__(self, rollouts: int, players: int) -> None:
        self._ids = first_new_episode() + np.arange(rollouts * players).reshape(rollouts, players)
        self._has_decided = np.zeros((rollouts, players), np.bool_)
        self._going_on = np.arange(rollouts)

    def episodes_of(self, rows: Array, seats: Array) -> Episodes:
        """`rows` are all the rollouts that still go on."""
        starts = ~self._has_decided[rows, seats]
        self._has_decided[rows, seats] = True
        self._going_on = rows
        return Episodes(self._ids[rows, seats], starts, self)

    def live_episodes(self) -> set[int]:
        return set(self._ids[self._going_on].ravel().tolist())


def roll_out(policy: Player, horizon: int, starts: Positions, actions: Array, futures: Array) -> Positions:
    """After each row's action and `horizon` rounds of play, or at 0 the end. Equal futures are equal luck."""
    ruleset = starts.ruleset
    states = for_next_place(starts).state_bytes()
    headers = headers_of(states)
    own_seat = np.where(starts.seat >= 0, starts.seat, starts.turn)
    last_round = headers["round_number"] + horizon
    luck = keys_from(futures, STREAMS + 1)
    noise = np.empty(len(states), np.int64)
    table = RolloutTable(len(states), ruleset.players)
    rows = np.arange(len(states))
    while True:
        advance_rows(ruleset.engine, states, luck, rows, actions, noise)
        is_back = (headers["turn"] == own_seat) & (headers["seat"] == own_seat)
        is_far_enough = is_back & (headers["round_number"] >= last_round) & (horizon > 0)
        rows = np.flatnonzero((headers["seat"] != NOBODY) & ~is_far_enough)
        if not len(rows):
            return positions_of(ruleset, states)
        episodes = table.episodes_of(rows, headers["seat"][rows])
        actions = policy.decide(Request(positions_of(ruleset, states[rows]), noise[rows], episodes))


def win_shares(finished: Positions) -> Array:
    """[row, seat]"""
    return seat_shares(finished.state.winners, finished.players)


def chances_by_rollouts(policy: Player, positions: Positions) -> Array:
    """[row, seat], if the policy plays every seat to the end. All rows meet the same futures, at every call."""
    futures = keys_from(np.zeros(1, np.int64), PER_POSITION)[0]
    chances = np.empty((len(positions), positions.players))
    rows_at_once = AT_ONCE // PER_POSITION
    for first in range(0, len(positions), rows_at_once):
        rows = np.arange(first, min(first + rows_at_once, len(positions)))
        starts = positions[rows.repeat(PER_POSITION)]
        ends = roll_out(policy, 0, starts, np.full(len(starts), NO_ACTION), np.tile(futures, len(rows)))
        chances[rows] = win_shares(ends).reshape(len(rows), PER_POSITION, -1).mean(axis=1)
    return chances
