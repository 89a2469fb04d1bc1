"""Rollouts for a guide or a judge that is written in Python: all of them advance together, a decision at a time."""

import numpy as np

from zoogym.agents.base import BaseAgent
from zoogym.agents.judging.chances import for_next_place
from zoogym.agents.profile import profile_of
from zoogym.envs.core.header import HEADER, NOBODY, STREAMS, headers_of, seat_shares
from zoogym.envs.core.loop import advance
from zoogym.envs.core.player import Request
from zoogym.envs.positions import Positions, positions_of
from zoogym.runtime.arrays import Array, ByteRows, IntRows, Ints
from zoogym.runtime.compiling.compiler import kernel
from zoogym.runtime.intrinsics.bits import derive
from zoogym.runtime.intrinsics.pointers import as_row

AT_ONCE = 2048  # rollouts
FEWEST_FUTURES = 2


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


def roll_out(
    guide: BaseAgent, judge: BaseAgent, horizon: int, starts: Positions, actions: Array, futures: Array
) -> Array:
    """[row, seat]: after each row's action, and `horizon` rounds of the guide's play. Equal futures are equal luck."""
    ruleset = starts.ruleset
    states = for_next_place(starts).state_bytes()
    headers = headers_of(states)
    own_seat = np.where(starts.seat >= 0, starts.seat, starts.turn)
    last_round = headers["round_number"] + horizon
    luck = keys_from(futures, STREAMS + 1)
    noise = np.empty(len(states), np.int64)
    rows = np.arange(len(states))
    while True:
        advance_rows(ruleset.engine, states, luck, rows, actions, noise)
        is_back = (headers["turn"] == own_seat) & (headers["seat"] == own_seat)
        is_far_enough = is_back & (headers["round_number"] >= last_round) & (horizon > 0)
        rows = np.flatnonzero((headers["seat"] != NOBODY) & ~is_far_enough)
        if not len(rows):
            break
        actions = guide.decide(Request(positions_of(ruleset, states[rows]), noise[rows]))
    if horizon:
        return judge.next_place_chances(positions_of(ruleset, states))
    return seat_shares(headers["winners"], ruleset.players)


def sample_futures(
    guide: BaseAgent, judge: BaseAgent, horizon: int, starts: Positions, actions: Array, keys: Array, counts: Array
) -> Array:
    """[rollout, seat]: counts[i] rollouts for row i, row after row. Rows with one key meet the same futures."""
    rows = np.repeat(np.arange(len(starts)), counts)
    futures = keys_from(keys, int(counts.max()))[np.arange(counts.max()) < counts[:, None]]
    chances = np.empty((len(rows), starts.players))
    for first in range(0, len(rows), AT_ONCE):
        part = slice(first, first + AT_ONCE)
        chances[part] = roll_out(guide, judge, horizon, starts[rows[part]], actions[rows[part]], futures[part])
    return chances


def choose_by_rollouts(
    guide: BaseAgent, judge: BaseAgent, request: Request, rollouts: int, horizon: int, caution: float
) -> Array:
    """[row]: the guide's move, unless another leads it by `caution` standard errors. Each move gets as many futures."""
    positions = request.positions
    usual = guide.decide(request)
    is_searched = positions.action_mask().astype(bool)
    is_searched[:, profile_of(guide.spec).unsearched] = False
    is_searched &= is_searched[np.arange(len(usual)), usual, None]
    rows, actions = np.nonzero(is_searched)
    if not len(rows):
        return usual
    moves = is_searched.sum(axis=1)
    budgets = np.minimum(rollouts, rollouts * moves // 8)  # two moves are told apart with less
    counts = np.maximum(budgets[rows] // moves[rows], FEWEST_FUTURES)
    chances = sample_futures(guide, judge, horizon, positions[rows], actions, request.noise[rows], counts)
    own = chances[np.arange(len(chances)), positions.seat[rows].repeat(counts)]

    chosen = usual.copy()
    sizes = np.bincount(rows, counts, len(usual)).astype(int)
    for row, sampled in enumerate(np.split(own, sizes.cumsum()[:-1])):
        if moves[row] > 1:
            candidates = np.flatnonzero(is_searched[row])
            by_move = sampled.reshape(len(candidates), -1)
            leads = by_move - by_move[candidates == usual[row]]
            best = leads.sum(axis=1).argmax()
            if leads[best].sum() > caution * leads[best].std() * np.sqrt(leads.shape[1]) + 1e-9:
                chosen[row] = candidates[best]
    return chosen
