"""Wilson's 95% interval for a share."""

import math
from typing import NamedTuple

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
