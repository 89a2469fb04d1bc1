"""95% intervals over deals. The games of one deal share their luck, so they are not independent."""

import math

import numpy as np

from zoogym.agents.search.estimates import Estimate, Z, wilson
from zoogym.envs.kernel.rows import Array

PRIOR = 0.25


def share_interval(won: Array, played: Array | float, counts: Array | float = 1) -> Estimate:
    """Wilson's interval, for as many independent games as would give the variance seen between deals.

    Each entry is a kind of deal: what was won in it, out of how much, and how many such deals there were.
    A quarter of a deal wholly won and as much wholly lost are added to the variance. So it is never zero, and at
    0% or 100%, where nothing shows how alike a deal's games are, each deal counts as one game.
    """
    won, played, counts = np.broadcast_arrays(won, played, counts)
    deals, total = float(counts @ (played > 0).astype(float)), float(counts @ played.astype(float))
    if total == 0:
        return Estimate(math.nan, 0.0, 1.0)
    share = min(float(counts @ won) / total, 1.0)
    centre = (share * deals + PRIOR) / (deals + 2 * PRIOR)
    squares = float(counts @ ((won - centre * played) * deals / total) ** 2) + PRIOR * ((1 - centre) ** 2 + centre**2)
    games = centre * (1 - centre) * deals * (deals + 2 * PRIOR - 1) / squares
    # However alike the deals look, three more could have gone another way unseen (the rule of three).
    return wilson(share, min(games, (Z * deals / 3) ** 2))


def difference_interval(differences: Array, counts: Array | float = 1) -> Estimate:
    """For each kind of deal, a difference between two shares."""
    return Estimate(*(2 * end - 1 for end in share_interval((differences + 1) / 2, 1, counts)))
