"""Nash averaging (Balduzzi and others, 2018), by OpenSpiel: a ranking that cycles of wins do not mislead."""

import importlib.util

import numpy as np

from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError

DIGITS = 4  # the solver is no more exact


def require_solver() -> None:
    for module in ("pyspiel", "cvxpy"):
        if importlib.util.find_spec(module) is None:
            raise InputError(
                f"the ranking needs {module}: install zoogym with its extra, as in pip install '.[openspiel]'"
            )


def nash_averages(head_to_head: Array) -> tuple[Array, Array]:
    """From shares [agent, rival]: each agent's weight in the mix that none of them beats, and its share against it."""
    require_solver()
    import pyspiel
    from open_spiel.python.algorithms.nash_averaging import nash_averaging

    shares = np.nan_to_num(head_to_head, nan=0.5)  # against itself, or where neither won a game
    leads = (shares - shares.T) / 2
    weights, mean_leads = nash_averaging(pyspiel.create_matrix_game(leads, -leads))
    return weights.ravel().clip(0).round(DIGITS), (0.5 + mean_leads.ravel()).round(DIGITS)
