"""A test of a win share that may look after every deal, and still errs at most one time in twenty.

Against each claim about the share, a gambler bets on the deals as they come. While the claim is true, no way of betting
multiplies her money by 40 more often than one time in 40 (Ville's inequality), so that refutes it.
"""

import math

import numpy as np

from zoogym.agents.judging.estimates import Estimate
from zoogym.runtime.arrays import Array

BETTER, WORSE, EQUAL, OPEN = "better", "worse", "equal", "open"
# Whatever the true share is, at most two true claims can be refuted into a wrong decision.
ERROR = 0.05
LOG_WEALTH_TO_REFUTE = math.log(2 / ERROR)
BOLDEST = 0.75  # of her money, on one deal
NEAR = 1e-9
FIRST_SQUARE = 0.1  # what she takes a deal's squared gain to be before she has seen any


def _log_wealth(gains: Array, worst_loss: float, margin: float) -> Array:
    """[deal]: after betting against the claim that the gains average 0 or less.

    Each stake is Kelly's, for the gains before it, and for a mean gain of no less than `margin`.
    """
    seen = np.arange(1, len(gains) + 1)  # with the first guess as one
    means = (np.cumsum(gains) - gains) / seen
    squares = (np.cumsum(gains**2) - gains**2 + FIRST_SQUARE) / seen
    stakes = np.minimum(np.maximum(means, margin) / squares, BOLDEST / worst_loss)
    return np.cumsum(np.log1p(stakes * gains))


def _first_refuted(gains: Array, worst_loss: float, margin: float) -> float:
    """The deal at which that claim is refuted; infinity if there is none."""
    refuted = np.flatnonzero(_log_wealth(gains, worst_loss, margin) >= LOG_WEALTH_TO_REFUTE)
    return refuted[0] if len(refuted) else math.inf


def _lower_end(values: Array, lowest: float, margin: float) -> float:
    """The highest mean that the bets have refuted as too low, at any deal so far."""
    from scipy.optimize import brentq

    def surplus(claim: float) -> float:
        return float(_log_wealth(values - claim, claim - lowest, margin).max() - LOG_WEALTH_TO_REFUTE)

    least_claim = lowest + NEAR
    mean = float(values.mean())
    if mean <= least_claim or surplus(least_claim) < 0:
        return lowest
    return mean if surplus(mean) >= 0 else float(brentq(surplus, least_claim, mean, xtol=NEAR))


def confidence_sequence(values: Array, margin: float, bounds: tuple[float, float]) -> Estimate:
    """The mean of values in the order of play, with the means that `decide`'s own bets leave standing.

    That interval holds the true mean 95% of the time, whenever and why ever play was stopped.
    """
    lowest, highest = bounds
    bounded = np.clip(values, lowest, highest)
    return Estimate(float(values.mean()), _lower_end(bounded, lowest, margin), -_lower_end(-bounded, -highest, margin))


def decide(shares: Array, fair_share: float, margin: float, bounds: tuple[float, float] = (0, 1)) -> tuple[str, int]:
    """From an agent's share in each deal, in the order of play: the first decision reached, and the deals it took."""
    lowest, highest = bounds
    shares = np.clip(shares, lowest, highest)

    def shown_above(level: float) -> float:
        return _first_refuted(shares - level, level - lowest, margin)

    def shown_below(level: float) -> float:
        return _first_refuted(level - shares, highest - level, margin)

    reached = {
        BETTER: shown_above(fair_share),
        WORSE: shown_below(fair_share),
        EQUAL: max(shown_above(fair_share - margin), shown_below(fair_share + margin)),
    }
    first = min(reached, key=reached.__getitem__)
    return (first, int(reached[first]) + 1) if reached[first] < math.inf else (OPEN, len(shares))
