"""Flat Monte Carlo search for a rollout policy or a judge that is written in Python.

In goes a batch of decisions. Each legal move is tried in the same sampled futures (common random numbers). Out comes
the rollout policy's own move, unless another is clearly better.
"""

from typing import NamedTuple

import numpy as np

from zoogym.agents.base import BaseAgent
from zoogym.agents.playouts import AT_ONCE, keys_from, roll_out, win_shares
from zoogym.agents.profile import profile_of
from zoogym.envs.core.player import Request
from zoogym.envs.positions import Positions
from zoogym.runtime.arrays import Array

FEWEST_FUTURES = 2  # for a move
MOVES_FOR_FULL_BUDGET = 8  # fewer moves are told apart with fewer rollouts


class RolloutAgents(NamedTuple):
    guide: BaseAgent  # the rollout policy
    judge: BaseAgent  # scores a rollout that stops early

    @property
    def is_compiled(self) -> bool:
        return self.guide.compiled_policy is not None and self.judge.compiled_judge() is not None

    @property
    def knows_chances(self) -> bool:
        """Whether the judge gives every seat's chance well. The expert and a PPO policy only rank one seat's moves."""
        compiled = self.judge.compiled_judge()
        return self.judge.has_unshaped_values if compiled is None else compiled.knows_chances


def sample_futures(
    agents: RolloutAgents, horizon: int, starts: Positions, actions: Array, keys: Array, counts: Array
) -> Array:
    """[rollout, seat]: counts[i] rollouts for row i, row after row. Rows with one key meet the same futures."""
    rows = np.repeat(np.arange(len(starts)), counts)
    is_wanted = np.arange(counts.max()) < counts[:, None]
    futures = keys_from(keys, int(counts.max()))[is_wanted]
    chances = np.empty((len(rows), starts.players))
    for first in range(0, len(rows), AT_ONCE):
        part = slice(first, first + AT_ONCE)
        ends = roll_out(agents.guide, horizon, starts[rows[part]], actions[rows[part]], futures[part])
        chances[part] = agents.judge.next_place_chances(ends) if horizon else win_shares(ends)
    return chances


def _clearly_best(returns: Array, usual: int, caution: float) -> int:
    """From [move, future]: the best move if it leads the usual one by `caution` standard errors, and else that."""
    leads = returns - returns[usual]
    best = int(leads.sum(axis=1).argmax())
    error_of_sum = leads[best].std() * np.sqrt(leads.shape[1])
    return best if leads[best].sum() > caution * error_of_sum + 1e-9 else usual


def choose_by_rollouts(agents: RolloutAgents, request: Request, rollouts: int, horizon: int, caution: float) -> Array:
    """[row]: an action. Each move of a row gets as many futures."""
    positions = request.positions
    usual = agents.guide.decide(request)
    is_searched = positions.action_mask().astype(bool)
    is_searched[:, profile_of(agents.guide.spec).unsearched] = False
    is_searched &= is_searched[np.arange(len(usual)), usual, None]  # an unsearched move of the guide's stands
    rows, actions = np.nonzero(is_searched)
    if not len(rows):
        return usual

    moves = is_searched.sum(axis=1)
    budgets = np.minimum(rollouts, rollouts * moves // MOVES_FOR_FULL_BUDGET)
    counts = np.maximum(budgets[rows] // moves[rows], FEWEST_FUTURES)
    chances = sample_futures(agents, horizon, positions[rows], actions, request.noise[rows], counts)
    own_chances = chances[np.arange(len(chances)), positions.seat[rows].repeat(counts)]

    chosen = usual.copy()
    rollouts_by_row = np.bincount(rows, counts, len(usual)).astype(int)
    for row, returns in enumerate(np.split(own_chances, rollouts_by_row.cumsum()[:-1])):
        if moves[row] > 1:
            candidates = np.flatnonzero(is_searched[row]).tolist()
            best = _clearly_best(returns.reshape(len(candidates), -1), candidates.index(usual[row]), caution)
            chosen[row] = candidates[best]
    return chosen
