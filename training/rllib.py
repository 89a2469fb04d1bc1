"""For RLlib: every seat as an agent, and a PPO module that obeys masks."""

from typing import Any

import torch
from gymnasium import spaces
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.torch import TorchRLModule
from ray.rllib.env.multi_agent_env import MultiAgentEnv

from zoogym.agents.networks.effects_module import MASKED
from zoogym.envs.adapters.pettingzoo_envs import TurnEnv

__all__ = ["MaskedModule", "RllibEnv"]


class RllibEnv(MultiAgentEnv):
    """An RLlib `MultiAgentEnv` with an agent for every seat: "player_0", "player_1" and so on.

    A step gives the observation of the seat that decides, or of all seats at the end. An illegal action is an error.

    Args:
        config: A dict with "game", which is "okavango" or "zoo", and any keywords of `okavango_v0.env`, such as the
            game's options. RLlib passes its `env_config` here.

    Example:
        >>> from zoogym.training.rllib import RllibEnv
        >>> observations, infos = RllibEnv({"game": "zoo", "players": 4}).reset(seed=0)
        >>> sorted(observations["player_0"])
        ['action_mask', 'observation']
    """

    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__()
        self.turns = TurnEnv(**config)
        self.agents = self.possible_agents = list(self.turns.possible_agents)
        self.observation_spaces = dict(self.turns.observation_spaces)
        self.action_spaces = dict(self.turns.action_spaces)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, Any]:
        self.turns.reset(seed, options)
        return self._deciding_seat()

    def _deciding_seat(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Its observation and its info, by its name."""
        agent = self.turns.agent_selection
        observation, *_, info = self.turns.last()
        return {agent: observation}, {agent: info}

    def step(self, action_dict: Any) -> tuple[Any, ...]:
        turns = self.turns
        turns.step(action_dict[turns.agent_selection])
        if not turns.game.over:
            observations, infos = self._deciding_seat()
            return observations, {turns.agent_selection: 0.0}, {"__all__": False}, {"__all__": False}, infos
        observations = {agent: turns.observe(agent) for agent in turns.agents}
        terminations = turns.terminations | {"__all__": all(turns.terminations.values())}
        truncations = turns.truncations | {"__all__": all(turns.truncations.values())}
        return observations, dict(turns.rewards), terminations, truncations, {}


def _as_floats(observations: torch.Tensor) -> torch.Tensor:
    vectors = observations.flatten(start_dim=1)
    return vectors / 255 if vectors.dtype == torch.uint8 else vectors


class MaskedModule(TorchRLModule, ValueFunctionAPI):
    """An RLlib module for PPO on `RllibEnv`, which never chooses an illegal action.

    It has one hidden layer of `model_config["width"]` units (default 128), under a policy head and a value head. RLlib
    builds it from an `RLModuleSpec`.

    Example:
        >>> from ray.rllib.core.rl_module.rl_module import RLModuleSpec
        >>> from zoogym.training.rllib import MaskedModule, RllibEnv
        >>> env = RllibEnv({"game": "zoo"})
        >>> spec = RLModuleSpec(
        ...     module_class=MaskedModule,
        ...     observation_space=env.observation_spaces["player_0"],
        ...     action_space=env.action_spaces["player_0"],
        ...     model_config={"width": 32},
        ... )
        >>> spec.build().policy
        Linear(in_features=32, out_features=194, bias=True)
    """

    def setup(self) -> None:
        assert isinstance(self.observation_space, spaces.Dict)
        width = self.model_config.get("width", 128)
        sizes = {name: spaces.flatdim(box) for name, box in self.observation_space.items()}
        self.trunk = torch.nn.Sequential(torch.nn.Linear(sizes["observation"], width), torch.nn.ReLU())
        self.policy = torch.nn.Linear(width, sizes["action_mask"])
        self.value = torch.nn.Linear(width, 1)

    def _forward(self, batch: dict[str, Any], **_: Any) -> dict[str, Any]:
        seen = batch[Columns.OBS]
        logits = self.policy(self.trunk(_as_floats(seen["observation"])))
        return {Columns.ACTION_DIST_INPUTS: logits.masked_fill(seen["action_mask"] == 0, MASKED)}

    def compute_values(self, batch: dict[str, Any], embeddings: Any = None) -> torch.Tensor:
        features = self.trunk(_as_floats(batch[Columns.OBS]["observation"]))
        return self.value(features).squeeze(-1)
