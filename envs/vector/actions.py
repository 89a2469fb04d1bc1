"""Checking a batch of actions before any game changes."""

from typing import Any

import numpy as np

from zoogym.envs.core.header import HEADER, NOBODY, Header, is_legal, legal_actions
from zoogym.envs.errors import InputError, show
from zoogym.envs.kernel.compiler import kernel
from zoogym.envs.kernel.pointers import as_row
from zoogym.envs.kernel.rows import Array, ByteRows, Ints, fields_of

INT64 = np.dtype(np.int64)


def as_actions(actions: Any, count: int) -> Array:
    """`count` actions as an int64 array that a kernel can take."""
    if type(actions) is np.ndarray and actions.dtype is INT64 and actions.shape == (count,):
        return actions if actions.flags.carray else actions.copy()
    try:
        given = np.asarray(actions)
    except (ValueError, TypeError, RuntimeError):
        given = np.asarray(None)
    if given.shape != (count,) or given.dtype.kind not in "iu":
        found = f"{given.dtype} of shape {given.shape}" if given.ndim else show(actions)
        raise InputError(f"actions must be integers of shape ({count},), not {found}")
    return given.astype(np.int64)


@kernel
def first_illegal(states: ByteRows, actions: Ints) -> int:
    """The first slot whose game goes on and whose action is not legal, or -1."""
    for slot in range(len(states)):
        game = as_row(states[slot], HEADER)
        if not is_legal(game.legal, actions[slot]) and game.seat != NOBODY:
            return slot
    return -1


def illegal_action(slot: int, state: Array, action: int, advice: str = "") -> InputError:
    game = fields_of(state, Header)
    return InputError(
        f"slot {slot}: action {action} is not legal for seat {game.seat}; "
        f"legal actions: {show(legal_actions(game), 120)}{advice}"
    )


def check_legal(states: Array, actions: Array) -> None:
    slot = first_illegal(states, actions)
    if slot >= 0:
        raise illegal_action(slot, states[slot], actions[slot])
