"""Ratings by Luce's choice model: each seat wins in proportion to its agent's strength.

With two players that is Bradley-Terry. Shared wins count in fractions.
"""

import math

import numpy as np

from zoogym.agents.search.estimates import Estimate
from zoogym.benchmarks.statistics.outcomes import Outcomes
from zoogym.envs.kernel.rows import Array

ELO = 400 / math.log(10)
RESAMPLES = 1000
# Each agent is given half a win and half a loss against one more player, whose strength is fitted too.
# That keeps the rating of an agent that never wins finite, and is lost in a few dozen real games.
PRIOR = 0.5


def _fit(seats: Array, games: Array, wins: Array, start: Array) -> Array:
    """Log-strengths with the last player at 0, from seats [group, player], games [group] and wins [player]."""
    from scipy.optimize import minimize

    def odds(strengths: Array) -> tuple[Array, Array]:
        weights = seats * np.exp(np.append(strengths, 0).clip(-300, 300))
        totals = weights.sum(axis=1)
        return weights[:, :-1] / totals[:, None], totals

    def loss(strengths: Array) -> tuple[float, Array]:
        chances, totals = odds(strengths)
        return games @ np.log(totals) - wins[:-1] @ strengths, games @ chances - wins[:-1]

    def curvature(strengths: Array) -> Array:
        chances, _ = odds(strengths)
        return np.diag(games @ chances) - (chances.T * games) @ chances

    return minimize(loss, start, jac=True, hess=curvature, method="trust-exact", options={"gtol": 1e-4}).x


def fit_ratings(outcomes: Outcomes, anchor: int, seed: int = 0, resamples: int = RESAMPLES) -> list[Estimate]:
    """On the Elo scale, with the anchor at 0. The intervals come from a Bayesian bootstrap over deals."""
    agents = outcomes.won.shape[1]
    groups, group_of = np.unique(outcomes.seated, axis=0, return_inverse=True)
    seats = np.block([[groups, np.zeros((len(groups), 1))], [np.eye(agents), np.ones((agents, 1))]])

    def fitted(deals: Array, prior: Array, start: Array) -> Array:
        games = np.concatenate([np.bincount(group_of.ravel(), deals) * outcomes.players, prior.sum(axis=0)])
        return _fit(seats, games, np.append(deals @ outcomes.won + prior[0], prior[1].sum()), start)

    prior = np.full((2, agents), PRIOR)
    best = fitted(outcomes.counts, prior, np.zeros(agents))
    # The prior games are drawn again too, or an agent that never wins would get no width at all.
    draw = np.random.default_rng(seed).gamma
    samples = np.array([fitted(draw(outcomes.counts), draw(prior) + 1e-6, best) for _ in range(resamples)])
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
