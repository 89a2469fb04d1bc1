"""MaskablePPO's policy and rollout buffer, without the work that these games do not need.

The stock policy has two trunks and builds and checks its distribution twice; the stock buffer allocates and
transposes every observation for each rollout, and keeps masks as floats.
"""

from collections.abc import Generator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer, MaskableRolloutBufferSamples
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from torch import Tensor, nn

from zoogym.agents.networks.divergence import check_not_diverged
from zoogym.agents.networks.effects_module import MASKED
from zoogym.runtime.arrays import Array


class Trunk(BaseFeaturesExtractor):
    def __init__(self, observation_space: spaces.Box, widths: Sequence[int]) -> None:
        super().__init__(observation_space, widths[-1])
        self.trunk = nn.Sequential()
        for inputs, outputs in pairwise([observation_space.shape[0], *widths]):
            self.trunk.extend([nn.Linear(inputs, outputs), nn.ReLU(inplace=True)])

    def forward(self, observations: Tensor) -> Tensor:
        return self.trunk(observations)


class SharedPolicy(MaskableActorCriticPolicy):
    """One ReLU trunk under a linear policy head and a linear value head."""

    def __init__(self, *arguments: Any, widths: Sequence[int], **settings: Any) -> None:
        settings |= {"net_arch": [], "features_extractor_class": Trunk, "features_extractor_kwargs": {"widths": widths}}
        super().__init__(*arguments, **settings)

    def heads(self, observations: Any, masks: Any) -> tuple[Tensor, Tensor]:
        """Log-probabilities of all actions, and values."""
        features = self.features_extractor(observations)
        logits = self.action_net(features)
        check_not_diverged(logits)
        if masks is not None:
            is_legal = torch.as_tensor(masks, dtype=torch.bool, device=logits.device)
            logits = torch.where(is_legal, logits, MASKED)
        return logits.log_softmax(1), self.value_net(features)

    def forward(self, obs: Tensor, deterministic: bool = False, action_masks: Any = None) -> Any:
        """Actions, values, and the actions' log-probabilities."""
        log_probabilities, values = self.heads(obs, action_masks)
        if deterministic:
            actions = log_probabilities.argmax(1, keepdim=True)
        else:  # by the inverse of the distribution: one random number a row, where multinomial takes one an action
            cumulative = log_probabilities.softmax(1).cumsum(1)
            draws = (1 - torch.rand_like(values)) * cumulative[:, -1:]  # above 0, so never an illegal first action
            actions = torch.searchsorted(cumulative, draws)
        return actions[:, 0], values, log_probabilities.gather(1, actions)[:, 0]

    def evaluate_actions(self, obs: Tensor, actions: Tensor, action_masks: Any = None) -> Any:
        """Values, the actions' log-probabilities, and entropies."""
        log_probabilities, values = self.heads(obs, action_masks)
        of_actions = log_probabilities.gather(1, actions[:, None])[:, 0]
        entropies = -(log_probabilities.softmax(1) * log_probabilities).sum(1)
        return values, of_actions, entropies


class ReusedBuffer(MaskableRolloutBuffer):
    """A rollout buffer that allocates its arrays once."""

    def reset(self) -> None:
        if not hasattr(self, "mask_dims"):  # the stock `reset` sets it
            super().reset()
            self.action_masks = self.action_masks.astype(np.bool_)
        self.pos = 0
        self.full = False

    def get(self, batch_size: int | None = None) -> Generator[MaskableRolloutBufferSamples, None, None]:  # type: ignore[override]
        rows = self.buffer_size * self.n_envs

        def flat(array: Array) -> Tensor:
            """From [step, game, ...] to [row, ...]."""
            return torch.from_numpy(array.reshape(rows, *array.shape[2:])).to(self.device)

        parts = (self.observations, self.actions, self.values, self.log_probs, self.advantages, self.returns)
        columns = [flat(part) for part in (*parts, self.action_masks)]
        for chosen in torch.randperm(rows, device=self.device).split(batch_size or rows):
            yield MaskableRolloutBufferSamples(*(column.index_select(0, chosen) for column in columns))
