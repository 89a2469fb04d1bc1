"""Ratings by Luce's choice model: each seat wins in proportion to its agent's strength.

With two players that is Bradley-Terry. Shared wins count in fractions.
"""

import math

import numpy as np

from zoogym.agents.estimates import Estimate
from zoogym.benchmarks.statistics.outcomes import Outcomes
from zoogym.envs.kernel.rows import Array

ELO = 400 / math.log(10)
RESAMPLES = 1000
# Each agent is given half a win and half a loss against one more player, whose strength is fitted too.
# That keeps the rating of an agent that never wins finite, and is lost in a few dozen real games.
PRIOR = 0.5
FITTED_ONE_BY_ONE, BLOCK = 20, 50  # agents; resamples that are fitted together
CONJUGATE_STEPS, NEWTON_STEPS, SETTLED = 4, 40, 1e-3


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


def _refit_together(seats: Array, games: Array, wins: Array, best: Array) -> Array:
    """`_fit` for many resamples, a column each, from the estimate `best`.

    It is Newton's method by conjugate gradients. The estimate's own curvature is so near each resample's that, as
    their preconditioner, it leaves a few sparse products in place of a dense factorisation.
    """
    from scipy.sparse import csr_array

    rated, is_prior = csr_array(seats[:, :-1]), seats[:, -1:]
    chances = seats[:, :-1] * np.exp(best) / (seats @ np.exp(np.append(best, 0)))[:, None]
    usual = np.diag(games.mean(axis=1) @ chances) - (chances.T * games.mean(axis=1)) @ chances
    spread = np.sqrt(usual.diagonal())
    inverse = np.linalg.inv(usual / spread / spread[:, None])

    def newton_step(strengths: Array, games: Array, wins: Array) -> Array:
        weights = np.exp(strengths)
        per_weight = 1 / (rated @ weights + is_prior)
        expected, bend = weights * (rated.T @ (games * per_weight)), games * per_weight**2
        scale = np.sqrt(np.maximum(expected - weights**2 * (rated.power(2).T @ bend), 1e-12))
        step, left = np.zeros_like(weights), wins - expected
        direction = inverse @ (left / scale) / scale
        size = (left * direction).sum(axis=0)
        for _ in range(CONJUGATE_STEPS):
            curved = expected * direction - weights * (rated.T @ (bend * (rated @ (weights * direction))))
            length = size / np.maximum((direction * curved).sum(axis=0), 1e-30)
            step, left = step + length * direction, left - length * curved
            guess = inverse @ (left / scale) / scale
            size, before = (left * guess).sum(axis=0), size
            direction = guess + size / np.maximum(before, 1e-30) * direction
        return step.clip(-1, 1)

    found, unsettled = np.repeat(best[:, None], games.shape[1], axis=1), np.arange(games.shape[1])
    for _ in range(NEWTON_STEPS):
        step = newton_step(found[:, unsettled], games[:, unsettled], wins[:-1, unsettled])
        found[:, unsettled] += step
        if not len(unsettled := unsettled[np.abs(step).max(axis=0) > SETTLED]):
            return found
    for column in unsettled:
        found[:, column] = _fit(seats, games[:, column], wins[:, column], best)
    return found


def fit_ratings(outcomes: Outcomes, anchor: int, seed: int = 0, resamples: int = RESAMPLES) -> list[Estimate]:
    """On the Elo scale, with the anchor at 0. The intervals come from a Bayesian bootstrap over deals."""
    from scipy.sparse import csr_array

    agents, won = outcomes.won.shape[1], csr_array(outcomes.won.T)
    _, examples, group_of = np.unique(np.sort(outcomes.lineups[:, 0]), return_index=True, return_inverse=True, axis=0)
    groups = outcomes.seated[examples]
    seats = np.block([[groups, np.zeros((len(groups), 1))], [np.eye(agents), np.ones((agents, 1))]])

    def totals(deals: Array, prior: Array) -> tuple[Array, Array]:
        games = np.concatenate([np.bincount(group_of.ravel(), deals) * outcomes.players, prior.sum(axis=0)])
        return games, np.append(won @ deals + prior[0], prior[1].sum())

    prior = np.full((2, agents), PRIOR)
    best = _fit(seats, *totals(outcomes.counts, prior), np.zeros(agents))
    # The prior games are drawn again too, or an agent that never wins would get no width at all.
    draw = np.random.default_rng(seed).gamma
    drawn = [totals(draw(outcomes.counts), draw(prior) + 1e-6) for _ in range(resamples)]
    if agents <= FITTED_ONE_BY_ONE:
        samples = np.array([_fit(seats, games, wins, best) for games, wins in drawn])
    else:
        blocks = (
            (np.stack(part, axis=1) for part in zip(*drawn[at : at + BLOCK], strict=True))
            for at in range(0, resamples, BLOCK)
        )
        samples = np.hstack([_refit_together(seats, games, wins, best) for games, wins in blocks]).T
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
