"""For TorchRL: one seat against opponents, in many games."""

from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Dict
from tensordict import TensorDict
from torchrl.data import Binary, Bounded, Categorical, Composite, Unbounded
from torchrl.envs import EnvBase

from zoogym.agents.environments import make_vector_env

__all__ = ["TorchRlEnv"]


def _spec_of(box: Any, num_envs: int) -> Any:
    shape = (num_envs, *box.shape)
    dtype = getattr(torch, box.dtype.name)
    if not box.is_bounded():
        return Unbounded(shape, dtype=dtype)
    return Bounded(int(box.low.min()), int(box.high.max()), shape, dtype=dtype)


class TorchRlEnv(EnvBase):
    """A batched TorchRL environment, in which the learner plays one seat of many games against opponents.

    Its tensordicts have "observation" and a boolean "action_mask", and with `observation="effects"` also "effects".

    Args:
        game: "okavango" or "zoo".
        num_envs: The number of games, which is the environment's batch size.
        **settings: The game's options, and the keywords of the Gymnasium ids: `opponents`, `lineups`, `seat`,
            `observation`, `dtype`, `reward`, `shaping`, `shaping_discount`, `keep_potential`, `variants`, `starts`,
            `max_episode_steps`, `on_illegal` and `threads`. `make_vec_env` describes each.

    Example:
        >>> from zoogym.training.torchrl import TorchRlEnv
        >>> TorchRlEnv("zoo", 4, opponents="greedy").reset()["action_mask"].shape
        torch.Size([4, 194])
    """

    def __init__(self, game: str, num_envs: int, **settings: Any) -> None:
        super().__init__(batch_size=torch.Size([num_envs]))
        self.envs = make_vector_env(game, num_envs=num_envs, autoreset_mode="Disabled", **settings)
        spec = self.envs.games.spec
        space = self.envs.single_observation_space
        parts = {
            "observation": _spec_of(space["observation"] if isinstance(space, Dict) else space, num_envs),
            "action_mask": Binary(spec.actions, (num_envs, spec.actions), dtype=torch.bool),
        }
        if isinstance(space, Dict) and "effects" in space.spaces:
            parts["effects"] = _spec_of(space["effects"], num_envs)
        self.observation_spec = Composite(parts, shape=self.batch_size)
        self.action_spec = Categorical(spec.actions, self.batch_size)
        self.reward_spec = Unbounded((num_envs, 1))
        flags = {name: Binary(1, (num_envs, 1), dtype=torch.bool) for name in ("done", "terminated", "truncated")}
        self.done_spec = Composite(flags, shape=self.batch_size)
        self._seed: int | None = None

    def _set_seed(self, seed: int | None) -> None:
        self._seed = seed

    def _reset(self, tensordict: Any = None, **_: Any) -> TensorDict:
        reset_mask = None if tensordict is None else tensordict.get("_reset", None)
        options = None
        if reset_mask is not None and not reset_mask.all():
            options = {"reset_mask": reset_mask.reshape(-1).cpu().numpy()}
        observations, _info = self.envs.reset(seed=self._seed, options=options)
        self._seed = None  # later resets go on from it
        return self._packed(observations)

    def _step(self, tensordict: Any) -> TensorDict:
        observations, rewards, terminated, truncated, _ = self.envs.step(tensordict["action"].cpu().numpy())
        return self._packed(
            observations, reward=rewards, terminated=terminated, truncated=truncated, done=terminated | truncated
        )

    def _packed(self, observations: Any, **columns: np.ndarray) -> TensorDict:
        seen = observations if isinstance(observations, dict) else {"observation": observations}
        arrays = seen | {"action_mask": self.envs.action_masks()}
        arrays |= {name: column[:, None] for name, column in columns.items()}
        return TensorDict({name: torch.from_numpy(array) for name, array in arrays.items()}, self.batch_size)
