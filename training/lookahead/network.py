"""A planning policy's networks in torch: ReLU layers on sparse inputs, whose dead units can be reset."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch.nn.functional import embedding_bag

from zoogym.runtime.arrays import Array

HAVE_EMBEDDING_BAG = ("cpu", "cuda")  # in every torch that we accept
FIRST_DEVIATION = 0.03  # of a new first layer's weights
DEAD_AFTER = 20_000  # passes in which a unit was never above 0


class AffineLayer(torch.nn.Module):
    """Its weight is [inputs, outputs], as in a policy."""

    def __init__(self, inputs: int, outputs: int, deviation: float) -> None:
        super().__init__()
        self.deviation = deviation  # of new weights
        self.weight = torch.nn.Parameter(torch.randn(inputs, outputs) * deviation)
        self.bias = torch.nn.Parameter(torch.zeros(outputs))

    def forward(self, activations: torch.Tensor) -> torch.Tensor:
        return torch.addmm(self.bias, activations, self.weight)


def _sparse_product(rows: Any, dense: torch.Tensor) -> torch.Tensor:
    """A scipy matrix of compressed sparse rows times a dense one, with no gradient."""
    device = dense.device
    if device.type not in HAVE_EMBEDDING_BAG:
        return torch.as_tensor(rows.toarray(), device=device) @ dense.detach()
    return embedding_bag(
        torch.as_tensor(rows.indices, device=device),
        dense.detach(),
        offsets=torch.as_tensor(rows.indptr, device=device),
        mode="sum",
        per_sample_weights=torch.as_tensor(rows.data, device=device),
        include_last_offset=True,
    )


class SparseNetwork(torch.nn.Sequential):
    """The first layer's gradient is one more sparse product, which is far quicker than torch's own."""

    def __init__(self, inputs: int, *widths: int) -> None:
        later: list[torch.nn.Module] = []
        for fan_in, fan_out in pairwise(widths):
            later += [torch.nn.ReLU(), AffineLayer(fan_in, fan_out, fan_in**-0.5 / 2)]
        super().__init__(AffineLayer(inputs, widths[0], FIRST_DEVIATION), *later)
        self._passes = 0  # since dead units were last looked for
        self._peaks: dict[int, torch.Tensor] = {}  # by hidden layer: each unit's largest sum in those passes

    @property
    def layers(self) -> list[AffineLayer]:
        return [layer for layer in self if isinstance(layer, AffineLayer)]

    def outputs(self, inputs: Any) -> torch.Tensor:
        """For sparse [pass, input]. `backward` then takes their gradient."""
        first, *later = self.layers
        self._inputs = inputs
        self._first_product = _sparse_product(inputs, first.weight).requires_grad_()
        sums = self._first_product + first.bias
        for depth, layer in enumerate(later):
            peaks = sums.detach().amax(dim=0)
            self._peaks[depth] = torch.maximum(self._peaks.get(depth, peaks), peaks)
            sums = layer(sums.relu())
        self._passes += len(sums)
        return sums

    def backward(self, outputs: torch.Tensor, gradient: torch.Tensor) -> None:
        """Of the last outputs that it gave."""
        outputs.backward(gradient)
        assert self._first_product.grad is not None
        self.layers[0].weight.grad = _sparse_product(self._inputs.tocsc().T, self._first_product.grad)

    @torch.no_grad()
    def reset_dead_units(self, optimizer: torch.optim.Optimizer, generator: np.random.Generator) -> None:
        """Gives them new weights, with no effect at first. Left alone, a long run loses many units for good."""
        if self._passes < DEAD_AFTER:
            return
        layers = self.layers
        for depth in reversed(range(len(layers) - 1)):
            is_dead = self._peaks[depth] <= 0
            if is_dead.any():
                _reset_units(layers[depth], layers[depth + 1], is_dead, optimizer, generator)
        self._passes = 0
        self._peaks.clear()

    def arrays(self) -> list[tuple[Array, Array]]:
        """Each layer's weight and bias."""
        return [(layer.weight.numpy(force=True), layer.bias.numpy(force=True)) for layer in self.layers]

    @torch.no_grad()
    def take_weights(self, given: Sequence[tuple[Array, Array]]) -> bool:
        """False if they do not fit. Inputs and units beyond theirs start without effect, so the outputs are theirs."""
        if len(given) != len(self.layers):
            return False
        pairs = list(zip(self.layers, given, strict=True))
        if any(len(bias) > len(layer.bias) for layer, (_, bias) in pairs):
            return False
        for layer, (weight, bias) in pairs:
            inputs, units = weight.shape
            layer.weight[:, :units] = 0
            layer.weight[:inputs, :units] = torch.tensor(weight)
            layer.bias[:units] = torch.tensor(bias)
        return True


def _reset_units(
    layer: AffineLayer,
    following: AffineLayer,
    is_dead: torch.Tensor,
    optimizer: torch.optim.Optimizer,
    generator: np.random.Generator,
) -> None:
    shape = (len(layer.weight), int(is_dead.sum()))
    layer.weight[:, is_dead] = layer.weight.new_tensor(generator.normal(0, layer.deviation, shape))
    layer.bias[is_dead] = 0
    following.weight[is_dead] = 0
    # Adam would take huge steps where it has seen no gradient, so these units get the mean of all.
    for weights, unit_axis in ((layer.weight, 1), (layer.bias, 0), (following.weight, 0)):
        squared_gradients = optimizer.state[weights]["exp_avg_sq"].movedim(unit_axis, 0)
        squared_gradients[is_dead] = squared_gradients.mean(dim=0)
