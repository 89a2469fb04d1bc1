"""The forward pass of a saved MLP inside the kernel: from a seat's observation to its move or its win chance.

Each decision is worked out by itself, skipping the zeros that most inputs are. That is as fast as a matrix
product over a batch, and unlike one it gives the same bits whatever else is in the batch.
"""

import math
from typing import Any

from zoogym.envs.core.header import NOBODY, WORDS, Chances, Header, first_legal, reward
from zoogym.envs.core.loop import BOARD, OBSERVE, POTENTIAL, call_observe, call_potential
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.calls import by_address
from zoogym.runtime.compiling.compiler import helper, kernel
from zoogym.runtime.intrinsics.bits import derive, lowest, shift_down, unsigned, without_lowest
from zoogym.runtime.intrinsics.pointers import floats_at, scratch
from zoogym.runtime.rows import NUMBER, Row, dtype_of, field
from zoogym.runtime.simd.vectors import places_outside, row_adder

MAX_LAYERS, MAX_WIDTH = 16, 4096
ACTIVATIONS = ("relu", "tanh")
RELU = ACTIVATIONS.index("relu")


class DenseLayer(Row):
    inputs: int = field("i8")
    outputs: int = field("i8")
    weight: int = field("i8")  # the address of float32 [inputs, outputs]
    bias: int = field("i8")


class Network(Row):
    evaluate: int = field("i8")  # the address of the kernel `evaluate`
    engine: Array = field("i8", BOARD)
    shaping: float = field("f8")  # the weight of the shaped reward in what a value head has learnt
    activation: int = field("i8")
    temperature: float = field("f8")
    depth: int = field("i8")  # the number of layers
    layers: list[DenseLayer] = field(DenseLayer, MAX_LAYERS)


class Activations(Row):
    """A layer's inputs as a sparse vector, and its outputs as a dense one."""

    outputs: Array = field("f4", MAX_WIDTH)
    input_values: Array = field("f4", MAX_WIDTH + 8)
    input_indices: Array = field("u2", MAX_WIDTH + 8)
    input_count: int = field("i8")


ACTIVATION_ROW = dtype_of(Activations)
call_evaluate = by_address(Header, Row, Network, int, Activations)
add_64, add_32, add_8, add_1 = map(row_adder, (64, 32, 8, 1))


@helper
def gather_inputs(activations: Activations, size: int, low: float) -> None:
    """Lists the first `size` outputs as the next inputs, but for those from `low` to 0. With -inf that is a ReLU."""
    listed = 0
    for start in range(0, size, 64):
        within_size = shift_down(-1, max(start + 64 - size, 0))
        places = places_outside(activations.outputs, start, low) & within_size
        while places:
            index = unsigned(start + lowest(places))
            places = without_lowest(places)
            activations.input_values[unsigned(listed)] = activations.outputs[index]
            activations.input_indices[unsigned(listed)] = index
            listed += 1
    activations.input_count = listed


@helper
def apply_layer(layer: DenseLayer, activations: Activations) -> None:
    """Sums the weight rows of the listed inputs, in the widest blocks of outputs that fit."""
    width = layer.outputs
    weight = floats_at(layer.weight, (layer.inputs, width))
    bias = floats_at(layer.bias, (width,))
    outputs = activations.outputs
    indices, values = activations.input_indices, activations.input_values
    for start in range(0, width & -64, 64):
        add_64(outputs, start, bias, weight, indices, values, activations.input_count)
    if width & 32:
        add_32(outputs, width & -64, bias, weight, indices, values, activations.input_count)
    for start in range(width & -32, width & -8, 8):
        add_8(outputs, start, bias, weight, indices, values, activations.input_count)
    for start in range(width & -8, width):
        add_1(outputs, start, bias, weight, indices, values, activations.input_count)


@helper
def run_layers(network: Network, activations: Activations) -> None:
    """From the inputs that `activations` lists to its `outputs`."""
    run_layers_from(network, activations, 0)


@helper
def run_layers_from(network: Network, activations: Activations, first: int) -> None:
    """A later layer than the first takes the `outputs` that `activations` holds."""
    for depth in range(first, network.depth):
        layer = network.layers[depth]
        if depth and network.activation == RELU:
            gather_inputs(activations, layer.inputs, -math.inf)
        elif depth:
            for unit in range(layer.inputs):
                activations.outputs[unit] = math.tanh(activations.outputs[unit])
            gather_inputs(activations, layer.inputs, 0.0)
        apply_layer(layer, activations)


@kernel
def evaluate(game: Header, board: int, network: Network, seat: int, activations: Activations) -> None:
    """Leaves the network's outputs for a seat's view in `activations.outputs`."""
    call_observe(network.engine[OBSERVE], (game, board, seat, activations.outputs))
    gather_inputs(activations, network.layers[0].inputs, 0.0)
    run_layers(network, activations)


@helper
def gumbel(noise: int, action: int) -> float:
    """Gumbel noise. The largest of some logits, each with this added, is a sample from their softmax."""
    uniform = (shift_down(derive(noise, action), 12) + 0.5) * 2.0**-52
    return -math.log(-math.log(uniform))


@helper
def pick(legal: Array, logits: Array, temperature: float, noise: int) -> int:
    """The best legal action, or above temperature 0 one that is drawn."""
    best, best_score = first_legal(legal), -math.inf
    for word in range(WORDS):
        actions = legal[word]
        while actions:
            action = 64 * word + lowest(actions)
            actions = without_lowest(actions)
            score = float(logits[action])
            if temperature > 0:
                score += temperature * gumbel(noise, action)
            if score > best_score:
                best, best_score = action, score
    return best


@kernel
def choose(game: Header, board: int, network: Network, noise: int) -> int:
    activations = scratch(ACTIVATION_ROW)
    call_evaluate(network.evaluate, (game, board, network, game.seat, activations))
    return pick(game.legal, activations.outputs, network.temperature, noise)


@helper
def chance_of(value: Any, players: int) -> Any:
    """The win chance that an expected reward stands for."""
    return (1 + (players - 1) * value) / players


@kernel
def judge_by_value(game: Header, board: int, network: Network, own_seat: int, is_mean: int, out: Chances) -> None:
    """The own seat's chance. A value that was learnt with shaping leaves out the potential, so that is put back."""
    number = scratch(NUMBER)
    activations = scratch(ACTIVATION_ROW)
    value = reward(game.winners, game.players, own_seat)
    if game.seat != NOBODY:
        call_evaluate(network.evaluate, (game, board, network, own_seat, activations))
        value = activations.outputs[0]
    call_potential(network.engine[POTENTIAL], (game, board, own_seat, number))
    out.seats[:] = 0
    out.seats[own_seat] = chance_of(value + network.shaping * number.value, game.players)
