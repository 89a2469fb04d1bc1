"""Structured pruning, for a run that starts from a wider network than its own.

In: a ReLU network's layers, the widths to keep, and sample inputs. Out: narrower layers with nearly the same outputs.
Each layer keeps the units that matter most. Ridge regression then fits the next layer to do without the others.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from zoogym.agents.networks.policy import Layers

RIDGE = 1.0  # keeps the fit off units that are seldom above 0


def pruned(layers: Layers, widths: Sequence[int], inputs: Any) -> Layers:
    """`inputs` are sparse [pass, input], and may have more columns than the network has inputs."""
    layers = list(layers)
    first_weight, _ = layers[0]
    activations = inputs[:, : len(first_weight)]
    for depth, width in enumerate(widths):
        weight, bias = layers[depth]
        next_weight, next_bias = layers[depth + 1]
        units = np.maximum(activations @ weight + bias, 0)  # [pass, unit]
        importance = units.std(axis=0) * np.linalg.norm(next_weight, axis=1)
        kept, dropped = np.split(np.argsort(-importance), [width])

        activations = units[:, kept]
        regressors = np.column_stack([activations, np.ones(len(activations))])
        lost = units[:, dropped] @ next_weight[dropped]  # what the dropped units gave the next layer
        gram = regressors.T @ regressors + RIDGE * np.eye(regressors.shape[1])
        fit = np.linalg.solve(gram, regressors.T @ lost)

        layers[depth] = (weight[:, kept], bias[kept])
        layers[depth + 1] = (next_weight[kept] + fit[:-1], next_bias + fit[-1])
    return layers
