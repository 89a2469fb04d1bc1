"""Checking a batch of actions, seats or rows before any game changes."""

from typing import Any

import numpy as np

from zoogym.envs.core.header import HEADER, NOBODY, Header, is_legal, legal_actions
from zoogym.runtime.arrays import Array, ByteRows, Ints
from zoogym.runtime.compiling.compiler import kernel
from zoogym.runtime.errors import InputError, show, whole_number
from zoogym.runtime.intrinsics.pointers import as_row
from zoogym.runtime.rows import fields_of

INT64 = np.dtype(np.int64)


def as_actions(actions: Any, count: int, name: str = "actions") -> Array:
    """`count` actions as an int64 array that a kernel can take."""
    if type(actions) is np.ndarray and actions.dtype is INT64 and actions.shape == (count,):
        return actions if actions.flags.carray else actions.copy()
    try:
        given = np.asarray(actions)
    except (ValueError, TypeError, RuntimeError):
        given = np.asarray(None)
    if given.shape != (count,) or (count and given.dtype.kind not in "iu"):
        found = f"{given.dtype} of shape {given.shape}" if given.ndim else show(actions)
        raise InputError(f"{name} must be integers of shape ({count},), not {found}")
    return (given.clip(max=2**63 - 1) if given.dtype == np.uint64 else given).astype(np.int64)


def as_seats(seats: Any, count: int, players: int) -> Array:
    """One seat for all rows, or one for each, as an array that a kernel can take."""
    if not hasattr(seats, "__len__") or getattr(seats, "ndim", 1) == 0:
        return np.full(count, whole_number("seat", seats.item() if hasattr(seats, "item") else seats, 0, players - 1))
    numbers = as_actions(seats, count, "seats")
    is_outside = (numbers < 0) | (numbers >= players)
    if is_outside.any():
        row = is_outside.argmax()
        raise InputError(f"row {row}: a seat is from 0 to {players - 1}, not {numbers[row]}")
    return numbers


class RowError(InputError, IndexError):
    """An index names no row."""


def row_numbers(indices: Any, count: int) -> Array:
    """The rows that numpy's indexing names. It does not cost the length of a large store."""
    if isinstance(indices, slice):
        return np.arange(*indices.indices(count))
    given = np.asarray(indices[0] if isinstance(indices, tuple) and len(indices) == 1 else indices)
    if given.dtype == np.bool_ and given.shape == (count,):
        return np.flatnonzero(given)
    if (
        (isinstance(indices, tuple) and len(indices) != 1)
        or given.ndim > 1
        or (given.size and given.dtype.kind not in "iu")
    ):
        raise RowError(f"rows are named by a number, a slice, numbers or {count} bools, not {show(indices)}")
    numbers = given.reshape(-1)
    if len(numbers) and not -count <= int(numbers.min()) <= int(numbers.max()) < count:
        outside = next(number for number in numbers.tolist() if not -count <= number < count)
        raise RowError(f"there is no row {outside} among {count:,}")
    return numbers.astype(np.int64, copy=False)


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
