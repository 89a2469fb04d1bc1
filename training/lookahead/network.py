"""A planning policy's networks in torch, and filling them from a saved policy or an older run."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch.nn.functional import embedding_bag

from zoogym.agents.networks.policy import Layers
from zoogym.agents.profile import LookaheadParts, PlanningParts
from zoogym.runtime.arrays import Array

HAVE_EMBEDDING_BAG = ("cpu", "cuda")  # in every torch that we accept
FIRST_SPREAD = 0.03  # of a new first layer's weights
RIDGE = 1.0  # keeps a fit off units that are seldom above 0
DEAD_AFTER = 20_000  # passes in which a unit was never above 0


class Layer(torch.nn.Module):
    """Its weight is [inputs, outputs], as in a policy."""

    def __init__(self, inputs: int, outputs: int, spread: float) -> None:
        super().__init__()
        self.weight = torch.nn.Parameter(torch.randn(inputs, outputs) * spread)
        self.bias = torch.nn.Parameter(torch.zeros(outputs))

    def forward(self, signals: torch.Tensor) -> torch.Tensor:
        return torch.addmm(self.bias, signals, self.weight)


def _spread(inputs: int) -> float:
    return inputs**-0.5 / 2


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
        later = [Layer(*shape, _spread(shape[0])) for shape in pairwise(widths)]
        super().__init__(
            Layer(inputs, widths[0], FIRST_SPREAD), *(part for layer in later for part in (torch.nn.ReLU(), layer))
        )
        self._passes = 0
        self._peaks: dict[int, torch.Tensor] = {}  # by layer: [unit], in those passes

    @property
    def layers(self) -> list[Layer]:
        return [layer for layer in self if isinstance(layer, Layer)]

    def outputs(self, inputs: Any) -> torch.Tensor:
        first, *later = self.layers
        self._inputs, self._sums = inputs, _product(inputs, first.weight).requires_grad_()
        signals = self._sums + first.bias
        for depth, layer in enumerate(later):
            peaks = signals.detach().amax(dim=0)
            self._peaks[depth] = torch.maximum(self._peaks.get(depth, peaks), peaks)
            signals = layer(signals.relu())
        self._passes += len(signals)
        return signals

    @torch.no_grad()
    def revive(self, optimizer: torch.optim.Optimizer, generator: np.random.Generator) -> None:
        """Gives dead units new weights, with no effect at first. Left alone, a long run loses many for good."""
        if self._passes < DEAD_AFTER:
            return
        for depth, (layer, following) in reversed(list(enumerate(pairwise(self.layers)))):
            if not (is_dead := self._peaks[depth] <= 0).any():
                continue
            inputs, spread = len(layer.weight), _spread(len(layer.weight)) if depth else FIRST_SPREAD
            layer.weight[:, is_dead] = layer.weight.new_tensor(
                generator.normal(0, spread, (inputs, int(is_dead.sum())))
            )
            layer.bias[is_dead] = 0
            following.weight[is_dead] = 0
            # Adam would take huge steps where it has seen no gradient, so they get the others' mean.
            for weights, axis in ((layer.weight, 1), (layer.bias, 0), (following.weight, 0)):
                squares = optimizer.state[weights]["exp_avg_sq"].movedim(axis, 0)
                squares[is_dead] = squares.mean(dim=0)
        self._passes = 0
        self._peaks.clear()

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


def narrowed(layers: Layers, widths: Sequence[int], inputs: Any) -> Layers:
    """Keeps the units that matter most on these sparse inputs, and fits the next layer to do without the others."""
    layers, signals = list(layers), inputs[:, : len(layers[0][0])]
    for depth, width in enumerate(widths):
        (weight, bias), (following, next_bias) = layers[depth : depth + 2]
        units = np.maximum(signals @ weight + bias, 0)
        kept, dropped = np.split(np.argsort(-units.std(axis=0) * np.linalg.norm(following, axis=1)), [width])
        signals = units[:, kept]
        known = np.column_stack([signals, np.ones(len(signals))])
        lost = units[:, dropped] @ following[dropped]
        fit = np.linalg.solve(known.T @ known + RIDGE * np.eye(known.shape[1]), known.T @ lost)
        layers[depth] = weight[:, kept], bias[kept]
        layers[depth + 1] = following[kept] + fit[:-1], next_bias + fit[-1]
    return layers


def inherited_layer(older: LookaheadParts, weight: Array, bias: Array) -> tuple[Array, Array]:
    """A first layer of the older layout in the planning one, where it gives the same sums."""
    table = np.where(older.inherited[:, None] >= 0, weight[older.inherited], 0)
    table[older.own_input] *= -1
    return table, bias + weight[older.own_input]


def migrated(older: LookaheadParts, tensors: Mapping[str, Array]) -> dict[str, Array]:
    """The state of a run in the layout before planning, whose weights were [outputs, inputs], with its optimiser's."""
    state = {name: array.T for name, array in tensors.items()}
    for kind in ("weights", "exp_avg", "exp_avg_sq"):
        if (weight := state.get(f"value.0.weight:{kind}")) is not None:
            table, bias = inherited_layer(older, weight, state[f"value.0.bias:{kind}"])
            state[f"value.0.weight:{kind}"] = np.abs(table) if kind == "exp_avg_sq" else table
            state[f"value.0.bias:{kind}"] = bias if kind == "weights" else state[f"value.0.bias:{kind}"]
    return {name: array.copy(order="C") for name, array in state.items()}


def with_more_inputs(parts: PlanningParts, tensors: Mapping[str, Array]) -> dict[str, Array]:
    """The state of a run in an older layout. The inputs that it lacks start with no weight."""
    inputs = {"value.0.weight": parts.inputs, "answer.0.weight": parts.answer_inputs}
    state = dict(tensors)
    for name, array in tensors.items():
        if array.ndim == 2 and (missing := inputs.get(name.partition(":")[0], 0) - len(array)) > 0:
            state[name] = np.pad(array, [(0, missing), (0, 0)])
    return state
