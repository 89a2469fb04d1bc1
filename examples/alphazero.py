"""AlphaZero for two-player Okavango: a conv net learns from nothing, by self-play with a batched search through chance.

python examples/alphazero.py --seed 1

The search is Gumbel AlphaZero's, which improves on a network with few simulations. Random play seldom ends a game, so
training is shaped by the lead: how much nearer to the goal a seat is than its rival. It is added to the network's
values in the search, and mixed into their targets. Both fade to nothing over the run, and the matches use neither.
The network meets no other agent until then.
"""

import argparse
import math
import time
from collections import deque
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.distributions import Gumbel

from zoogym.agents import TorchAgent, load_agent, save_policy
from zoogym.benchmarks import match
from zoogym.envs import CHANCE, OVER, Positions, layout_of, new_game

LAYOUT = layout_of("okavango")
OPENING = Positions.of(new_game("okavango", chance="manual"))
ACTIONS = len(LAYOUT.actions)
BOARD_PLANES = LAYOUT.channels.index("goal") + 1  # each later plane is one number, spread over the board
PLANE_CELLS = torch.from_numpy(LAYOUT.planes(np.arange(LAYOUT.size)))  # [channel, 9, 9]: places in an observation
PAWN_PLANES = [LAYOUT.channels.index(name) for name in ("pawns 0", "pawns 2")]  # the rival sits opposite
ILLEGAL = -1e9  # as a logit


@dataclass
class Config:
    minutes: float = 17.0  # of training
    seed: int = 0
    games: int = 400  # in each match at the end
    out: str = "alphazero.onnx"
    threads: int = 1  # of torch
    channels: int = 16
    width: int = 128
    candidates: int = 4  # moves that a search tries in training: 4 take 8 simulations, 8 take 24 and 16 take 64
    match_candidates: int = 8
    value_scale: float = 60.0  # logits that a move gains for each unit of value that the search finds in it
    prior_weight: float = 0.8  # below 1, moves that are equally good stay equally likely
    parallel_games: int = 256
    rollout_steps: int = 8
    replay_rollouts: int = 32
    updates: int = 16  # after each rollout
    minibatch: int = 256
    learning_rate: float = 2e-3  # it falls to 0 over the run
    value_weight: float = 50.0
    td_lambda: float = 0.7
    lead_bonus: float = 0.5  # the lead's weight in the search, at the start
    lead_share: float = 0.03  # its share in each step of a value target, at the start


class Network(nn.Module):
    """Planes to logits, and to the expected reward of the seat whose view they are."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(BOARD_PLANES, channels, 3, padding=1)
        self.second = nn.Conv2d(channels, channels, 3, padding=1)
        self.square_weights = nn.Parameter(torch.full((9, 9, 1), 0.2))
        self.board = nn.Linear(81 * channels, width)
        self.numbers = nn.Linear(len(LAYOUT.channels) - BOARD_PLANES, width)
        self.trunk = nn.Sequential(nn.LayerNorm(width), nn.ReLU(), nn.Linear(width, width), nn.ReLU())
        self.policy = nn.Linear(width, ACTIONS)
        self.value = nn.Linear(width, 1)
        nn.init.kaiming_normal_(self.first.weight)
        nn.init.kaiming_normal_(self.second.weight)
        self.first.weight.data[:, PAWN_PLANES] *= 4  # six pawns would be lost among the tiles
        nn.init.zeros_(self.policy.weight)
        nn.init.zeros_(self.value.weight)

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        board = planes[:, :BOARD_PLANES].contiguous(memory_format=torch.channels_last)  # twice as fast on a CPU
        board = self.second(self.first(board).relu_()).relu_().permute(0, 2, 3, 1)
        pawns = planes[:, PAWN_PLANES].sum(1)[..., None]
        board = board * (self.square_weights + 3 * pawns)  # the squares with pawns count most
        features = self.trunk(self.board(board.flatten(1)) + self.numbers(planes[:, BOARD_PLANES:, 0, 0]))
        return self.policy(features), self.value(features)[:, 0].tanh()


def planes_of(observations: Tensor) -> Tensor:
    """As `LAYOUT.planes`, but faster."""
    cells = PLANE_CELLS.flatten().expand(len(observations), -1)
    return observations.gather(1, cells).unflatten(1, PLANE_CELLS.shape)


def lead_of(observations: Tensor) -> Tensor:
    distances = LAYOUT.split(observations)["distance"]  # to the goal, by corner, the observer's first
    return 2 * (distances[..., 2] - distances[..., 0])


def sides_of(positions: Positions) -> Tensor:
    """1 where a position is observed by seat 0, and -1 by seat 1. Times this, an observer's value is seat 0's."""
    return torch.from_numpy(1 - 2 * np.where(positions.seat >= 0, positions.seat, positions.turn)).float()


class Search:
    """A tree for each root, all in one set of arrays. A node is a decision, chance or an end; values are seat 0's."""

    def __init__(self, network: Network, roots: Positions, candidates: int, bonus: float, config: Config) -> None:
        self.network = network
        self.candidates = candidates
        self.bonus = bonus
        self.config = config
        capacity = 1 + len(roots) * (1 + candidates * candidates.bit_length())
        self.positions = roots[np.zeros(capacity, int)]
        self.priors = torch.empty(capacity, ACTIONS)  # logits of moves, or log odds of tiles
        self.children = torch.empty(capacity, ACTIONS, dtype=torch.int64)  # node 0 stands for one not yet made
        self.parents = torch.zeros(capacity, dtype=torch.int64)
        self.movers = torch.zeros(capacity)  # the side that decides, and 0 where none does
        self.visits = torch.zeros(capacity)
        self.totals = torch.zeros(capacity)  # of the values that those visits found
        self.size = 1
        self.roots = self.add(roots, torch.zeros(len(roots), dtype=torch.int64))

    @torch.no_grad()
    def add(self, positions: Positions, parents: Tensor) -> Tensor:
        """Makes a node of each position, has the network judge it, and backs its value up."""
        nodes = torch.arange(self.size, self.size + len(positions))
        self.size += len(positions)
        seats = torch.from_numpy(positions.seat)
        sides = sides_of(positions)
        observations = torch.from_numpy(positions.observation())
        logits, values = self.network(planes_of(observations))
        values = values + self.bonus * lead_of(observations)
        priors = torch.where(torch.from_numpy(positions.action_mask()).bool(), logits, ILLEGAL)
        odds = torch.from_numpy(positions.chances()).float()
        priors[seats == CHANCE, : odds.shape[1]] = odds[seats == CHANCE].log().clamp(min=ILLEGAL)
        self.positions[nodes.numpy()] = positions
        self.priors[nodes] = priors
        self.children[nodes] = 0
        self.parents[nodes] = parents
        self.movers[nodes] = sides * (seats >= 0)
        rewards = torch.from_numpy(positions.rewards[:, 0]).float()
        self.back_up(nodes, torch.where(seats == OVER, rewards, sides * values))
        return nodes

    def back_up(self, nodes: Tensor, values: Tensor) -> None:
        while len(nodes):
            self.visits.index_add_(0, nodes, torch.ones(len(nodes)))
            self.totals.index_add_(0, nodes, values)
            parents = self.parents[nodes]
            nodes, values = parents[parents > 0], values[parents > 0]

    def choice_values(self, nodes: Tensor) -> Tensor:
        """[nodes, ACTIONS]: a choice that was never tried counts as its node's mean."""
        children = self.children[nodes]
        return (self.totals / self.visits).take(torch.where(children > 0, children, nodes[:, None]))

    def improved_logits(self, nodes: Tensor) -> Tensor:
        """The prior, tilted towards the moves that did well. Chance keeps its odds."""
        movers = self.movers[nodes, None]
        weights = torch.where(movers == 0, 1, self.config.prior_weight)
        return weights * self.priors[nodes] + self.config.value_scale * movers * self.choice_values(nodes)

    def simulate(self, nodes: Tensor, choices: Tensor) -> None:
        """Follows each choice down to an end or a new node. Visits keep in step with the improved policy, or odds."""
        while True:
            children = self.children[nodes, choices]
            is_over = torch.from_numpy(self.positions[children.numpy()].seat == OVER)
            going = (children > 0) & ~is_over
            if not going.any():
                break
            below = children[going]
            policy = self.improved_logits(below).softmax(1)
            shortfall = policy - self.visits.take(self.children[below]) / self.visits[below, None]
            nodes[going] = below
            choices[going] = shortfall.masked_fill(self.priors[below] == ILLEGAL, -1).argmax(1)
        ends = children[children > 0]
        self.back_up(ends, self.totals[ends] / self.visits[ends])
        nodes, choices = nodes[children == 0], choices[children == 0]
        if len(nodes):
            self.children[nodes, choices] = self.add(self.positions[nodes.numpy()].step(choices.numpy()), nodes)

    def run(self, noise: Tensor) -> Tensor:
        """Each root's choice, by sequential halving. With Gumbel noise, it is a sample of the improved policy."""
        tried = (self.improved_logits(self.roots) + noise).topk(self.candidates).indices
        while (width := tried.shape[1]) > 1:
            roots = self.roots[:, None].expand_as(tried)
            is_legal = self.priors[roots, tried] > ILLEGAL
            for _ in range(self.candidates // width):
                self.simulate(roots[is_legal], tried[is_legal])
            scores = (self.improved_logits(self.roots) + noise).gather(1, tried)
            tried = tried.gather(1, scores.topk(width // 2).indices)
        return tried[:, 0]


@dataclass
class Searcher:
    """The network with its search, as an agent."""

    network: Network
    config: Config

    def act(self, positions: Positions) -> np.ndarray:
        search = Search(self.network, positions, self.config.match_candidates, 0, self.config)
        return np.where(positions.seat >= 0, search.run(noise=torch.zeros(1)).numpy(), -1)


def self_play(network: Network, games: Positions, shaping: float, config: Config) -> list[Tensor]:
    """Plays the games on, in place. Gives observations, masks, and targets for the policy and the value."""
    bonus = shaping * config.lead_bonus
    steps = []
    for _ in range(config.rollout_steps):
        search = Search(network, games, config.candidates, bonus, config)
        choices = search.run(noise=Gumbel(0, 1).sample((len(games), ACTIONS)))  # where a tile is due, this draws it
        policy = search.improved_logits(search.roots).softmax(1)
        value = (policy * search.choice_values(search.roots)).sum(1)
        before = games.observation(), games.action_mask() > 0, sides_of(games), policy, value
        games[:] = games.step(choices.numpy())
        steps.append([torch.as_tensor(part) for part in (*before, games.seat == OVER, games.rewards[:, 0])])
        games[games.seat == OVER] = OPENING
    observations, masks, sides, policies, values, ended, rewards = map(torch.stack, zip(*steps, strict=True))

    leads = lead_of(observations)
    returns = torch.empty_like(values)  # seat 0's, by TD(lambda) over the search's values
    later = values[-1]
    for step in reversed(range(len(steps))):
        later = values[step].lerp(torch.where(ended[step], rewards[step].float(), later), config.td_lambda)
        later = returns[step] = later.lerp(sides[step] * leads[step], shaping * config.lead_share)
    targets = policies * masks, sides * returns - bonus * leads  # chance has a value, but no policy to learn
    return [column.flatten(0, 1) for column in (observations, masks, *targets)]


def train(config: Config) -> Network:
    torch.manual_seed(config.seed)
    network = Network(config.channels, config.width)
    optimizer = torch.optim.Adam(network.parameters(), fused=True)
    games = OPENING[np.zeros(config.parallel_games, int)]
    replay: deque[list[Tensor]] = deque(maxlen=config.replay_rollouts)
    started = time.perf_counter()
    rollout = 0
    while (left := 1 - (time.perf_counter() - started) / (60 * config.minutes)) > 0:
        rollout += 1
        optimizer.param_groups[0]["lr"] = config.learning_rate * left
        replay.append(self_play(network, games, left, config))
        picked = torch.randint(len(replay[0][0]), (math.ceil(config.updates * config.minibatch / len(replay)),))
        columns = [torch.cat([part[picked] for part in parts]) for parts in zip(*replay, strict=True)]
        for rows in torch.randperm(len(columns[0])).split(config.minibatch)[: config.updates]:
            observations, masks, policies, returns = (column[rows] for column in columns)
            logits, values = network(planes_of(observations))
            policy_loss = nn.functional.cross_entropy(torch.where(masks, logits, ILLEGAL), policies)
            value_loss = nn.functional.mse_loss(values, returns)
            optimizer.zero_grad()
            (policy_loss + config.value_weight * value_loss).backward()
            optimizer.step()
        if rollout % 50 == 0:
            print(f"{1 - left:.0%} done: policy loss {policy_loss:.2f}, value loss {value_loss:.4f}", flush=True)
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for field in fields(Config):
        parser.add_argument(f"--{field.name.replace('_', '-')}", type=field.type, default=field.default)
    config = Config(**vars(parser.parse_args()))
    if not (config.out.endswith(".onnx") and Path(config.out).parent.is_dir()):  # before the wait, not after it
        parser.error("--out must end in .onnx, in a folder that exists")
    torch.set_num_threads(config.threads)
    network = train(config)
    save_policy(TorchAgent(network, "okavango", observation="planes"), config.out)
    agents = {"network": load_agent(config.out, "okavango"), "network with search": Searcher(network, config)}
    for name, agent in agents.items():
        for rival in ("greedy", "expert"):
            own = match("okavango", [agent, rival], config.games, seed=config.seed).agents.iloc[0]
            print(f"{name} against {rival}: {own.win_share:.1%} ({own.low:.1%} to {own.high:.1%}) of {own.games} games")


if __name__ == "__main__":
    main()
