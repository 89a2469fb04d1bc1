"""How a game declares the layouts of earlier releases, and how their weights become weights of today's layout."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from zoogym.agents.profile import PlanningLayout
from zoogym.runtime.arrays import Array
from zoogym.runtime.compiling.compiler import Kernel

# A stored run names a tensor by its parameter and its kind: the weights themselves, or one of Adam's two moments.
FIRST_WEIGHT, FIRST_BIAS, ANSWER_WEIGHT = "value.0.weight", "value.0.bias", "answer.0.weight"
WEIGHTS, MEAN, MEAN_SQUARE = "weights", "exp_avg", "exp_avg_sq"


class LookaheadLayout(NamedTuple):
    """A layout with a search of its own, which looks one move ahead."""

    name: str
    inputs: int
    answer_inputs: int
    choose: Kernel
    judge: Kernel
    evaluator: Callable[[Array, Array, bool], Array]  # the weights for those two: (value, answer, opens trades)
    inherited: Array  # [input of today]: the one of this layout whose weights it starts with, or -1
    own_input: int  # it marks the policy's own seat, where today's marks the others

    def upgraded_layer(self, weight: Array, bias: Array) -> tuple[Array, Array]:
        """A first layer that gives the same sums from today's inputs."""
        table = np.where(self.inherited[:, None] >= 0, weight[self.inherited], 0)
        table[self.own_input] *= -1
        return table, bias + weight[self.own_input]

    def upgraded_checkpoint(self, tensors: Mapping[str, Array]) -> dict[str, Array]:
        """Its runs stored every weight as [outputs, inputs]."""
        state = {name: array.T for name, array in tensors.items()}
        for kind in (WEIGHTS, MEAN, MEAN_SQUARE):
            weight_name, bias_name = f"{FIRST_WEIGHT}:{kind}", f"{FIRST_BIAS}:{kind}"
            if weight_name not in state:
                continue
            table, bias = self.upgraded_layer(state[weight_name], state[bias_name])
            state[weight_name] = np.abs(table) if kind == MEAN_SQUARE else table
            if kind == WEIGHTS:
                state[bias_name] = bias
        return {name: array.copy(order="C") for name, array in state.items()}


class FrozenLayouts(NamedTuple):
    today: PlanningLayout
    float32: PlanningLayout  # it has today's search, and the first of today's inputs
    float32_options: Mapping[str, Any]  # for that search, by field of the game's `Planner`
    lookahead: LookaheadLayout | None = None

    def upgraded_checkpoint(self, tensors: Mapping[str, Array], first_width: int) -> dict[str, Array]:
        """A stored run's weights and optimiser state in today's layout, which they may have already."""
        shape = tensors.get(f"{FIRST_WEIGHT}:{WEIGHTS}", np.empty(0)).shape
        if self.lookahead and shape == (first_width, self.lookahead.inputs):
            return self._with_todays_inputs(self.lookahead.upgraded_checkpoint(tensors))
        if shape[:1] == (self.float32.inputs,):
            return self._with_todays_inputs(tensors)
        return dict(tensors)

    def _with_todays_inputs(self, tensors: Mapping[str, Array]) -> dict[str, Array]:
        inputs = {FIRST_WEIGHT: self.today.inputs, ANSWER_WEIGHT: self.today.answer_inputs}
        state = dict(tensors)
        for name, array in tensors.items():
            parameter, _, _ = name.partition(":")
            if parameter in inputs and array.ndim == 2:
                state[name] = with_inputs(array, inputs[parameter])
        return state


def with_inputs(weight: Array, inputs: int) -> Array:
    """A weight of [inputs, outputs]. The inputs that it lacks start at 0."""
    missing = max(inputs - len(weight), 0)
    return np.pad(weight, [(0, missing), (0, 0)])
