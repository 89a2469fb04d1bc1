"""A test of a win share that may look after every deal, and still errs at most one time in twenty.

Against each claim about the share, a gambler bets on the deals as they come. While the claim is true, no way of betting
multiplies her money by 40 more often than one time in 40 (Ville's inequality), so that refutes it.
"""

import math

import numpy as np

from zoogym.runtime.arrays import Array

BETTER, WORSE, EQUAL, OPEN = "better", "worse", "equal", "open"
# Whatever the true share is, at most two true claims can be refuted into a wrong decision.
ERROR = 0.05
LOG_WEALTH_TO_REFUTE = math.log(2 / ERROR)
BOLDEST = 0.75  # of her money, on one deal
FIRST_SQUARE = 0.1  # what she takes a deal's squared gain to be before she has seen any


def _first_refuted(gains: Array, worst_loss: float, margin: float) -> float:
    """The deal at which it is refuted that the gains average 0 or less; infinity if there is none.

    Each stake is Kelly's, for the gains before it, and for a mean gain of no less than `margin`.
    """
    seen = np.arange(1, len(gains) + 1)  # with the first guess as one
    means = (np.cumsum(gains) - gains) / seen
    squares = (np.cumsum(gains**2) - gains**2 + FIRST_SQUARE) / seen
    stakes = np.minimum(np.maximum(means, margin) / squares, BOLDEST / worst_loss)
    refuted = np.flatnonzero(np.cumsum(np.log1p(stakes * gains)) >= LOG_WEALTH_TO_REFUTE)
    return refuted[0] if len(refuted) else math.inf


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
