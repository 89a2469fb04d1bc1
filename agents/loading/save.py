"""Saving any network, so that it plays as it does now."""

from typing import Any

from zoogym.agents.base import REPLACEABLE
from zoogym.agents.loading.files import SUFFIXES, policy_paths, write_policy
from zoogym.agents.loading.load import MAX_NETWORK_BYTES, load_agent
from zoogym.agents.methods import is_sb3_model, name_of
from zoogym.agents.networks.batched import BatchedNetwork
from zoogym.agents.networks.effects_agent import EffectsAgent
from zoogym.agents.networks.onnx_agent import OnnxAgent
from zoogym.agents.networks.onnx_export import onnx_file
from zoogym.agents.networks.policy import MlpAgent, Policy
from zoogym.agents.networks.sb3 import NormalizedPolicy
from zoogym.agents.networks.torch_agent import TorchAgent
from zoogym.envs.core.spec import GAMES, spec_of
from zoogym.runtime.errors import InputError, show
from zoogym.runtime.files.paths import PathLike, as_path
from zoogym.runtime.files.reading import MEGABYTE
from zoogym.runtime.files.writing import check_writable, write_atomically


def _game_of(model: Any) -> str:
    for game in GAMES:
        if spec_of(game).actions == getattr(model.action_space, "n", 0):
            return game
    raise InputError(f"the model plays none of our games: its actions are {show(model.action_space)}")


def _exportable(agent: Any) -> TorchAgent | OnnxAgent:
    if isinstance(agent, TorchAgent | OnnxAgent):
        return agent
    if isinstance(agent, EffectsAgent):
        return TorchAgent(agent.to_torch(), agent.spec.name, "effects", temperature=agent.temperature, name=agent.name)
    if not isinstance(agent, Policy | NormalizedPolicy):
        raise InputError(f"{show(agent.name)} plays by a search, which ONNX cannot hold; leave .onnx out of its name")
    from torch import nn

    from zoogym.agents.networks.torch_mlp import PolicyModule

    policy = agent.policy if isinstance(agent, NormalizedPolicy) else agent
    module: nn.Module = PolicyModule(policy.layers, policy.activation, policy.has_values)
    if isinstance(agent, NormalizedPolicy):
        from zoogym.agents.networks.sb3_module import Normalize

        module = nn.Sequential(Normalize(agent.statistics), module)
    return TorchAgent(module, agent.spec.name, temperature=agent.temperature, name=agent.name)


def save_policy(policy: Any, path: PathLike) -> None:
    """Save a network, so that `load_agent(path, game)` plays as it does now. The files hold no code and no pickle.

    Args:
        policy: A Stable-Baselines3 model, a `TorchAgent`, or a policy that zoogym has loaded or trained.
        path: Where to write. A name that ends in ".onnx" gives one ONNX file, which can hold any network but
            one that plays by a search. Under any other name, a policy of zoogym's own kinds, or a model with an
            `EffectsPolicy` or a plain "MlpPolicy", becomes NAME.json and NAME.safetensors. Any other network is written
            as ONNX. See docs/formats.md for both.

    Example:
        >>> from zoogym.agents import load_agent, save_policy
        >>> policy = load_agent("pretrained", "okavango")
        >>> save_policy(policy, "mine")
        >>> load_agent("mine", "okavango").fingerprint == policy.fingerprint
        True
    """
    agent = load_agent(policy, _game_of(policy)) if is_sb3_model(policy) else policy
    if not isinstance(agent, MlpAgent | BatchedNetwork) or agent.replaces(*REPLACEABLE):
        raise InputError(
            f"only a network whose weights are all of its play can be saved, not {show(name_of(agent))}; "
            "TorchAgent(module, game) makes one of a torch module"
        )
    target = as_path(path)
    if isinstance(agent, MlpAgent) and target.suffix.lower() != ".onnx":
        write_policy(agent, path)
        return
    if target.is_dir() or target.suffix in SUFFIXES or all(part.exists() for part in policy_paths(path)):
        raise InputError(f"{path} is the name of a folder or of an MLP's files; save this network as NAME.onnx")
    check_writable(path)
    content = onnx_file(_exportable(agent), agent.has_unshaped_values)
    if len(content) > MAX_NETWORK_BYTES:
        raise InputError(f"the network passes the limit of {MAX_NETWORK_BYTES // MEGABYTE:,} MB")
    write_atomically(path, content)
