"""Tianshou's DQN against `random`, with masks. An illegal action would raise."""

from typing import Any

import gymnasium
import torch
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net


def renamed(seen: Any) -> dict[str, Any]:
    """Tianshou looks for these keys."""
    return {"obs": seen["observation"], "mask": seen["action_mask"]}


def make_env() -> gymnasium.Env:
    settings = {"opponents": "random", "observation": "masked", "shaping": 1.0, "max_rounds": 20}
    env = gymnasium.make("zoogym.envs:zoogym/Okavango-v0", **settings)
    return gymnasium.wrappers.TransformObservation(env, renamed, gymnasium.spaces.Dict(renamed(env.observation_space)))


torch.manual_seed(0)
envs, sample = DummyVectorEnv([make_env] * 8), make_env()
envs.seed(0)
network = Net(state_shape=sample.observation_space["obs"].shape, action_shape=sample.action_space.n, hidden_sizes=[64])
policy = DiscreteQLearningPolicy(model=network, action_space=sample.action_space, eps_training=0.2)
algorithm = DQN(policy=policy, optim=AdamOptimizerFactory(lr=1e-3), gamma=0.9, target_update_freq=50)
collector = Collector(algorithm, envs, VectorReplayBuffer(20_000, len(envs)), exploration_noise=True)
stats = algorithm.run_training(
    OffPolicyTrainerParams(
        training_collector=collector,
        max_epochs=1,
        epoch_num_steps=4000,
        collection_step_num_env_steps=40,
        update_step_num_gradient_steps_per_sample=0.1,
        batch_size=64,
        show_progress=False,
        verbose=False,
    )
)
print(f"{stats.train_step} steps, {stats.train_episode} games, {stats.update_step} updates")
