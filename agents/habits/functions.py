"""Calling a habit's `when` and `prefer`, and checking what they give."""

from collections.abc import Callable
from typing import Any

import numpy as np

from zoogym.agents.asking import FAILURES, as_numpy
from zoogym.agents.habits.codes import strategy_parts
from zoogym.envs.facts import NamedArrays
from zoogym.envs.positions import Positions
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, show

Function = Callable[[Any], Any]
ON_ARRAYS = "; it is handed arrays, so write (a) & (b), (a) | (b) and ~(a) in place of and, or, not and if"


def _answer(name: str, function: Function, arrays: NamedArrays) -> Array:
    try:
        return np.asarray(as_numpy(function(arrays)))
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    except FAILURES as error:
        advice = ON_ARRAYS if "truth value of an array" in str(error) else ""
        raise InputError(f"{name} raised {show(error, 80 if advice else 200)}{advice}") from error


def _found(answer: Array) -> str:
    return f"{answer.dtype} of shape {answer.shape}" if answer.ndim else show(answer.item())


def ask_when(when: Function, positions: Positions) -> Array:
    """bool [row]"""
    answer = _answer("when", when, positions.facts())
    if answer.dtype != np.bool_ or answer.shape not in ((), (len(positions),)):
        raise InputError(
            f"when must give True or False for each of {len(positions)} positions, "
            f"as `facts.round > 10` does; not {_found(answer)}"
        )
    return np.broadcast_to(answer, len(positions)).copy()


def ask_prefer(prefer: Function, positions: Positions) -> tuple[Array, Array, Array]:
    """For each legal action: its row, its number and its score."""
    rows, actions = np.divmod(np.flatnonzero(positions.action_mask().view(np.bool_)), positions.ruleset.spec.actions)
    effects = strategy_parts(positions.ruleset.spec).effects(positions, rows, actions)
    answer = _answer("prefer", prefer, effects)
    if answer.dtype.kind not in "biuf" or answer.shape != rows.shape:
        raise InputError(f"prefer must give a number for each of {len(rows)} legal actions, not {_found(answer)}")
    if np.isnan(answer).any():
        raise InputError(f"prefer gave NaN for the move {show(str(effects.move[np.isnan(answer).argmax()]))}")
    return rows, actions, answer.astype(float)
