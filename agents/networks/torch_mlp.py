"""From a policy's layers to torch: a module to train on, and MaskablePPO."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from zoogym.envs.core.spec import GameSpec
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, show

Layers = Sequence[tuple[Array, Array]]
ACTIVATIONS: dict[str, type[nn.Module]] = {"relu": nn.ReLU, "tanh": nn.Tanh}


def _stack(layers: Layers, activation: str) -> nn.Sequential:
    """With the activation after each layer."""
    stack = nn.Sequential()
    for weight, bias in layers:
        linear = nn.utils.skip_init(nn.Linear, *weight.shape)
        linear.load_state_dict({"weight": torch.tensor(weight.T), "bias": torch.tensor(bias)})
        stack.extend([linear, ACTIVATIONS[activation]()])
    return stack


class PolicyModule(nn.Module):
    """Gives logits [..., actions], before any mask, and values [...]."""

    def __init__(self, layers: Mapping[str, Layers], activation: str, has_values: bool = True) -> None:
        super().__init__()
        self.has_values = has_values
        self.shared = _stack(layers["shared"], activation)
        self.policy = _stack(layers["policy"], activation)[:-1]
        self.value = _stack(layers["value"], activation)[:-1]

    def forward(self, observations: Tensor) -> Tensor | tuple[Tensor, Tensor]:
        features = self.shared(observations)
        if not self.has_values:
            return self.policy(features)
        return self.policy(features), self.value(features)[..., 0]


def _hidden_widths(layers: Layers) -> list[int]:
    return [len(bias) for _, bias in layers[:-1]]


def _load(layers: Layers, activation: str, hidden: nn.Module, last: nn.Module) -> None:
    hidden.load_state_dict(_stack(layers[:-1], activation).state_dict())
    last.load_state_dict(_stack(layers[-1:], activation)[0].state_dict())


def with_own_network(settings: Mapping[str, Any], network: Mapping[str, Any]) -> dict[str, Any]:
    """MaskablePPO's keywords, with those for the network added. The user may not give these too."""
    given = dict(settings.get("policy_kwargs") or {})
    if fixed := network.keys() & given.keys():
        raise InputError(f"the policy's own layers set {min(fixed)}")
    return {**settings, "policy_kwargs": {**given, **network}}


def maskable_ppo(
    layers: Mapping[str, Layers], activation: str, spec: GameSpec, env: Any, settings: dict[str, Any]
) -> Any:
    """SB3's plain MLP has no shared layers, so each head gets a copy of them."""
    from sb3_contrib import MaskablePPO

    space = getattr(env, "observation_space", None)
    if (getattr(space, "shape", None), getattr(space, "dtype", None)) != ((spec.observation_size,), np.float32):
        raise InputError(
            f"a policy trains on an environment of {spec.name} with float32 vectors, not {show(space or env)}"
        )
    actor = [*layers["shared"], *layers["policy"]]
    critic = [*layers["shared"], *layers["value"]]
    widths = {"pi": _hidden_widths(actor), "vf": _hidden_widths(critic)}
    keywords = with_own_network(settings, {"net_arch": widths, "activation_fn": ACTIVATIONS[activation]})
    model = MaskablePPO("MlpPolicy", env, **keywords)
    network: Any = model.policy
    _load(actor, activation, network.mlp_extractor.policy_net, network.action_net)
    _load(critic, activation, network.mlp_extractor.value_net, network.value_net)
    return model
