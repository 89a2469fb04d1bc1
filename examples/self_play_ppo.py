"""PPO by self-play in plain torch: one network plays every seat of many games, and learns from all of them.

python examples/self_play_ppo.py --seed 1
"""

import argparse
import time
from dataclasses import dataclass, fields

import numpy as np
import torch
from torch import Tensor, nn

from zoogym.agents import Policy, save_policy
from zoogym.benchmarks import match
from zoogym.envs import make_batch


@dataclass
class Config:
    game: str = "okavango"
    players: int = 2
    seed: int = 0
    seconds: float = 170.0  # of training
    threads: int = 1  # of torch
    out: str = ""  # where to save the policy
    evaluation_games: int = 2000
    num_envs: int = 256
    rollout_steps: int = 32
    minibatch: int = 512
    epochs: int = 2
    width: int = 192
    learning_rate: float = 2e-3  # it falls to 0 over the run
    gamma: float = 0.99  # for each of a seat's own decisions
    gae_lambda: float = 0.9
    clip: float = 0.2
    entropy: float = 0.01
    value_weight: float = 0.5
    shaping: float = 1.0


class Network(nn.Module):
    def __init__(self, inputs: int, width: int, actions: int) -> None:
        super().__init__()
        self.trunk = nn.Sequential(nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width // 2), nn.ReLU())
        self.policy, self.value = nn.Linear(width // 2, actions), nn.Linear(width // 2, 1)
        for layer, gain in ((self.trunk[0], 2**0.5), (self.trunk[2], 2**0.5), (self.policy, 0.01), (self.value, 1)):
            nn.init.orthogonal_(layer.weight, gain)
            nn.init.zeros_(layer.bias)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        features = self.trunk(observations)
        return self.policy(features), self.value(features)[..., 0]


def masked_log_odds(logits: Tensor, masks: Tensor) -> Tensor:
    return torch.where(masks, logits, -1e8).log_softmax(-1)


def advantages_by_seat(
    seats: np.ndarray,  # [step, game]: who decided
    values: np.ndarray,  # [step, game]: what that seat expected
    rewards: np.ndarray,  # [step, game, seat]
    ended: np.ndarray,  # [step, game]
    last_values: np.ndarray,  # [step, game, seat]: what is still to come where a game ended; 0 unless it was truncated
    next_values: np.ndarray,  # [game, seat]: the same after the last step
    gamma: float,
    gae_lambda: float,
) -> np.ndarray:
    """GAE along each seat's own decisions. What a seat gets while others decide belongs to its last decision."""
    games, advantages = np.arange(seats.shape[1]), np.zeros_like(values)
    next_values, next_advantages, owed = next_values.copy(), np.zeros_like(next_values), np.zeros_like(next_values)
    for step in reversed(range(len(seats))):
        over, own = ended[step], (games, seats[step])
        next_values[over], next_advantages[over], owed[over] = last_values[step, over], 0, 0
        owed += rewards[step]
        advantages[step] = owed[own] + gamma * (next_values[own] + gae_lambda * next_advantages[own]) - values[step]
        next_values[own], next_advantages[own], owed[own] = values[step], advantages[step], 0
    return advantages


def train(config: Config) -> Network:
    torch.manual_seed(config.seed)
    torch.set_num_threads(config.threads)
    settings = {"shaping": config.shaping, "keep_potential": True, "players": config.players}
    batch = make_batch(config.game, config.num_envs, config.seed, reuse_buffers=True, **settings)
    network = Network(batch.observation_size, config.width, batch.num_actions)
    optimizer = torch.optim.Adam(network.parameters(), eps=1e-5, fused=True)

    shape = config.rollout_steps, config.num_envs
    observations = torch.zeros(*shape, batch.observation_size)
    masks = torch.zeros(*shape, batch.num_actions, dtype=torch.bool)
    actions, log_odds, values = torch.zeros(shape, dtype=torch.int64), torch.zeros(shape), torch.zeros(shape)
    seats, ended = np.zeros(shape, np.int64), np.zeros(shape, np.bool_)
    rewards, last_values = np.zeros((2, *shape, batch.players), np.float32)

    def value_of(views: np.ndarray) -> np.ndarray:
        return network(torch.from_numpy(views))[1].numpy()

    step, started, steps = batch.reset(), time.perf_counter(), 0
    while (done := (time.perf_counter() - started) / config.seconds) < 1:
        optimizer.param_groups[0]["lr"] = config.learning_rate * (1 - done)
        with torch.no_grad():
            last_values[:] = 0
            for index in range(config.rollout_steps):
                observations[index], masks[index] = (
                    torch.from_numpy(step.observation),
                    torch.from_numpy(step.action_mask),
                )
                logits, values[index] = network(observations[index])
                all_log_odds = masked_log_odds(logits, masks[index])
                bounds = all_log_odds.softmax(-1).cumsum(-1)  # one random number a row, where multinomial takes many
                chosen = torch.searchsorted(bounds, (1 - torch.rand(config.num_envs, 1)) * bounds[:, -1:])
                actions[index], log_odds[index], seats[index] = (
                    chosen[:, 0],
                    all_log_odds.gather(1, chosen)[:, 0],
                    step.seat,
                )
                step = batch.step(actions[index].numpy())
                rewards[index], ended[index] = step.rewards, step.terminated | step.truncated
                if step.truncated.any():
                    last_values[index, step.truncated] = value_of(step.final_observation[step.truncated[ended[index]]])
            next_values = np.stack([value_of(batch.observe(seat)) for seat in range(batch.players)], axis=1)
        rollout = seats, values.numpy(), rewards, ended, last_values, next_values
        advantages = torch.from_numpy(advantages_by_seat(*rollout, config.gamma, config.gae_lambda))
        columns = [
            part.flatten(0, 1) for part in (observations, masks, actions, log_odds, advantages, advantages + values)
        ]

        for _ in range(config.epochs):
            for rows in torch.randperm(actions.numel()).split(config.minibatch):
                seen, legal, taken, before, gains, returns = (column.index_select(0, rows) for column in columns)
                logits, expected = network(seen)
                now, gains = masked_log_odds(logits, legal), (gains - gains.mean()) / (gains.std() + 1e-8)
                ratios = (now.gather(1, taken[:, None])[:, 0] - before).exp()
                gain = torch.min(ratios * gains, ratios.clamp(1 - config.clip, 1 + config.clip) * gains).mean()
                entropy = -(now.softmax(-1) * now).sum(-1).mean()
                loss = config.value_weight * (expected - returns).square().mean() - gain - config.entropy * entropy
                optimizer.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(network.parameters(), 0.5)
                optimizer.step()
        steps += actions.numel()
        if steps % (20 * actions.numel()) == 0:
            print(f"{steps:,} steps: {actions.numel() / max(ended.sum(), 1):.0f} decisions a game", flush=True)
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for field in fields(Config):
        parser.add_argument(f"--{field.name.replace('_', '-')}", type=field.type, default=field.default)
    config = Config(**vars(parser.parse_args()))
    policy = Policy.from_torch(train(config), config.game, name="self-play")  # it now plays inside the kernel
    if config.out:
        save_policy(policy, config.out)
    results = match(
        config.game, [policy, *["greedy"] * (config.players - 1)], config.evaluation_games, seed=config.seed
    )
    print(results.agents[["name", "win_share", "low", "high", "games", "wins", "draws", "losses"]].to_string())


if __name__ == "__main__":
    main()
