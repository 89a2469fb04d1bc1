"""95% intervals for shares and means. The games of one deal share their luck, so they are not independent."""

import math
from typing import Any, NamedTuple

import numpy as np

from zoogym.runtime.arrays import Array

Z = 1.959963984540054  # the normal distribution's 97.5% quantile
PRIOR = 0.25  # deals; see `share_interval`
RESULTS = ("wins", "draws", "losses")


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def wilson(share: float, trials: float) -> Estimate:
    """Wilson's score interval."""
    shrink = 1 + Z**2 / trials
    centre = (share + Z**2 / (2 * trials)) / shrink
    half = Z * math.sqrt(max(share * (1 - share), 0) / trials + Z**2 / (4 * trials**2)) / shrink
    low = max(min(centre - half, share), 0.0)
    high = min(max(centre + half, share), 1.0)
    return Estimate(share, low, high)


def mean_interval(sums: Array, counts: Array | int = 1) -> Estimate:
    """Student's interval for a mean over values that come in independent groups, from each group's sum and size."""
    from scipy.special import stdtrit

    groups = len(sums)
    total = np.broadcast_to(counts, groups).sum()
    mean = float(np.sum(sums) / total)
    if groups < 2:
        return Estimate(mean, math.nan, math.nan)
    quantile = stdtrit(groups - 1, 0.975)
    spread = np.std(sums - mean * counts, ddof=1)
    half = float(quantile * spread * math.sqrt(groups) / total)
    return Estimate(mean, mean - half, mean + half)


def share_interval(won: Array, played: Array | float, counts: Array | float = 1) -> Estimate:
    """Wilson's interval, for as many independent games as would give the variance seen between deals.

    Each entry is a kind of deal: what was won in it, out of how much, and how many such deals there were.
    A quarter of a deal wholly won and as much wholly lost are added to the variance. So it is never zero, and at
    0% or 100%, where nothing shows how alike a deal's games are, each deal counts as one game.
    """
    won, played, counts = np.broadcast_arrays(won, played, counts)
    deals = float(counts @ (played > 0).astype(float))
    total = float(counts @ played.astype(float))
    if total == 0:
        return Estimate(math.nan, 0.0, 1.0)
    share = min(float(counts @ won) / total, 1.0)
    centre = (share * deals + PRIOR) / (deals + 2 * PRIOR)
    residuals = (won - centre * played) * deals / total
    squares = float(counts @ residuals**2) + PRIOR * ((1 - centre) ** 2 + centre**2)
    games = centre * (1 - centre) * deals * (deals + 2 * PRIOR - 1) / squares
    # However alike the deals look, three more could have gone another way unseen (the rule of three).
    return wilson(share, min(games, (Z * deals / 3) ** 2))


def difference_interval(differences: Array, counts: Array | float = 1) -> Estimate:
    """For each kind of deal, a difference between two shares."""
    as_share = share_interval((differences + 1) / 2, 1, counts)
    return Estimate(2 * as_share.value - 1, 2 * as_share.low - 1, 2 * as_share.high - 1)


def results_of(shares: Any, counts: Any = 1) -> dict[str, int]:
    """From a seat's win share in each game. A win that is shared is a draw."""
    shares, counts = np.broadcast_arrays(shares, counts)
    wins = int(counts[shares == 1].sum())
    losses = int(counts[shares == 0].sum())
    return {"wins": wins, "draws": int(counts.sum()) - wins - losses, "losses": losses}
