"""Reading the layers of an MLP off a torch module, by watching every operation of one forward pass.

In goes a module with any `forward`. Out come the linear layers on the way to each output, unless anything happened
to the observations but linear layers with one activation between them.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from zoogym.agents.networks.torch_modules import in_eval_mode, input_like, output_list
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.samples import sample_positions
from zoogym.runtime.arrays import Array
from zoogym.runtime.errors import InputError, show

TRACED_ROWS = 16
TOLERANCE = 1e-4  # of the largest logit
LEAST_LOG_PROBABILITY = -80  # below this, float32 has lost its digits
ADVICE = (
    "Only linear layers with one activation, ReLU or Tanh, between them play in the kernel. "
    "Any other network plays as a TorchAgent"
)
PLAIN_LAYERS = (nn.Linear, nn.ReLU, nn.Tanh)
# torch's names of operations.
ACTIVATIONS = {"relu": "relu", "relu_": "relu", "tanh": "tanh", "tanh_": "tanh"}
SOFTMAXES = {"softmax", "log_softmax"}
QUESTIONS = {"size", "dim", "numel", "__len__", "__get__", "is_floating_point"}  # about a tensor, and not its numbers
RESHAPES = {"view", "reshape", "flatten", "squeeze", "unsqueeze", "__getitem__", "contiguous", "clone", "detach"}
RESHAPES |= {"float", "double", "to", "dropout"}  # these count only where they leave every number as it is
# What has last happened to a tensor, if not one of the SOFTMAXES.
OBSERVED = "observed"
SUMMED = "summed"
ACTIVATED = "activated"


class Linear(NamedTuple):
    weight: Tensor  # [outputs, inputs]
    bias: Tensor | None


class Signal(NamedTuple):
    """A tensor that was computed from the observations."""

    tensor: Tensor  # kept, so that its id stays its own
    layers: tuple[Linear, ...]
    stage: str


class TracedMlp(NamedTuple):
    layers: dict[str, list[tuple[Array, Array]]]  # by part. `value` is empty if there is none
    activation: str
    observations: Array
    logits: Array  # as the module gave them for those, but for a constant in each row
    values: Array | None

    def check(self, logits: Array, values: Array) -> None:
        """That the layers, run by themselves on the observations, give what the module gave."""
        tolerance = TOLERANCE * (1 + np.abs(logits).max())
        is_alike = self.logits.shape == logits.shape
        if is_alike:
            gaps = np.ma.masked_array(logits - self.logits, self.logits < LEAST_LOG_PROBABILITY)
            is_alike = bool((np.ma.ptp(gaps, axis=1) <= tolerance).all())
        if is_alike and self.values is not None:
            is_alike = self.values.size == values.size and np.allclose(self.values.flat, values.flat, atol=tolerance)
        if not is_alike:
            raise InputError(f"the module gives other numbers than its layers do. {ADVICE}")


def _tensors_in(values: Any) -> list[Tensor]:
    if isinstance(values, tuple | list):
        return [tensor for value in values for tensor in _tensors_in(value)]
    return [values] if isinstance(values, Tensor) else []


class _Tracer(TorchFunctionMode):
    def __init__(self) -> None:
        super().__init__()
        self.signals: dict[int, Signal] = {}  # by the tensor's id
        self.activations: set[str] = set()
        self.obstacle: str | None = None  # the first operation that no MLP has

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        result = func(*args, **kwargs)
        traced = [tensor for tensor in _tensors_in([args, list(kwargs.values())]) if id(tensor) in self.signals]
        name = getattr(func, "__name__", "")
        is_question = name in QUESTIONS and not _tensors_in(result)
        if not traced or is_question:
            return result
        signal = None
        if len(traced) == 1 and args and traced[0] is args[0]:
            signal = self._follow(self.signals[id(args[0])], name, args, kwargs, result)
        if signal is None:
            self.obstacle = self.obstacle or name
        else:
            self.signals[id(result)] = signal
        return result

    def _follow(self, given: Signal, name: str, args: Any, kwargs: Any, result: Any) -> Signal | None:
        if name == "linear" and given.stage in (OBSERVED, ACTIVATED):
            named = dict(zip(("input", "weight", "bias"), args, strict=False)) | kwargs
            return Signal(result, (*given.layers, Linear(named["weight"], named.get("bias"))), SUMMED)
        if name in ACTIVATIONS and given.stage == SUMMED:
            self.activations.add(ACTIVATIONS[name])
            return Signal(result, given.layers, ACTIVATED)
        if name in SOFTMAXES and given.stage == SUMMED:
            return Signal(result, given.layers, name)
        if name in RESHAPES and result.dtype in (torch.float32, torch.float64):
            is_unchanged = torch.equal(result.flatten().float(), given.tensor.flatten().float())
            return given._replace(tensor=result) if is_unchanged else None
        return None


def has_only_plain_layers(module: nn.Module) -> bool:
    """Whether its layers are exactly torch's own, with no hook and no parametrization."""
    for part in module.modules():
        is_subclass = isinstance(part, PLAIN_LAYERS) and type(part) not in PLAIN_LAYERS
        if is_subclass or part._forward_hooks or part._forward_pre_hooks or "forward" in vars(part):
            return False
    return True


def _trace(module: Any, observations: Array, tracer: _Tracer) -> list[Signal]:
    """The module's outputs."""
    if not isinstance(module, nn.Module):
        raise InputError(f"expected a torch module, not {show(module)}")
    probe = torch.tensor(observations).to(input_like(module))
    if probe.dtype not in (torch.float32, torch.float64):
        raise InputError(f"the module computes in {probe.dtype}, and the kernel in float32. {ADVICE}")
    tracer.signals[id(probe)] = Signal(probe, (), OBSERVED)
    try:
        with in_eval_mode(module), tracer:
            found = module(probe)
    except Exception as error:
        size = observations.shape[1]
        raise InputError(f"the module must take observations [N, {size}], but raised {show(error, 160)}") from None
    signals = [tracer.signals.get(id(output)) for output in output_list(found)]
    outputs = [signal for signal in signals if signal and signal.stage in (SUMMED, *SOFTMAXES)]
    if tracer.obstacle or len(tracer.activations) > 1 or len(outputs) < len(signals):
        cause = f", as it uses {tracer.obstacle}" if tracer.obstacle else ""
        raise InputError(f"the module {type(module).__name__} is no plain MLP{cause}. {ADVICE}")
    return outputs


def _arrays(layers: Sequence[Linear]) -> list[tuple[Array, Array]]:
    return [
        (weight.numpy(force=True).T, np.zeros(len(weight)) if bias is None else bias.numpy(force=True))
        for weight, bias in layers
    ]


def _shared_count(policy: Sequence[Linear], value: Sequence[Linear]) -> int:
    """Of the hidden layers that both heads begin with."""
    count = 0
    for own, other in zip(policy[:-1], value[:-1], strict=False):
        if own.weight is not other.weight or own.bias is not other.bias:
            break
        count += 1
    return count


def trace_mlp(module: Any, value_module: Any, spec: GameSpec) -> TracedMlp:
    """`value_module`, if there is one, gives the values in place of `module`."""
    observations = sample_positions(spec, TRACED_ROWS).observation()
    tracer = _Tracer()
    policy, *values = _trace(module, observations, tracer)
    if value_module is not None:
        values = _trace(value_module, observations, tracer)[-1:]
    value_layers = values[0].layers if values else ()
    shared = _shared_count(policy.layers, value_layers or policy.layers)
    scores = policy.tensor.log() if policy.stage == "softmax" else policy.tensor
    return TracedMlp(
        layers={
            "shared": _arrays(policy.layers[:shared]),
            "policy": _arrays(policy.layers[shared:]),
            "value": _arrays(value_layers[shared:]),
        },
        activation=min(tracer.activations, default="relu"),
        observations=observations,
        logits=scores.numpy(force=True),
        values=values[0].tensor.numpy(force=True) if values else None,
    )
