"""95% intervals for a share and for a mean."""

import math
from typing import NamedTuple

import numpy as np

from zoogym.envs.kernel.rows import Array

Z = 1.959963984540054


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def wilson(share: float, trials: float) -> Estimate:
    shrink = 1 + Z**2 / trials
    centre = (share + Z**2 / (2 * trials)) / shrink
    half = Z * math.sqrt(max(share * (1 - share), 0) / trials + Z**2 / (4 * trials**2)) / shrink
    return Estimate(share, max(min(centre - half, share), 0.0), min(max(centre + half, share), 1.0))


def mean_interval(sums: Array, counts: Array | int = 1) -> Estimate:
    """Student's interval for a mean over values that come in independent groups, from each group's sum and size."""
    from scipy.special import stdtrit

    groups, total = len(sums), np.broadcast_to(counts, len(sums)).sum()
    mean = float(np.sum(sums) / total)
    if groups < 2:
        return Estimate(mean, math.nan, math.nan)
    half = float(stdtrit(groups - 1, 0.975) * np.std(sums - mean * counts, ddof=1) * math.sqrt(groups) / total)
    return Estimate(mean, mean - half, mean + half)
