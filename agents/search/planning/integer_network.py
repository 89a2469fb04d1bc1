"""A planning policy's network in int16, made from its float weights.

The first layer's sums are int16, the second's int32, and the few that follow float32. The first is summed in parts, so
that a move costs only what it changes.
"""

import numpy as np

from zoogym.agents.networks.mlp import MAX_WIDTH, Network
from zoogym.agents.networks.policy import Layers
from zoogym.agents.search.planning.planner import SUMS, Memo
from zoogym.runtime.arrays import Array, aligned
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.pointers import floats_at, ints_at, shorts_at, start_of
from zoogym.runtime.rows import fields_of, new_row
from zoogym.runtime.simd.integers import (
    FACTOR_ONE,
    INTS,
    MOST_SHORT,
    TABLE_ONE,
    pair_adder,
    rectified_dot,
    short_row_adder,
)

MOST_INPUT = MOST_SHORT / FACTOR_ONE  # a larger one counts as this
STEPS = 1024  # in a unit's largest weight. So int16 holds 32 of those, and trained sums reach 26
LARGEST_BIAS = 8  # in the same measure
COLUMN_SUM = 60_000  # of the second layer's weights of one sign, so that no int16 inputs can overflow an int32
BLOCK = 32  # the first layer is padded to whole blocks
ZEROS = np.zeros(MAX_WIDTH, np.int16)
add_128, add_64, add_32 = map(short_row_adder, (128, 64, 32))
add_pairs_32, add_pairs_16, add_pairs_8 = map(pair_adder, (32, 16, 8))


def _padded(array: Array, dtype: type, *blocks: int) -> Array:
    """With zeros, to whole blocks along each axis."""
    copy = aligned(tuple(-(-size // block) * block for size, block in zip(array.shape, blocks, strict=True)), dtype)
    copy[...] = 0
    copy[tuple(map(slice, array.shape))] = array
    return copy


class IntegerNetwork:
    """`row` is for kernels, and holds as long as this lives. Each unit of the first two layers has its own scale."""

    def __init__(self, layers: Layers) -> None:
        (table, bias), (weight, second_bias), *later = layers
        largest = np.maximum(np.maximum(table.max(axis=0), -table.min(axis=0)), np.abs(bias) / LARGEST_BIAS)
        step = np.maximum(largest, np.float32(1e-20)) / STEPS
        first = (
            _padded(np.rint(table * (TABLE_ONE / step)), np.int16, 1, BLOCK),
            _padded(np.rint(bias / step), np.int16, BLOCK),
        )

        weight = weight * step.astype(float)[:, None]
        # In turn, as numpy's `sum` adds in an order of its own.
        positive, negative = (np.maximum(sign * weight, 0).cumsum(axis=0)[-1] for sign in (1, -1))
        scale = np.maximum(np.maximum(positive, negative) / COLUMN_SUM, np.abs(weight).max(axis=0) / MOST_SHORT)
        whole = _padded(np.rint(weight / np.maximum(scale, 1e-300)), np.int16, BLOCK, INTS)
        second = (
            _padded(whole.reshape(-1, 2, whole.shape[1]).transpose(0, 2, 1), np.int16, 1, 1, 1),  # [pair, output, 2]
            _padded(np.array([scale, second_bias]), np.float32, 1, INTS),
        )

        rest = [(_padded(weight.T, np.float32, INTS, INTS), _padded(bias, np.float32, INTS)) for weight, bias in later]
        self._arrays = [first, second, *rest]
        shapes = [first[0].shape, whole.shape, *(weight.T.shape for weight, _ in rest)]
        if later:
            shapes[-1] = shapes[-1][0], len(later[-1][1])  # nothing reads the last layer's padding
        self.row = new_row(Network)
        network = fields_of(self.row, Network)
        network.depth = len(layers)
        for index, (shape, arrays) in enumerate(zip(shapes, self._arrays, strict=True)):
            network.layers[index] = (*shape, *(array.ctypes.data for array in arrays))


@helper
def add_up(network: Network, memo: Memo, sums: Array, bias: Array, parts_listed: int, floor: int) -> None:
    first, signals = network.layers[0], memo.signals
    width = first.outputs
    layer = bias, shorts_at(first.weight, (first.inputs, width))
    inputs = signals.sources, signals.strengths, signals.found
    parts = shorts_at(start_of(memo.sums), (2 * SUMS // width, width)), memo.parts, parts_listed
    for start in range(0, width & -128, 128):
        add_128(sums, start, floor, layer, inputs, parts)
    if width & 64:
        add_64(sums, width & -128, floor, layer, inputs, parts)
    if width & 32:
        add_32(sums, width & -64, floor, layer, inputs, parts)


@kernel
def sum_inputs(network: Network, memo: Memo, part: int) -> None:
    """Keeps the inputs that `memo.signals` lists as a part."""
    width = network.layers[0].outputs
    sums = shorts_at(start_of(memo.sums) + 2 * part * width, (width,))
    add_up(network, memo, sums, shorts_at(start_of(ZEROS), (width,)), 0, -MOST_SHORT)


@kernel
def score(network: Network, memo: Memo) -> None:
    """From the listed parts and inputs to the outputs, in `memo.signals.values`."""
    first, second = network.layers[0], network.layers[1]
    units = shorts_at(start_of(memo.unit_pairs), (first.outputs,))
    add_up(network, memo, units, shorts_at(first.bias, (first.outputs,)), memo.parts_listed, 0)

    # Each layer reads one of these and writes the other, and the last writes the signals' values.
    own, spare = start_of(memo.signals.values), start_of(memo.spare_values)
    source, target = (spare, own) if network.depth & 1 else (own, spare)
    width = second.outputs
    sums, scaling = floats_at(source, (width,)), floats_at(second.bias, (2, width))
    table = ints_at(second.weight, (second.inputs >> 1, width))
    for start in range(0, width & -32, 32):
        add_pairs_32(sums, start, scaling, table, memo.unit_pairs)
    if width & 16:
        add_pairs_16(sums, width & -32, scaling, table, memo.unit_pairs)
    if width & 8:
        add_pairs_8(sums, width & -16, scaling, table, memo.unit_pairs)

    for depth in range(2, network.depth):
        layer = network.layers[depth]
        weight, bias = floats_at(layer.weight, (layer.outputs, layer.inputs)), floats_at(layer.bias, (layer.outputs,))
        factors, sums = floats_at(source, (layer.inputs,)), floats_at(target, (layer.outputs,))
        for output in range(layer.outputs):
            sums[output] = bias[output] + rectified_dot(weight, output, factors)
        source, target = target, source
