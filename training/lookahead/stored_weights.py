"""A stored policy's weights, or a stored run's tensors, in the layout that is trained today."""

from collections.abc import Mapping

import numpy as np

from zoogym.agents.networks.policy import Layers, MlpAgent
from zoogym.agents.profile import LookaheadParts, profile_of
from zoogym.agents.search.lookahead import LookaheadPolicy, lookahead_parts
from zoogym.agents.search.planning.policy import planning_parts
from zoogym.envs.core.spec import GameSpec
from zoogym.runtime.arrays import Array

FIRST_WEIGHT = "value.0.weight"
FIRST_BIAS = "value.0.bias"


def _inherited_layer(parts: LookaheadParts, weight: Array, bias: Array) -> tuple[Array, Array]:
    """A `LookaheadPolicy`'s first layer for a planning policy's inputs, with which it gives the same sums."""
    inherited = np.where(parts.inherited[:, None] >= 0, weight[parts.inherited], 0)
    inherited[parts.own_input] *= -1
    return inherited, bias + weight[parts.own_input]


def value_layers_of(policy: MlpAgent) -> Layers:
    """Their inputs are the first of today's."""
    layers = [*policy.layers["shared"], *policy.layers["value"]]
    if isinstance(policy, LookaheadPolicy):
        layers[0] = _inherited_layer(lookahead_parts(policy.spec), *layers[0])
    return layers


def _inherited_tensors(parts: LookaheadParts, tensors: Mapping[str, Array]) -> dict[str, Array]:
    """Of a run that trained a `LookaheadPolicy`. Its weights were [outputs, inputs]."""
    state = {name: array.T for name, array in tensors.items()}
    for kind in ("weights", "exp_avg", "exp_avg_sq"):
        if f"{FIRST_WEIGHT}:{kind}" not in state:
            continue
        weight, bias = _inherited_layer(parts, state[f"{FIRST_WEIGHT}:{kind}"], state[f"{FIRST_BIAS}:{kind}"])
        state[f"{FIRST_WEIGHT}:{kind}"] = np.abs(weight) if kind == "exp_avg_sq" else weight
        if kind == "weights":
            state[f"{FIRST_BIAS}:{kind}"] = bias
    return {name: array.copy(order="C") for name, array in state.items()}


def run_tensors_of(spec: GameSpec, first_width: int, tensors: Mapping[str, Array]) -> dict[str, Array]:
    """The weights and Adam's state. Inputs that the run did not have start with no weight."""
    state = dict(tensors)
    lookahead = profile_of(spec).lookahead
    first_shape = np.shape(state.get(f"{FIRST_WEIGHT}:weights", ()))
    if lookahead and first_shape == (first_width, lookahead.inputs):
        state = _inherited_tensors(lookahead, state)
    parts = planning_parts(spec)
    inputs = {FIRST_WEIGHT: parts.inputs, "answer.0.weight": parts.answer_inputs}
    for name, array in state.items():
        parameter, _, _ = name.partition(":")
        if array.ndim == 2 and len(array) < inputs.get(parameter, 0):
            state[name] = np.pad(array, [(0, inputs[parameter] - len(array)), (0, 0)])
    return state
