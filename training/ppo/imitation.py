"""A warm start: the network learns to predict a teacher's moves before it learns from rewards."""

import numpy as np
import torch

from zoogym.envs.core.player import Player
from zoogym.training.ppo.network import SharedPolicy
from zoogym.training.vec_env import NativeVecEnv


def imitate(network: SharedPolicy, env: NativeVecEnv, teacher: Player, steps: int) -> float:
    """One update for each step of `env`, which must have been reset. Gives how often it guessed the teacher's move.

    The network plays half of the moves itself, so that it also sees the positions that its own mistakes lead to.
    """
    seated, agreed = env.games.seated, []
    for _ in range(steps):
        taught = torch.as_tensor(seated.ask(teacher, np.arange(env.num_envs)), device=network.device)
        log_odds, _ = network.heads(torch.as_tensor(env.observations, device=network.device), env.action_masks())
        network.optimizer.zero_grad()
        torch.nn.functional.nll_loss(log_odds, taught).backward()
        network.optimizer.step()
        guessed = log_odds.argmax(1)
        agreed.append(float((guessed == taught).float().mean()))
        env.step(torch.where(torch.rand(len(taught), device=network.device) < 0.5, guessed, taught).cpu().numpy())
    return float(np.mean(agreed))
