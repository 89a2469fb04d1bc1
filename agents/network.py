"""A saved policy's network inside the kernel.

Each decision is worked out by itself, skipping the zeros that most inputs are. That is as fast as a matrix
product over a batch, and unlike one it gives the same bits whatever else is in the batch.
"""

import math

import numpy as np

from zoogym.envs.kernel.bits import derive, lowest, shift_down, without_lowest
from zoogym.envs.kernel.compiler import helper, kernel
from zoogym.envs.kernel.pointers import call, floats_at, scratch
from zoogym.envs.kernel.rows import Array, Row, dtype_of, field
from zoogym.envs.status import WORDS, Status, first_legal

MAX_LAYERS, MAX_WIDTH = 16, 4096
ACTIVATIONS = ("relu", "tanh")
RELU = ACTIVATIONS.index("relu")


class Layer(Row):
    inputs: int = field("i8")
    outputs: int = field("i8")
    weight: int = field("i8")  # the address of float32 [inputs, outputs]
    bias: int = field("i8")


class Network(Row):
    evaluate: int = field("i8")  # addresses of the kernel below and of the game's
    observe: int = field("i8")
    activation: int = field("i8")
    temperature: float = field("f8")
    depth: int = field("i8")
    layers: list[Layer] = field(Layer, MAX_LAYERS)


class Signals(Row):
    values: Array = field("f4", MAX_WIDTH)
    strengths: Array = field("f4", MAX_WIDTH + 4)
    sources: Array = field("u2", MAX_WIDTH + 4)


SIGNALS = dtype_of(Signals)


@helper
def apply_layer(layer: Layer, signals: Signals) -> None:
    weight = floats_at(layer.weight, (layer.inputs, layer.outputs))
    bias = floats_at(layer.bias, (layer.outputs,))
    values, strengths, sources, found = signals.values, signals.strengths, signals.sources, 0
    for index in range(layer.inputs):
        strengths[found], sources[found] = values[index], index
        found += values[index] != 0
    strengths[found : found + 4], sources[found : found + 4] = 0, 0
    for unit in range(layer.outputs):
        values[unit] = bias[unit]
    for start in range(0, found, 4):  # four rows at a time, so that the sums are stored less often
        a, b, c, d = strengths[start], strengths[start + 1], strengths[start + 2], strengths[start + 3]
        row_a, row_b = weight[sources[start]], weight[sources[start + 1]]
        row_c, row_d = weight[sources[start + 2]], weight[sources[start + 3]]
        for unit in range(layer.outputs):
            values[unit] += (a * row_a[unit] + b * row_b[unit]) + (c * row_c[unit] + d * row_d[unit])


@kernel
def evaluate(game: Status, board: int, network: Network, seat: int, signals: Signals) -> None:
    """Leaves the network's outputs for a seat's view in `signals.values`."""
    values = signals.values
    call(network.observe, (game, board, seat, values))
    for depth in range(network.depth):
        layer = network.layers[depth]
        apply_layer(layer, signals)
        if depth + 1 == network.depth:
            return
        if network.activation == RELU:
            for unit in range(layer.outputs):
                values[unit] = max(values[unit], np.float32(0))
        else:
            for unit in range(layer.outputs):
                values[unit] = math.tanh(values[unit])


@helper
def pick(legal: Array, logits: Array, temperature: float, noise: int) -> int:
    """The best legal action, or above temperature 0 one drawn by the Gumbel-max trick."""
    best, best_score = first_legal(legal), -math.inf
    for word in range(WORDS):
        actions = legal[word]
        while actions:
            action, actions = 64 * word + lowest(actions), without_lowest(actions)
            score = float(logits[action])
            if temperature > 0:
                uniform = (shift_down(derive(noise, action), 12) + 0.5) * 2.0**-52
                score -= temperature * math.log(-math.log(uniform))
            if score > best_score:
                best, best_score = action, score
    return best


@kernel
def choose(game: Status, board: int, network: Network, noise: int) -> int:
    signals = scratch(SIGNALS)
    call(network.evaluate, (game, board, network, game.seat, signals))
    return pick(game.legal, signals.values, network.temperature, noise)
