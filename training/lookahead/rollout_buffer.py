"""The rollout buffer: the positions of some games, the network's inputs for them, and their TD(λ) targets.

Kernels cannot allocate. So one that finds no room returns, and is called again with a buffer of twice the size.
"""

from typing import Annotated, NamedTuple

import numba
import numpy as np

from zoogym.agents.networks.mlp import Activations
from zoogym.agents.search.planning.planner import MAX_OUTPUTS
from zoogym.envs.core.header import CHANCES, MAX_SEATS
from zoogym.runtime.arrays import Array, ByteRows, Floats, Ints
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.pointers import scratch
from zoogym.runtime.rows import Row, dtype_of, field

MOST_INPUTS = 512  # that are not 0, in one pass of a network
USUAL_INPUTS = 96
POSITIONS, PASSES, ANSWERS = range(3)  # in `RolloutBuffer.used`
Indices = Annotated[Array, numba.int32[::1]]


class BufferedPosition(Row):
    """A position that the network scores, or the end of a game. Arrays are by seat."""

    passes: int = field("i4")  # of the network; 0 for an end
    priors: Array = field("f4", MAX_SEATS)  # log-odds to which the network's outputs are added
    values: Array = field("f4", MAX_SEATS)  # the network's win chances, or at an end the win shares
    luck: Array = field("f4", MAX_SEATS)  # what chance and exploration added to them, up to the next position
    targets: Array = field("f4", MAX_SEATS)


BufferedPositions = Annotated[Array, numba.from_dtype(dtype_of(BufferedPosition))[::1]]


class SparseRows(NamedTuple):
    """A network's inputs as compressed sparse rows, one for each pass."""

    starts: Indices
    columns: Indices
    values: Floats
    labels: ByteRows  # [pass, output]: the seat that it scores; for an answer, whether it was yes


class RolloutBuffer(NamedTuple):
    used: Ints  # how many POSITIONS, PASSES and ANSWERS
    positions: BufferedPositions  # the first is an end, which takes the luck before a game's first position
    passes: SparseRows  # of the value network
    answers: SparseRows  # of the network that predicts the answers to offers


@helper
def _has_room_in(rows: SparseRows, used: int) -> bool:
    """For a pass for every seat."""
    return used + MAX_SEATS < len(rows.labels) and rows.starts[used] + MAX_SEATS * MOST_INPUTS <= len(rows.columns)


@helper
def has_room_for_a_move(buffer: RolloutBuffer) -> bool:
    return (
        buffer.used[POSITIONS] + 2 < len(buffer.positions)
        and _has_room_in(buffer.passes, buffer.used[PASSES])
        and _has_room_in(buffer.answers, buffer.used[ANSWERS])
    )


@helper
def write_inputs(rows: SparseRows, row: int, activations: Activations) -> None:
    start = rows.starts[row]
    for index in range(activations.input_count):
        rows.columns[start + index] = activations.input_indices[index]
        rows.values[start + index] = activations.input_values[index]
    rows.starts[row + 1] = start + activations.input_count


@kernel
def write_targets(positions: BufferedPositions, trace_decay: float) -> None:
    """Each position's λ-return, from the last to the first.

    The luck is taken out, as a control variate: it averages 0 whatever the network says, and is most of the noise.
    """
    next_return = scratch(CHANCES)
    for index in range(len(positions) - 1, -1, -1):
        position = positions[index]
        for seat in range(MAX_SEATS):
            value = position.values[seat]
            if position.passes:
                position.targets[seat] = next_return.seats[seat] - position.luck[seat]
            else:
                position.targets[seat] = value
            next_return.seats[seat] = value + trace_decay * (position.targets[seat] - value)


def _new_rows(passes: int) -> SparseRows:
    inputs = USUAL_INPUTS * passes + MAX_SEATS * MOST_INPUTS
    return SparseRows(
        starts=np.zeros(passes + 1, np.int32),
        columns=np.empty(inputs, np.int32),
        values=np.empty(inputs, np.float32),
        labels=np.empty((passes, MAX_OUTPUTS), np.uint8),
    )


def new_buffer(positions: int) -> RolloutBuffer:
    return RolloutBuffer(
        used=np.array([1, 0, 0]),
        positions=np.zeros(positions, dtype_of(BufferedPosition)),
        passes=_new_rows(positions),
        answers=_new_rows(positions // 8 + 8),
    )


def _twice_as_long(array: Array) -> Array:
    return np.concatenate([array, np.zeros_like(array)]).view(array.dtype)


def doubled(buffer: RolloutBuffer) -> RolloutBuffer:
    return RolloutBuffer(
        used=buffer.used,
        positions=_twice_as_long(buffer.positions),
        passes=SparseRows(*map(_twice_as_long, buffer.passes)),
        answers=SparseRows(*map(_twice_as_long, buffer.answers)),
    )
