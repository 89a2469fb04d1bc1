"""An actor-critic in torch that scores each legal action by its effects.

In goes an observation of the kind "effects". A trunk reads the vector, and gives the value and a context. One small
MLP, the same for all actions, reads an action's effects, its embedding and that context. Out comes its logit.
`effects_agent.py` has the same network inside the kernel.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from zoogym.agents.networks.policy import Layers
from zoogym.envs.core.spec import GameSpec
from zoogym.runtime.arrays import Array

MASKED = -1e8  # an illegal action's logit. torch.exp is ten times slower on it, so probabilities come from softmax


class Scores(NamedTuple):
    """With an entry for each legal action, row after row."""

    rows: Tensor
    actions: Tensor
    logits: Tensor
    values: Tensor  # [row]


def _relu_layers(sizes: Sequence[int]) -> nn.Sequential:
    stack = nn.Sequential()
    for inputs, outputs in pairwise(sizes):
        stack.extend([nn.Linear(inputs, outputs), nn.ReLU()])
    return stack


def _arrays(layers: Sequence[nn.Module]) -> Layers:
    linear = [layer for layer in layers if isinstance(layer, nn.Linear)]
    return [(layer.weight.numpy(force=True).T, layer.bias.numpy(force=True)) for layer in linear]


class EffectsModule(nn.Module):
    typical: Tensor

    def __init__(self, spec: GameSpec, widths: Sequence[int], scorer_widths: Sequence[int]) -> None:
        super().__init__()
        layout = spec.require_effects()
        self.register_buffer("typical", torch.tensor(layout.typical))
        self.trunk = _relu_layers([spec.observation_size, *widths])
        self.value = nn.Linear(widths[-1], 1)
        self.context = nn.Linear(widths[-1], scorer_widths[0])
        self.effects = nn.Linear(layout.size, scorer_widths[0])
        self.embedding = nn.Embedding(spec.actions, scorer_widths[0])
        self.scorer = _relu_layers(scorer_widths)
        self.logit = nn.Linear(scorer_widths[-1], 1)

    def initialise(self) -> None:
        """At first the logits are nearly level, and follow the effects more than the context or the action's number."""
        gains = {self.value: 0.14, self.context: 0.4, self.effects: 2.1, self.logit: 0.14}
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                nn.init.orthogonal_(layer.weight, gains.get(layer, 2**0.5))
                nn.init.zeros_(layer.bias)
        nn.init.zeros_(self.embedding.weight)

    def values(self, observations: Mapping[str, Tensor]) -> Tensor:
        return self.value(self.trunk(observations["observation"]))[:, 0]

    def scores(self, observations: Mapping[str, Tensor], masks: Tensor) -> Scores:
        features = self.trunk(observations["observation"])
        rows, actions = masks.nonzero(as_tuple=True)
        tables = observations["effects"]
        effects = tables.flatten(0, 1).index_select(0, rows * tables.shape[1] + actions) / self.typical
        hidden = self.effects(effects) + self.embedding(actions) + self.context(features).index_select(0, rows)
        logits = self.logit(self.scorer(hidden.relu()))[:, 0]
        return Scores(rows, actions, logits, self.value(features)[:, 0])

    def forward(self, observations: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        """Logits [N, actions] and values [N]."""
        masks = observations["action_mask"].bool()  # onnxruntime 1.20 cannot compare bytes
        scores = self.scores(observations, masks)
        return as_table(scores.logits, scores, masks.shape), scores.values

    def layers(self) -> dict[str, Layers]:
        """As an `EffectsAgent` keeps them. Its scorer's inputs are the effects' bytes, and then a one-hot action."""
        ((by_effect, bias),) = _arrays([self.effects])
        first = np.vstack(
            [by_effect / self.typical.numpy(force=True)[:, None], self.embedding.weight.numpy(force=True)]
        )
        return {
            "shared": _arrays(list(self.trunk)),
            "policy": _arrays([self.context]),
            "value": _arrays([self.value]),
            "scorer": [(first, bias), *_arrays([*self.scorer, self.logit])],
        }

    def load_layers(self, layers: Mapping[str, Sequence[tuple[Array, Array]]]) -> bool:
        """False if they have other shapes."""
        own = self.layers()
        if any(
            [weight.shape for weight, _ in layers.get(part, ())] != [weight.shape for weight, _ in own[part]]
            for part in own
        ):
            return False
        (first, bias), *later = layers["scorer"]
        typical = self.typical.numpy(force=True)
        by_effect = first[: len(typical)] * typical[:, None]
        given = [*layers["shared"], *layers["value"], *layers["policy"], (by_effect, bias), *later]
        linear = [layer for layer in self.modules() if isinstance(layer, nn.Linear)]
        for layer, (weight, bias) in zip(linear, given, strict=True):
            layer.load_state_dict({"weight": torch.tensor(weight.T), "bias": torch.tensor(bias)})
        self.embedding.load_state_dict({"weight": torch.tensor(first[len(typical) :])})
        return True


def as_table(numbers: Tensor, scores: Scores, shape: Sequence[int]) -> Tensor:
    """[row, action], from a number for each legal action."""
    return numbers.new_full(tuple(shape), MASKED).index_put((scores.rows, scores.actions), numbers)
