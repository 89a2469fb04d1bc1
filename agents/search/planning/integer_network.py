"""A planning policy's network, quantised to int16 and summed in parts, as chess engines do with NNUE.

In go the float weights, and then for each position the sparse inputs and partial sums that the workspace lists. Out
come the network's outputs. The first layer's sums are int16, the second's int32, and the few that follow float32. A
move costs only the partial sums that it changes.
"""

import math
from typing import NamedTuple

import numpy as np

from zoogym.agents.networks.mlp import MAX_WIDTH, Network
from zoogym.agents.networks.policy import Layers
from zoogym.agents.search.planning.planner import PARTIAL_SUM_ROOM, Workspace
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

MOST_INPUT = MOST_SHORT / FACTOR_ONE  # a larger input counts as this
STEPS = 1024  # of quantisation in a unit's largest weight. So int16 holds 32 such weights, and trained sums reach 26
LARGEST_BIAS = 8  # in such weights
COLUMN_SUM = 60_000  # of the second layer's weights of one sign, so that no int16 inputs can overflow an int32
BLOCK = 32  # the first layer is padded to whole blocks of units
ZEROS = np.zeros(MAX_WIDTH, np.int16)
add_128, add_64, add_32 = map(short_row_adder, (128, 64, 32))
add_pairs_32, add_pairs_16, add_pairs_8 = map(pair_adder, (32, 16, 8))


class QuantisedLayer(NamedTuple):
    """The fields of a `DenseLayer`, with arrays in place of addresses."""

    inputs: int
    outputs: int
    weight: Array
    bias: Array


def _padded(array: Array, dtype: type, *blocks: int) -> Array:
    """An aligned copy, filled up with zeros to whole blocks along each axis."""
    shape = tuple(math.ceil(size / block) * block for size, block in zip(array.shape, blocks, strict=True))
    copy = aligned(shape, dtype)
    copy[...] = 0
    copy[tuple(map(slice, array.shape))] = array
    return copy


def _first_layer(weight: Array, bias: Array) -> tuple[QuantisedLayer, Array]:
    """Also gives [unit]: what one step of its sum stands for."""
    largest = np.maximum(np.abs(weight).max(axis=0), np.abs(bias) / LARGEST_BIAS)
    step = np.maximum(largest, np.float32(1e-20)) / STEPS
    table = _padded(np.rint(weight * (TABLE_ONE / step)), np.int16, 1, BLOCK)
    whole_bias = _padded(np.rint(bias / step), np.int16, BLOCK)
    return QuantisedLayer(len(table), len(whole_bias), table, whole_bias), step


def _second_layer(weight: Array, bias: Array, input_step: Array) -> QuantisedLayer:
    """Its weight is [pair of inputs, output, 2]. Its bias has two rows: each output's scale, and the true bias."""
    weight = weight * input_step.astype(float)[:, None]
    # `cumsum` adds in turn, where `sum` has an order that depends on the processor.
    positive = np.maximum(weight, 0).cumsum(axis=0)[-1]
    negative = np.maximum(-weight, 0).cumsum(axis=0)[-1]
    scale = np.maximum(np.maximum(positive, negative) / COLUMN_SUM, np.abs(weight).max(axis=0) / MOST_SHORT)
    whole = _padded(np.rint(weight / np.maximum(scale, 1e-300)), np.int16, BLOCK, INTS)
    inputs, outputs = whole.shape
    in_pairs = _padded(whole.reshape(-1, 2, outputs).transpose(0, 2, 1), np.int16, 1, 1, 1)
    return QuantisedLayer(inputs, outputs, in_pairs, _padded(np.array([scale, bias]), np.float32, 1, INTS))


def _later_layer(weight: Array, bias: Array, is_last: bool) -> QuantisedLayer:
    """It stays float32, with its weight as [output, input]."""
    transposed = _padded(weight.T, np.float32, INTS, INTS)
    padded_outputs, inputs = transposed.shape
    outputs = len(bias) if is_last else padded_outputs  # nothing reads the last layer's padding
    return QuantisedLayer(inputs, outputs, transposed, _padded(bias, np.float32, INTS))


class IntegerNetwork:
    """`row` is for kernels, and holds as long as this lives. Each unit of the first two layers has its own scale."""

    def __init__(self, layers: Layers) -> None:
        first, step = _first_layer(*layers[0])
        self._layers = [first, _second_layer(*layers[1], step)]
        for index in range(2, len(layers)):
            self._layers.append(_later_layer(*layers[index], is_last=index == len(layers) - 1))
        self.row = new_row(Network, depth=len(layers))
        network = fields_of(self.row, Network)
        for index, layer in enumerate(self._layers):
            network.layers[index] = layer.inputs, layer.outputs, layer.weight.ctypes.data, layer.bias.ctypes.data


@helper
def sum_first_layer(network: Network, workspace: Workspace, sums: Array, bias: Array, parts: int, floor: int) -> None:
    """The bias, the listed inputs and so many of the listed partial sums. A `floor` of 0 is the ReLU."""
    first = network.layers[0]
    width = first.outputs
    activations = workspace.activations
    layer = bias, shorts_at(first.weight, (first.inputs, width))
    inputs = activations.input_indices, activations.input_values, activations.input_count
    stored = shorts_at(start_of(workspace.partial_sums), (2 * PARTIAL_SUM_ROOM // width, width))
    partial_sums = stored, workspace.parts, parts
    for start in range(0, width & -128, 128):
        add_128(sums, start, floor, layer, inputs, partial_sums)
    if width & 64:
        add_64(sums, width & -128, floor, layer, inputs, partial_sums)
    if width & 32:
        add_32(sums, width & -64, floor, layer, inputs, partial_sums)


@kernel
def sum_inputs(network: Network, workspace: Workspace, part: int) -> None:
    width = network.layers[0].outputs
    sums = shorts_at(start_of(workspace.partial_sums) + 2 * part * width, (width,))
    no_bias = shorts_at(start_of(ZEROS), (width,))
    sum_first_layer(network, workspace, sums, no_bias, 0, -MOST_SHORT)


@kernel
def forward(network: Network, workspace: Workspace) -> None:
    first, second = network.layers[0], network.layers[1]
    units = shorts_at(start_of(workspace.unit_pairs), (first.outputs,))
    first_bias = shorts_at(first.bias, (first.outputs,))
    sum_first_layer(network, workspace, units, first_bias, workspace.part_count, 0)

    # Each layer reads one of these buffers and writes the other, and the last must write the final one.
    final = start_of(workspace.activations.outputs)
    spare = start_of(workspace.spare_outputs)
    source, target = (spare, final) if network.depth & 1 else (final, spare)
    width = second.outputs
    sums = floats_at(source, (width,))
    scale_and_bias = floats_at(second.bias, (2, width))
    table = ints_at(second.weight, (second.inputs >> 1, width))
    for start in range(0, width & -32, 32):
        add_pairs_32(sums, start, scale_and_bias, table, workspace.unit_pairs)
    if width & 16:
        add_pairs_16(sums, width & -32, scale_and_bias, table, workspace.unit_pairs)
    if width & 8:
        add_pairs_8(sums, width & -16, scale_and_bias, table, workspace.unit_pairs)

    for depth in range(2, network.depth):
        layer = network.layers[depth]
        weight = floats_at(layer.weight, (layer.outputs, layer.inputs))
        bias = floats_at(layer.bias, (layer.outputs,))
        inputs = floats_at(source, (layer.inputs,))
        sums = floats_at(target, (layer.outputs,))
        for output in range(layer.outputs):
            sums[output] = bias[output] + rectified_dot(weight, output, inputs)
        source, target = target, source
