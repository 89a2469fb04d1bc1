"""A bare torch module or an SB3 model as an agent that further training does not change.

A plain MLP, or the network of an `EffectsPolicy`, plays inside the kernel. Any other network plays as a copy of itself.
Either is checked against the module that was given.
"""

from contextlib import suppress
from typing import Any

import numpy as np

from zoogym.agents.base import BaseAgent
from zoogym.agents.methods import is_sb3_model, is_sb3_policy
from zoogym.agents.networks.batched import Outputs
from zoogym.agents.networks.effects_agent import EffectsAgent
from zoogym.agents.networks.policy import Policy
from zoogym.agents.networks.torch_agent import TorchAgent
from zoogym.envs.core.spec import GameSpec
from zoogym.envs.views import has_planes
from zoogym.runtime.errors import InputError, located

CHECKED_ROWS = 8
ADVICE = "TorchAgent(module, game) plays the module itself"


def _live_agent(network: Any, spec: GameSpec, **settings: Any) -> TorchAgent:
    """An SB3 model says what it observes. A bare module is tried on vectors, and then on planes."""
    if is_sb3_model(network) or is_sb3_policy(network) or "observation" in settings:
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


def _are_alike(copied: Outputs, own: Outputs) -> bool:
    return all(
        expected is None or (found is not None and np.allclose(found, expected, rtol=1e-4, atol=1e-4))
        for found, expected in zip(copied, own, strict=True)
    )


def _checked_copy(live: TorchAgent) -> TorchAgent:
    twin = live.snapshot()
    # The copy goes first: a hook that it shares with the module may write into the module, and not into the copy.
    with located("a copy of the module fails"):
        copied_outputs = _sample_outputs(twin)
    if not _are_alike(copied_outputs, _sample_outputs(live)):
        raise InputError("a copy of the module gives other numbers than the module does")
    return twin


def _as_effects_agent(live: TorchAgent, **settings: Any) -> EffectsAgent | None:
    """From the model of an `EffectsPolicy` that has not been altered."""
    from zoogym.agents.networks.effects_module import EffectsModule

    network = getattr(live.module, "actor", None)
    if type(network) is not EffectsModule or getattr(live.module, "normalize", None):
        return None
    agent = EffectsAgent(live.spec, network.layers(), "relu", **settings)
    rebuilt = TorchAgent(agent.to_torch(), live.spec.name, "effects")
    return agent if _are_alike(_sample_outputs(rebuilt), _sample_outputs(live)) else None


def _compiled(live: TorchAgent, **settings: Any) -> BaseAgent | None:
    from zoogym.agents.networks.mlp_tracing import has_only_plain_layers

    if not has_only_plain_layers(live.module):
        return None
    settings["about"] = {} if live.has_unshaped_values else {"unshaped_values": False}
    with suppress(InputError):
        if live.observation == "effects":
            return _as_effects_agent(live, **settings)
        if live.observation == "vector":
            return Policy.from_torch(live.module, live.spec.name, **settings)
    return None


def snapshot_of(network: Any, spec: GameSpec, **settings: Any) -> BaseAgent:
    live = _live_agent(network, spec, **settings)
    settings.pop("observation", None)
    if compiled := _compiled(live, **settings):
        return compiled
    try:
        return _checked_copy(live)
    except InputError as error:
        raise InputError(f"{error}. {ADVICE}") from error
