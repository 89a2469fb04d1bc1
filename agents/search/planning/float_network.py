"""The older layouts' network, in float32. Its calls are those of `integer_network`."""

import numpy as np

from zoogym.agents.networks.mlp import MAX_WIDTH, Network, add_1, add_8, add_64
from zoogym.agents.search.planning.planner import SUMS, Memo
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.pointers import floats_at, start_of
from zoogym.runtime.simd.vectors import rectified_adder

ZEROS, ONES = np.zeros(MAX_WIDTH, np.float32), np.ones(8, np.float32)
rectify_32, rectify_4, rectify_1 = map(rectified_adder, (32, 4, 1))


@helper
def add_rows(sums: Array, start: Array, table: Array, rows: Array, factors: Array, terms: int) -> None:
    width = table.shape[1]
    for first in range(0, width & -64, 64):
        add_64(sums, first, start, table, rows, factors, terms)
    for first in range(width & -64, width & -8, 8):
        add_8(sums, first, start, table, rows, factors, terms)
    for first in range(width & -8, width):
        add_1(sums, first, start, table, rows, factors, terms)


@kernel
def sum_inputs(network: Network, memo: Memo, part: int) -> None:
    """Keeps the inputs that `memo.signals` lists as a part."""
    layer, signals = network.layers[0], memo.signals
    sums = floats_at(start_of(memo.sums) + 4 * part * layer.outputs, (layer.outputs,))
    add_rows(
        sums,
        ZEROS,
        floats_at(layer.weight, (layer.inputs, layer.outputs)),
        signals.sources,
        signals.strengths,
        signals.found,
    )


@kernel
def score(network: Network, memo: Memo) -> None:
    """From the listed parts and inputs to the outputs, in `memo.signals.values`."""
    first, signals = network.layers[0], memo.signals
    # Each layer reads one of these and writes the other, and the last writes the signals' values.
    own, spare = start_of(signals.values), start_of(memo.spare_values)
    source, target = (own, spare) if network.depth & 1 else (spare, own)
    sums, bias = floats_at(source, (MAX_WIDTH,)), floats_at(first.bias, (first.outputs,))
    add_rows(
        sums,
        bias,
        floats_at(first.weight, (first.inputs, first.outputs)),
        signals.sources,
        signals.strengths,
        signals.found,
    )
    parts = floats_at(start_of(memo.sums), (SUMS // first.outputs, first.outputs))
    add_rows(sums, sums, parts, memo.parts, ONES, memo.parts_listed)
    for depth in range(1, network.depth):
        layer, factors, sums = network.layers[depth], floats_at(source, (MAX_WIDTH,)), floats_at(target, (MAX_WIDTH,))
        weight, bias, outputs = (
            floats_at(layer.weight, (layer.inputs, layer.outputs)),
            floats_at(layer.bias, (layer.outputs,)),
            layer.outputs,
        )
        for start in range(0, outputs & -32, 32):
            rectify_32(sums, start, bias, weight, factors)
        for start in range(outputs & -32, outputs & -4, 4):
            rectify_4(sums, start, bias, weight, factors)
        for start in range(outputs & -4, outputs):
            rectify_1(sums, start, bias, weight, factors)
        source, target = target, source
