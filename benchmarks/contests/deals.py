"""What a contest's games give deal by deal, beyond who won: places, luck, and the decision."""

import math

import numpy as np

from zoogym.agents.arena import lineups_of
from zoogym.agents.judging.estimates import Estimate, mean_interval
from zoogym.benchmarks.contests.plan import Plan
from zoogym.benchmarks.statistics.sequential import confidence_sequence, decide
from zoogym.envs.core.header import seat_shares
from zoogym.envs.core.places import mean_places
from zoogym.runtime.arrays import Array

UNSEEN_DEALS = 0.5  # that could have gone the other way, however alike those that were played look


def agents_means(plan: Plan, rows: Array, values: Array) -> list[tuple[Array, Array]]:
    """For each agent: the deals that it sat in, and its mean of values[game, seat] in each."""
    lineups = lineups_of(plan.matchups, rows["game"])
    deals = rows["game"] // plan.players
    means = []
    for agent in range(len(plan.entrants)):
        games, seats = np.nonzero(lineups == agent)
        totals = np.bincount(deals[games], values[games, seats])
        counts = np.bincount(deals[games])
        sat_in = np.flatnonzero(counts)
        means.append((sat_in, totals[sat_in] / counts[sat_in]))
    return means


def first_agents(plan: Plan, rows: Array, values: Array) -> Array:
    """[game]: of values[game, seat], that of a match's first agent."""
    return values[np.arange(len(rows)), rows["game"] % plan.players]


def seats_means(plan: Plan, values: Array) -> Array:
    """[seat, deal], from values[game, seat] of whole deals."""
    return values.reshape(-1, plan.players, plan.players).mean(axis=1).T


def place_estimates(plan: Plan, rows: Array) -> list[Estimate]:
    """[agent]: its mean place. Seats that share places get the mean of them."""
    means = agents_means(plan, rows, mean_places(rows["places"]))
    if plan.decide:
        margin = plan.decide * plan.players
        return [confidence_sequence(places, margin, (1, plan.players)) for _, places in means]
    return [Estimate(*np.clip(mean_interval(places), 1, plan.players).tolist()) for _, places in means]


def adjusted_shares(plan: Plan, rows: Array) -> Array:
    """[game, seat]: its win share less its luck. To have no bias it is not clipped, so it can pass 0 or 1."""
    return seat_shares(rows["winners"], plan.players) - rows["luck"]


def adjusted_interval(by_deal: Array) -> Estimate:
    if not len(by_deal):
        return Estimate(math.nan, math.nan, math.nan)
    mean, _, high = mean_interval(by_deal)
    half = math.hypot(high - mean, UNSEEN_DEALS / len(by_deal))
    return Estimate(mean, mean - half, mean + half)


def adjusted_estimates(plan: Plan, rows: Array) -> list[Estimate]:
    """[agent]"""
    means = agents_means(plan, rows, adjusted_shares(plan, rows))
    if plan.decide:
        return [confidence_sequence(shares, plan.decide, _adjusted_bounds(plan)) for _, shares in means]
    return [adjusted_interval(shares) for _, shares in means]


def paired_difference(plan: Plan, first: tuple[Array, Array], second: tuple[Array, Array]) -> Estimate:
    """Of two of `agents_means` of adjusted shares, in the deals that both sat in."""
    _, own, other = np.intersect1d(first[0], second[0], assume_unique=True, return_indices=True)
    leads = first[1][own] - second[1][other]
    return stopped_difference(plan, leads, 2) if plan.decide else adjusted_interval(leads)


def stopped_share(plan: Plan, shares: Array) -> Estimate:
    """From an agent's share in each deal of a match that `decide` has stopped."""
    assert plan.decide
    return confidence_sequence(shares, plan.decide, (0, 1))


def stopped_difference(plan: Plan, leads: Array, largest: float) -> Estimate:
    """The same, from one agent's lead over another."""
    assert plan.decide
    return confidence_sequence(leads, 2 * plan.decide, (-largest, largest))


def _adjusted_bounds(plan: Plan) -> tuple[float, float]:
    """The sequential test needs bounds. A whole deal's adjusted share next to never passes these."""
    return 1 / plan.players - 1, 1 / plan.players + 1


def luck_share(plan: Plan, rows: Array) -> Estimate:
    """The part of the results' squared distance from the fair share that goes when the luck is taken out."""
    fair_share = 1 / plan.players
    plain, adjusted = (
        ((shares - fair_share) ** 2).reshape(-1, plan.players**2).sum(axis=1)
        for shares in (seat_shares(rows["winners"], plan.players), adjusted_shares(plan, rows))
    )
    return mean_interval(plain - adjusted, plain) if plain.any() else Estimate(math.nan, math.nan, math.nan)


def decision_of(plan: Plan, rows: Array) -> str:
    """About the first agent of a match."""
    assert plan.decide
    fair_share = 1 / plan.players
    shares = adjusted_shares(plan, rows) if plan.adjusts_luck else seat_shares(rows["winners"], plan.players)
    own = first_agents(plan, rows, shares)
    bounds = _adjusted_bounds(plan) if plan.adjusts_luck else (0, 1)
    return decide(own.reshape(-1, plan.players).mean(axis=1), fair_share, plan.decide, bounds)[0]
