"""A bare torch module or an SB3 model as an agent that further training does not change.

A plain MLP becomes a `Policy`, which plays inside the kernel. Any other network plays as a copy of itself. Either is
checked against the module that was given.
"""

from contextlib import suppress
from typing import Any

import numpy as np

from zoogym.agents.base import BaseAgent
from zoogym.agents.methods import is_sb3_model, is_sb3_policy
from zoogym.agents.networks.batched import Outputs
from zoogym.agents.networks.policy import Policy
from zoogym.agents.networks.torch_agent import TorchAgent
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.views import has_planes
from zoogym.runtime.errors import InputError, located

CHECKED_ROWS = 8
ADVICE = "TorchAgent(module, game) plays the module itself"


def _live_agent(network: Any, spec: GameSpec, **settings: Any) -> TorchAgent:
    """An SB3 model says what it observes. A bare module is tried on vectors, and then on planes."""
    if is_sb3_model(network) or is_sb3_policy(network):
        return TorchAgent(network, spec.name, **settings)
    errors = []
    for observation in ("vector", "planes") if has_planes(spec) else ("vector",):
        try:
            return TorchAgent(network, spec.name, observation, **settings)
        except InputError as error:
            errors.append(f"as {observation!r}, {error}")
    raise InputError(f"the module {type(network).__name__} cannot play: {'; '.join(errors)}. See TorchAgent")


def _sample_outputs(agent: TorchAgent) -> Outputs:
    """Under one seed, as a module may draw noise."""
    import torch

    with torch.random.fork_rng(devices=[] if agent.device.type == "cpu" else None):
        torch.manual_seed(0)
        return agent.sample_outputs(CHECKED_ROWS)


def _checked_copy(live: TorchAgent) -> TorchAgent:
    twin = live.snapshot()
    # The copy goes first: a hook that it shares with the module may write into the module, and not into the copy.
    with located("a copy of the module fails"):
        copied_outputs = _sample_outputs(twin)
    for copied, own in zip(copied_outputs, _sample_outputs(live), strict=True):
        if own is not None and (copied is None or not np.allclose(copied, own, 1e-4, 1e-6, equal_nan=True)):
            raise InputError("a copy of the module gives other numbers than the module does")
    return twin


def snapshot_of(network: Any, spec: GameSpec, **settings: Any) -> BaseAgent:
    from zoogym.agents.networks.mlp_tracing import has_only_plain_layers

    live = _live_agent(network, spec, **settings)
    if live.observation == "vector" and has_only_plain_layers(live.module):
        about = {} if live.has_unshaped_values else {"unshaped_values": False}
        with suppress(InputError):
            return Policy.from_torch(live.module, spec.name, about=about, **settings)
    try:
        return _checked_copy(live)
    except InputError as error:
        raise InputError(f"{error}. {ADVICE}") from error
