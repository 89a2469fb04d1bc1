"""Ratings by Luce's choice model: each seat wins in proportion to its agent's strength.

With two players that is Bradley-Terry. Shared wins count in fractions.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from zoogym.agents.judging.estimates import Estimate
from zoogym.benchmarks.statistics.outcomes import Outcomes
from zoogym.runtime.arrays import Array

ELO = 400 / math.log(10)
RESAMPLES = 1000
FITTED_TOGETHER, MOST_STEPS, SETTLED = 50, 500, 1e-4
# Each agent is given half a win and half a loss against one more player, whose strength is fitted too.
# That keeps the rating of an agent that never wins finite, and is lost in a few dozen real games.
PRIOR = 0.5


def _newton_steps(seats: Any, games: Array, wins: Array, strengths: Array, usual: Array) -> Array:
    """Arrays have a column for each sample. `usual` is the inverse of a like curvature, scaled to a diagonal of 1."""
    from scipy.sparse.linalg import LinearOperator, cg

    rated = seats[:, :-1]
    weights = np.exp(strengths)
    totals = rated @ weights + seats[:, [-1]].toarray()
    expected = weights * (rated.T @ (games / totals))
    bend = games / totals**2
    scale = np.sqrt(np.maximum(expected - weights**2 * (rated.power(2).T @ bend), 1e-12))

    def curved(flat: Array) -> Array:
        steps = flat.reshape(scale.shape) / scale
        return ((expected * steps - weights * (rated.T @ (bend * (rated @ (weights * steps))))) / scale).ravel()

    shape = scale.size, scale.size
    curvature = LinearOperator(shape, curved, dtype=float)
    guess = LinearOperator(shape, lambda flat: (usual @ flat.reshape(scale.shape)).ravel(), dtype=float)
    solved, _ = cg(curvature, ((wins - expected) / scale).ravel(), rtol=0.03, M=guess)
    return solved.reshape(scale.shape) / scale


def _fitter(seats: Array, games: Array, start: Array) -> Callable[[Array, Array], Array]:
    """Newton's method, for samples like `games` with strengths like `start`. `seats` is [group, player].

    From games [group, sample] and wins [player, sample], it gives log-strengths. The last player's stays at 0, and is
    left out of all but `seats`.
    """
    from scipy.sparse import csr_array

    sparse = csr_array(seats)
    chances = seats[:, :-1] * np.exp(start) / (seats @ np.exp(np.append(start, 0)))[:, None]
    curvature = np.diag(games @ chances) - (chances.T * games) @ chances
    scale = np.sqrt(curvature.diagonal())
    usual = np.linalg.inv(curvature / scale / scale[:, None])

    def fit(games: Array, wins: Array) -> Array:
        strengths = np.repeat(start[:, None], games.shape[1], axis=1)
        unsettled = np.arange(games.shape[1])
        for _ in range(MOST_STEPS):
            steps = _newton_steps(sparse, games[:, unsettled], wins[:, unsettled], strengths[:, unsettled], usual)
            strengths[:, unsettled] += np.sign(steps) * np.log1p(np.abs(steps))  # a long step would overshoot
            unsettled = unsettled[np.abs(steps).max(axis=0) > SETTLED]
            if not len(unsettled):
                return strengths
        raise RuntimeError("the ratings did not settle")

    return fit


def fit_ratings(outcomes: Outcomes, anchor: int, seed: int = 0, resamples: int = RESAMPLES) -> list[Estimate]:
    """On the Elo scale, with the anchor at 0. The intervals come from a Bayesian bootstrap over deals."""
    from scipy.sparse import csr_array

    agents, won = outcomes.won.shape[1], csr_array(outcomes.won.T)
    _, examples, group_of = np.unique(np.sort(outcomes.lineups[:, 0]), return_index=True, return_inverse=True, axis=0)
    groups = outcomes.seated[examples]
    seats = np.block([[groups, np.zeros((len(groups), 1))], [np.eye(agents), np.ones((agents, 1))]])

    def totals(deals: Array, prior: Array) -> tuple[Array, Array]:
        games = np.concatenate([np.bincount(group_of.ravel(), deals) * outcomes.players, prior.sum(axis=0)])
        return games, won @ deals + prior[0]

    prior = np.full((2, agents), PRIOR)
    played, all_wins = totals(outcomes.counts, prior)
    best = _fitter(seats, played, np.zeros(agents))(played[:, None], all_wins[:, None])[:, 0]
    refit = _fitter(seats, played, best)
    # The prior games are drawn again too, or an agent that never wins would get no width at all.
    draw = np.random.default_rng(seed).gamma
    fitted = []
    for first in range(0, resamples, FITTED_TOGETHER):
        block = range(first, min(first + FITTED_TOGETHER, resamples))
        games, wins = zip(*(totals(draw(outcomes.counts), draw(prior) + 1e-6) for _ in block), strict=True)
        fitted.append(refit(np.transpose(games), np.transpose(wins)))
    samples = np.hstack(fitted).T
    ratings = ELO * (best - best[anchor])
    low, high = np.quantile(ELO * (samples - samples[:, [anchor]]), [0.025, 0.975], axis=0)
    return [Estimate(*ends) for ends in np.stack([ratings, np.fmin(low, ratings), np.fmax(high, ratings)], 1).tolist()]


def find_cycles(beats: Array) -> list[list[int]]:
    """One shortest cycle from each knot of the relation beats[winner, loser]."""
    from scipy.sparse.csgraph import connected_components, shortest_path

    steps, before = shortest_path(beats, unweighted=True, return_predecessors=True)
    knots = connected_components(beats, connection="strong")[1]
    cycles = []
    for knot in np.flatnonzero(np.bincount(knots) > 1):
        # The way from `first` to `last` closes into a cycle where `last` beats `first`.
        lengths = np.where(beats.T & (knots == knot)[:, None], steps, np.inf)
        first, last = divmod(int(lengths.argmin()), len(beats))
        cycle = [last]
        while cycle[0] != first:
            cycle.insert(0, int(before[first, cycle[0]]))
        cycles.append(cycle)
    return cycles
