"""A warm start by DAgger: the network learns to predict a teacher's moves before it learns from rewards.

The teacher labels every position that the games reach. The network plays half of the moves itself, so that it also
sees the positions that its own mistakes lead to.
"""

import numpy as np
import torch
from stable_baselines3.common.utils import obs_as_tensor

from zoogym.agents.networks.effects_policy import EffectsPolicy
from zoogym.envs.core.player import Player
from zoogym.training.adapters.sb3_vec_env import NativeVecEnv
from zoogym.training.ppo.network import SharedPolicy

OWN_MOVES = 0.5


def imitate(network: SharedPolicy | EffectsPolicy, env: NativeVecEnv, teacher: Player, steps: int) -> float:
    """One update for each step of `env`, which must have been reset. Gives how often it guessed the teacher's move."""
    device = network.device
    slots = np.arange(env.num_envs)
    agreement = []
    for _ in range(steps):
        teachers_actions = torch.as_tensor(env.games.seated.ask(teacher, slots), device=device)
        observations = obs_as_tensor(env.observations, device)
        log_probabilities, _ = network.heads(observations, env.action_masks())

        network.optimizer.zero_grad()
        torch.nn.functional.nll_loss(log_probabilities, teachers_actions).backward()
        network.optimizer.step()

        own_actions = log_probabilities.argmax(1)
        agreement.append(float((own_actions == teachers_actions).float().mean()))
        plays_own = torch.rand(env.num_envs, device=device) < OWN_MOVES
        env.step(torch.where(plays_own, own_actions, teachers_actions).cpu().numpy())
    return float(np.mean(agreement))
