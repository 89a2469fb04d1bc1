"""A saved policy's network inside the kernel.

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


class Layer(Row):
    inputs: int = field("i8")
    outputs: int = field("i8")
    weight: int = field("i8")  # the address of float32 [inputs, outputs]
    bias: int = field("i8")


class Network(Row):
    evaluate: int = field("i8")  # the address of the kernel below
    engine: Array = field("i8", BOARD)
    shaping: float = field("f8")  # the weight of the shaped reward in what a value head has learnt
    activation: int = field("i8")
    temperature: float = field("f8")
    depth: int = field("i8")
    layers: list[Layer] = field(Layer, MAX_LAYERS)


class Signals(Row):
    values: Array = field("f4", MAX_WIDTH)
    # The next layer's inputs that are not zero.
    strengths: Array = field("f4", MAX_WIDTH + 8)
    sources: Array = field("u2", MAX_WIDTH + 8)
    found: int = field("i8")


SIGNALS = dtype_of(Signals)
call_evaluate = by_address(Header, Row, Network, int, Signals)
add_64, add_32, add_8, add_1 = map(row_adder, (64, 32, 8, 1))


@helper
def gather_inputs(signals: Signals, inputs: int, low: float) -> None:
    """From the values, leaving out those from `low` to 0."""
    values, strengths, sources, found = signals.values, signals.strengths, signals.sources, 0
    for start in range(0, inputs, 64):
        places = places_outside(values, start, low) & shift_down(-1, max(start + 64 - inputs, 0))
        while places:
            source, places = unsigned(start + lowest(places)), without_lowest(places)
            strengths[unsigned(found)], sources[unsigned(found)], found = values[source], source, found + 1
    signals.found = found


@helper
def apply_layer(layer: Layer, signals: Signals) -> None:
    weight, bias = floats_at(layer.weight, (layer.inputs, layer.outputs)), floats_at(layer.bias, (layer.outputs,))
    values, rows, factors, outputs = signals.values, signals.sources, signals.strengths, layer.outputs
    for start in range(0, outputs & -64, 64):
        add_64(values, start, bias, weight, rows, factors, signals.found)
    if outputs & 32:
        add_32(values, outputs & -64, bias, weight, rows, factors, signals.found)
    for start in range(outputs & -32, outputs & -8, 8):
        add_8(values, start, bias, weight, rows, factors, signals.found)
    for start in range(outputs & -8, outputs):
        add_1(values, start, bias, weight, rows, factors, signals.found)


@helper
def run_layers(network: Network, signals: Signals) -> None:
    """From the inputs that `signals` lists to the outputs in `signals.values`."""
    for depth in range(network.depth):
        layer = network.layers[depth]
        if depth and network.activation == RELU:
            gather_inputs(signals, layer.inputs, -math.inf)
        elif depth:
            for unit in range(layer.inputs):
                signals.values[unit] = math.tanh(signals.values[unit])
            gather_inputs(signals, layer.inputs, 0.0)
        apply_layer(layer, signals)


@kernel
def evaluate(game: Header, board: int, network: Network, seat: int, signals: Signals) -> None:
    """Leaves the network's outputs for a seat's view in `signals.values`."""
    call_observe(network.engine[OBSERVE], (game, board, seat, signals.values))
    gather_inputs(signals, network.layers[0].inputs, 0.0)
    run_layers(network, signals)


@helper
def gumbel(noise: int, action: int) -> float:
    """The best of some logits, each with this added, is a draw by their odds."""
    return -math.log(-math.log((shift_down(derive(noise, action), 12) + 0.5) * 2.0**-52))


@helper
def pick(legal: Array, logits: Array, temperature: float, noise: int) -> int:
    """The best legal action, or above temperature 0 one that is drawn."""
    best, best_score = first_legal(legal), -math.inf
    for word in range(WORDS):
        actions = legal[word]
        while actions:
            action, actions = 64 * word + lowest(actions), without_lowest(actions)
            score = float(logits[action])
            if temperature > 0:
                score += temperature * gumbel(noise, action)
            if score > best_score:
                best, best_score = action, score
    return best


@kernel
def choose(game: Header, board: int, network: Network, noise: int) -> int:
    signals = scratch(SIGNALS)
    call_evaluate(network.evaluate, (game, board, network, game.seat, signals))
    return pick(game.legal, signals.values, network.temperature, noise)


@helper
def chance_of(value: Any, players: int) -> Any:
    """The win chance that an expected reward stands for."""
    return (1 + (players - 1) * value) / players


@kernel
def judge_by_value(game: Header, board: int, network: Network, own_seat: int, is_mean: int, out: Chances) -> None:
    """The own seat's chance. A value that was learnt with shaping leaves out the potential, so that is put back."""
    number = scratch(NUMBER)
    signals = scratch(SIGNALS)
    value = reward(game.winners, game.players, own_seat)
    if game.seat != NOBODY:
        call_evaluate(network.evaluate, (game, board, network, own_seat, signals))
        value = signals.values[0]
    call_potential(network.engine[POTENTIAL], (game, board, own_seat, number))
    out.seats[:] = 0
    out.seats[own_seat] = chance_of(value + network.shaping * number.value, game.players)
