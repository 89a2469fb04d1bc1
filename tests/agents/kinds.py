"""One agent of every kind that a user can bring. Each maker takes the game and a folder for its files."""

import numpy as np
import pytest
import torch
from torch import nn

from zoogym.agents import TorchAgent, load_agent, save_policy
from zoogym.envs import layout_of
from zoogym.training import make_vec_env


def liking(observations, actions):
    """[N, actions]: a taste that changes with the position, the same in any batch."""
    return (np.arange(actions) * 7 + (observations > 0).sum(axis=-1, keepdims=True)) % 11 + 1


def favourite(observation, mask):
    return (mask * liking(observation, mask.shape[-1])).argmax(axis=-1)


class Chooses:
    def choose(self, game):
        return game.move_of(favourite(game.observation(), game.action_mask()))


class ChoosesInBatches:
    def choose_batch(self, decisions):
        return favourite(decisions.positions.observation(), decisions.action_mask)


class Acts:
    def act(self, rows):
        return favourite(rows.observation(), rows.action_mask())


class Evaluates:
    def evaluate(self, positions):
        views = [positions.observation(seat) for seat in range(positions.players)]
        scores = np.stack([1 + (view[:, :200] > 0) @ np.arange(200) % 17 for view in views], axis=1)
        return scores / scores.sum(axis=1, keepdims=True)


class ChoosesAndEvaluates(Chooses, Evaluates):
    pass


class Network(nn.Module):
    """No MLP: in Okavango it has a convolution over the planes."""

    def __init__(self, game, takes_planes=None):
        super().__init__()
        layout = layout_of(game)
        torch.manual_seed(0)
        if game == "okavango" if takes_planes is None else takes_planes:
            self.body = nn.Sequential(nn.Conv2d(len(layout.channels), 2, 3), nn.BatchNorm2d(2), nn.Flatten())
        else:
            self.body = nn.Sequential(nn.Linear(layout.size, 98), nn.LayerNorm(98))
        self.act = nn.GELU()
        self.policy = nn.Linear(98, len(layout.actions))
        self.value = nn.Linear(98, 1)

    def forward(self, seen):
        features = self.act(self.body(seen))
        return self.policy(features), self.value(features).tanh()


def torch_agent(game, _folder=None, **settings):
    return TorchAgent(Network(game), game, "planes" if game == "okavango" else "vector", **settings)


def mlp(game, _folder):
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(layout_of(game).size, 8), nn.ReLU(), nn.Linear(8, len(layout_of(game).actions)))


def onnx_file(game, folder):
    pytest.importorskip("onnxruntime")
    if not (path := folder / f"{game}.onnx").exists():
        save_policy(torch_agent(game), path)
    return str(path)


def sb3_model(game, _folder=None, envs=None):
    from sb3_contrib import MaskablePPO
    from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

    class Extractor(BaseFeaturesExtractor):
        def __init__(self, space):
            super().__init__(space, 98)
            self.body = Network(game, len(space.shape) == 3).body

        def forward(self, seen):
            return self.body(seen)

    envs = envs or make_vec_env(game, 2, seed=0, observation="planes" if game == "okavango" else "vector")
    settings = {"features_extractor_class": Extractor, "net_arch": [8]}
    return MaskablePPO("MlpPolicy", envs, n_steps=8, batch_size=16, policy_kwargs=settings, seed=0)


def script(_game, folder):
    (folder / "bots").mkdir(exist_ok=True)
    (folder / "bots" / "beside_mine.py").write_text("from tests.agents.kinds import Acts\n")
    (folder / "bots" / "mine.py").write_text("import beside_mine\n\nclass Mine(beside_mine.Acts):\n    pass\n")
    return f"{folder}/bots/../bots/mine.py:Mine"


def spiel_bot(game, _folder):
    pyspiel = pytest.importorskip("pyspiel")

    class Bot(pyspiel.Bot):
        def step(self, state):
            mask = np.array(state.legal_actions_mask())
            return favourite(np.array(state.observation_tensor()), mask)

    return Bot()


class Remembers(Chooses):
    def reset(self):
        self.is_ready = True

    def choose(self, game):
        assert self.is_ready
        return super().choose(game)


KINDS = {
    "built in": lambda game, folder: load_agent("sparring", game, 0),
    "choose and reset": lambda game, folder: Remembers(),
    "choose": lambda game, folder: Chooses(),
    "choose_batch": lambda game, folder: ChoosesInBatches,
    "act": lambda game, folder: Acts(),
    "function": lambda game, folder: favourite,
    "evaluate": lambda game, folder: Evaluates(),
    "choose and evaluate": lambda game, folder: ChoosesAndEvaluates(),
    "TorchAgent": torch_agent,
    "bare module": lambda game, folder: Network(game),
    "bare MLP": mlp,
    "ONNX": onnx_file,
    "SB3": sb3_model,
    "file": script,
    "OpenSpiel": spiel_bot,
}
JUDGES = {"built in", "evaluate", "choose and evaluate", "TorchAgent", "bare module", "ONNX", "SB3"}
MADE = {}  # by a name that a recipe or a command line can give


def __getattr__(name):
    if name not in MADE:
        raise AttributeError(name)
    return MADE[name]
