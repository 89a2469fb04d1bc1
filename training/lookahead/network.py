"""A planning policy's networks in torch, and filling them from a saved policy or an older run."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch.nn.functional import embedding_bag

from zoogym.agents.core.profile import LookaheadParts, PlanningParts
from zoogym.agents.networks.policy import Layers
from zoogym.envs.kernel.rows import Array

HAVE_EMBEDDING_BAG = ("cpu", "cuda")  # in every torch that we accept
FIRST_SPREAD = 0.03  # of a new first layer's weights


class Layer(torch.nn.Module):
    """Its weight is [inputs, outputs], as in a policy."""

    def __init__(self, inputs: int, outputs: int, spread: float) -> None:
        super().__init__()
        self.weight = torch.nn.Parameter(torch.randn(inputs, outputs) * spread)
        self.bias = torch.nn.Parameter(torch.zeros(outputs))

    def forward(self, signals: torch.Tensor) -> torch.Tensor:
        return torch.addmm(self.bias, signals, self.weight)


def _product(rows: Any, table: torch.Tensor) -> torch.Tensor:
    """A matrix of compressed sparse rows times a dense one."""
    if table.device.type not in HAVE_EMBEDDING_BAG:
        return torch.as_tensor(rows.toarray(), device=table.device) @ table.detach()
    indices, starts, factors = (
        torch.as_tensor(part, device=table.device) for part in (rows.indices, rows.indptr, rows.data)
    )
    return embedding_bag(
        indices, table.detach(), starts, mode="sum", per_sample_weights=factors, include_last_offset=True
    )


class SparseNetwork(torch.nn.Sequential):
    """ReLU layers on sparse inputs. The first layer's gradient is one more sparse product, far quicker than torch's."""

    def __init__(self, inputs: int, *widths: int) -> None:
        later = [Layer(*shape, shape[0] ** -0.5 / 2) for shape in pairwise(widths)]
        super().__init__(
            Layer(inputs, widths[0], FIRST_SPREAD), *(part for layer in later for part in (torch.nn.ReLU(), layer))
        )

    @property
    def layers(self) -> list[Layer]:
        return [layer for layer in self if isinstance(layer, Layer)]

    def outputs(self, inputs: Any) -> torch.Tensor:
        first, later = self.layers[0], list(self)[1:]
        self._inputs, self._sums = inputs, _product(inputs, first.weight).requires_grad_()
        signals = self._sums + first.bias
        for layer in later:
            signals = layer(signals)
        return signals

    def backward(self, outputs: torch.Tensor, gradient: torch.Tensor) -> None:
        """Of the last outputs that it gave."""
        outputs.backward(gradient)
        assert self._sums.grad is not None
        self.layers[0].weight.grad = _product(self._inputs.tocsc().T, self._sums.grad)

    def arrays(self) -> Layers:
        return [(layer.weight.numpy(force=True), layer.bias.numpy(force=True)) for layer in self.layers]

    @torch.no_grad()
    def fill(self, given: Sequence[tuple[Array, Array]]) -> bool:
        """False if they do not fit. Units beyond theirs start without effect, so it gives the same outputs."""
        pairs = list(zip(self.layers, given, strict=False))
        if len(given) != len(self.layers) or any(len(bias) > len(layer.bias) for layer, (_, bias) in pairs):
            return False
        for layer, (weight, bias) in pairs:
            layer.weight[:, : len(bias)] = 0
            layer.weight[: len(weight), : len(bias)], layer.bias[: len(bias)] = torch.tensor(weight), torch.tensor(bias)
        return True


def inherited_layer(older: LookaheadParts, weight: Array, bias: Array) -> tuple[Array, Array]:
    """A first layer of the older layout in the planning one, where it gives the same sums."""
    table = np.where(older.inherited[:, None] >= 0, weight[older.inherited], 0)
    table[older.own_input] *= -1
    return table, bias + weight[older.own_input]


def migrated(older: LookaheadParts, parts: PlanningParts, tensors: Mapping[str, Array]) -> dict[str, Array]:
    """The state of a run in the older layout, whose weights were [outputs, inputs], with its optimiser's."""
    state = {name: array.T for name, array in tensors.items()}
    for kind in ("weights", "exp_avg", "exp_avg_sq"):
        if (weight := state.get(f"value.0.weight:{kind}")) is not None:
            table, bias = inherited_layer(older, weight, state[f"value.0.bias:{kind}"])
            state[f"value.0.weight:{kind}"] = np.abs(table) if kind == "exp_avg_sq" else table
            state[f"value.0.bias:{kind}"] = bias if kind == "weights" else state[f"value.0.bias:{kind}"]
        if (weight := state.get(f"answer.0.weight:{kind}")) is not None:
            state[f"answer.0.weight:{kind}"] = np.pad(weight, [(0, parts.answer_inputs - len(weight)), (0, 0)])
    return {name: array.copy(order="C") for name, array in state.items()}
