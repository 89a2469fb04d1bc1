"""The users' agents that played the stored contest of version 0.2.0. They must stay as they are."""

import numpy as np
import torch
from torch import nn

from tests.bots import Dicey, Moody
from zoogym.agents import TorchAgent, load_agent
from zoogym.envs import layout_of


class NthMove:
    def __init__(self, place):
        self.place = place

    def choose(self, game):
        moves = game.legal_moves()
        return moves[self.place % len(moves)]


class Delegating:
    """It holds a built-in agent that was given no seed."""

    def __init__(self):
        self.inner = load_agent("random", "zoo")

    def choose(self, game):
        return self.inner.choose(game)


def network(game):
    """Its weights do not depend on torch's version."""
    layout = layout_of(game)
    module = nn.Sequential(nn.Linear(layout.size, 2), nn.GELU(), nn.Linear(2, len(layout.actions)))
    generator = np.random.RandomState(0)
    module.load_state_dict(
        {name: torch.tensor(generator.randn(*own.shape)) for name, own in module.state_dict().items()}
    )
    return module


def own_agents():
    return {
        "moody": Moody,
        "dicey": Dicey,
        "third": NthMove(2),
        "delegating": Delegating(),
        "network": TorchAgent(network("zoo"), "zoo"),
        "function": lambda observation, mask: mask.argmax(),
    }
