"""The odds of a roll."""

import numpy as np

from zoogym.envs.zoo.components import DIE_BITS

DIE = np.array([0] + [1 / 6] * 6)
# [vehicle, pips]
ROLL_ODDS = np.array([np.resize([*np.polynomial.polynomial.polypow(DIE, dice), *[0] * 12], 19) for dice in (1, 2, 3)])
# [pips]: an outcome that moves a pawn so far.
ROLLS = np.array([sum(min(max(pips - 6 * die, 0), 6) << DIE_BITS * die for die in range(3)) for pips in range(19)])
