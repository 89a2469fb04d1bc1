"""Between a policy's layers and torch: a user's MLP, a module to train on, and MaskablePPO."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from zoogym.envs.core.spec import GameSpec
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, show

Layers = Sequence[tuple[Array, Array]]
ACTIVATIONS: dict[str, type[nn.Module]] = {"relu": nn.ReLU, "tanh": nn.Tanh}
ADVICE = (
    "Only linear layers with one activation, ReLU or Tanh, between them play in the kernel. "
    "Any other network plays as a TorchAgent"
)


class Call(NamedTuple):
    layer: nn.Linear
    given: Tensor
    result: Tensor


def _is_same(first: Tensor, second: Tensor) -> bool:
    return first.numel() == second.numel() and torch.allclose(first.ravel().float(), second.ravel().float(), 1e-6, 0)


def _watch(module: Any, probe: Tensor) -> tuple[list[Tensor], list[Call]]:
    """What a copy of the module gives, and what each linear layer did on the way. So any `forward` can be followed."""
    if not isinstance(module, nn.Module):
        raise InputError(f"expected a torch module, not {show(module)}")
    twin = copy.deepcopy(module).cpu().float().eval()
    calls: list[Call] = []
    for layer in (part for part in twin.modules() if isinstance(part, nn.Linear)):
        layer.register_forward_hook(
            lambda layer, given, result: calls.append(Call(layer, given[0].clone(), result.clone()))
        )
    try:
        with torch.no_grad():
            found = twin(probe.clone())
    except Exception as error:
        raise InputError(
            f"the module must take observations [N, {probe.shape[1]}], but raised {show(error, 160)}"
        ) from None
    outputs = list(found) if isinstance(found, tuple | list) else [found]
    if not 1 <= len(outputs) <= 2 or not all(isinstance(output, Tensor) for output in outputs):
        raise InputError(f"the module must give logits, or logits and values, not {show(found)}")
    return outputs, calls


def _chain(output: Tensor, calls: list[Call], probe: Tensor, activation: str) -> list[nn.Linear] | None:
    """The layers that lead from the probe to an output, if nothing but that activation lies between them."""
    forms = (lambda logits: logits, lambda logits: logits.log_softmax(-1), lambda logits: logits.softmax(-1))
    ends = (
        index
        for index, call in enumerate(calls)
        for form in forms[: 1 if call.result.shape[-1] == 1 else 3]
        if _is_same(form(call.result), output)
    )
    index, chain = next(ends, None), list[nn.Linear]()
    while index is not None:
        chain.insert(0, calls[index].layer)
        if _is_same(given := calls[index].given, probe):
            return chain
        earlier = (
            before for before in range(index) if _is_same(ACTIVATIONS[activation]()(calls[before].result), given)
        )
        index = next(earlier, None)
    return None


def _arrays(chain: Sequence[nn.Linear]) -> list[tuple[Array, Array]]:
    return [
        (
            layer.weight.numpy(force=True).T,
            np.zeros(layer.out_features) if layer.bias is None else layer.bias.numpy(force=True),
        )
        for layer in chain
    ]


def layers_of(module: Any, value: Any, spec: GameSpec) -> tuple[dict[str, list[tuple[Array, Array]]], str]:
    """A policy's parts and its activation. The part `value` is empty if there is none."""
    # Some rows are far larger than an observation, so that a bounded activation cannot pass for ReLU.
    rows = np.random.default_rng(0).random((12, spec.observation_size)) * np.logspace(0, 3, 12)[:, None]
    probe = torch.from_numpy(rows).float()
    heads = [(output, calls) for outputs, calls in [_watch(module, probe)] for output in outputs]
    if value is not None:
        outputs, calls = _watch(value, probe)
        heads[1:] = [(outputs[-1], calls)]
    for activation in ACTIVATIONS:
        chains = [chain for output, calls in heads if (chain := _chain(output, calls, probe, activation))]
        if len(chains) == len(heads):
            policy, values = chains[0], chains[1] if len(chains) > 1 else []
            both = zip(policy[:-1], values[:-1] if values else policy, strict=False)
            shared = sum(first is second for first, second in both)
            return {
                "shared": _arrays(policy[:shared]),
                "policy": _arrays(policy[shared:]),
                "value": _arrays(values[shared:]),
            }, activation
    raise InputError(f"the module {type(module).__name__} is no plain MLP. {ADVICE}")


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
        self.policy, self.value = (_stack(layers[head], activation)[:-1] for head in ("policy", "value"))

    def forward(self, observations: Tensor) -> Tensor | tuple[Tensor, Tensor]:
        features = self.shared(observations)
        if not self.has_values:
            return self.policy(features)
        return self.policy(features), self.value(features)[..., 0]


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
    own = dict(settings.pop("policy_kwargs", None) or {})
    if fixed := {"net_arch", "activation_fn"} & own.keys():
        raise InputError(f"the policy's own layers set {fixed.pop()}")
    stacks = {short: [*layers["shared"], *layers[head]] for short, head in (("pi", "policy"), ("vf", "value"))}
    own["net_arch"] = {short: [len(bias) for _, bias in stack[:-1]] for short, stack in stacks.items()}
    model = MaskablePPO("MlpPolicy", env, policy_kwargs=own | {"activation_fn": ACTIVATIONS[activation]}, **settings)
    network: Any = model.policy
    parts = (network.mlp_extractor.policy_net, network.action_net), (network.mlp_extractor.value_net, network.value_net)
    for (hidden, last), stack in zip(parts, stacks.values(), strict=True):
        hidden.load_state_dict(_stack(stack[:-1], activation).state_dict())
        last.load_state_dict(_stack(stack[-1:], activation)[0].state_dict())
    return model
