"""The float32 network of `okavango-turn-1` and `zoo-seat-2`. Its kernels are called as `integer_network`'s are."""

import numpy as np

from zoogym.agents.networks.mlp import MAX_WIDTH, Network, add_1, add_8, add_64
from zoogym.agents.search.planning.planner import PARTIAL_SUM_ROOM, Workspace
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.pointers import floats_at, start_of
from zoogym.runtime.simd.vectors import rectified_adder

ZEROS = np.zeros(MAX_WIDTH, np.float32)
ONES = np.ones(8, np.float32)
rectify_32, rectify_4, rectify_1 = map(rectified_adder, (32, 4, 1))


@helper
def add_rows(sums: Array, start: Array, table: Array, rows: Array, factors: Array, terms: int) -> None:
    """`sums` become `start` plus the first `terms` of the table's `rows`, each times its factor."""
    width = table.shape[1]
    for first in range(0, width & -64, 64):
        add_64(sums, first, start, table, rows, factors, terms)
    for first in range(width & -64, width & -8, 8):
        add_8(sums, first, start, table, rows, factors, terms)
    for first in range(width & -8, width):
        add_1(sums, first, start, table, rows, factors, terms)


@helper
def add_listed_inputs(network: Network, workspace: Workspace, sums: Array, start: Array) -> None:
    first = network.layers[0]
    weight = floats_at(first.weight, (first.inputs, first.outputs))
    listed = workspace.activations
    add_rows(sums, start, weight, listed.input_indices, listed.input_values, listed.input_count)


@kernel
def sum_inputs(network: Network, workspace: Workspace, part: int) -> None:
    width = network.layers[0].outputs
    sums = floats_at(start_of(workspace.partial_sums) + 4 * part * width, (width,))
    add_listed_inputs(network, workspace, sums, ZEROS)


@kernel
def forward(network: Network, workspace: Workspace) -> None:
    # Each layer reads one of these buffers and writes the other, and the last must write the final one.
    final = start_of(workspace.activations.outputs)
    spare = start_of(workspace.spare_outputs)
    source, target = (final, spare) if network.depth & 1 else (spare, final)

    first = network.layers[0]
    sums = floats_at(source, (MAX_WIDTH,))
    add_listed_inputs(network, workspace, sums, floats_at(first.bias, (first.outputs,)))
    partial_sums = floats_at(start_of(workspace.partial_sums), (PARTIAL_SUM_ROOM // first.outputs, first.outputs))
    add_rows(sums, sums, partial_sums, workspace.parts, ONES, workspace.part_count)

    for depth in range(1, network.depth):
        layer = network.layers[depth]
        width = layer.outputs
        weight = floats_at(layer.weight, (layer.inputs, width))
        bias = floats_at(layer.bias, (width,))
        inputs = floats_at(source, (MAX_WIDTH,))
        sums = floats_at(target, (MAX_WIDTH,))
        for start in range(0, width & -32, 32):
            rectify_32(sums, start, bias, weight, inputs)
        for start in range(width & -32, width & -4, 4):
            rectify_4(sums, start, bias, weight, inputs)
        for start in range(width & -4, width):
            rectify_1(sums, start, bias, weight, inputs)
        source, target = target, source
