"""`make test-trainers` runs these. Both environments raise at an illegal move."""

import re
from importlib import metadata

import gymnasium
import numpy as np
import pytest
from packaging.version import Version

from tests.support import declared_bounds, pick, python

pytestmark = pytest.mark.trainers


def example(name):
    return python(f"import runpy; runpy.run_path('examples/{name}.py', run_name='__main__')").stdout


def test_rllib_trains_every_seat():
    steps, games = re.findall(r"(\d+) steps, (\d+) games", example("rllib_self_play"))[-1]
    assert (int(steps), int(games) > 10) == (3000, True)


def test_torchrl_learns():
    rewards = [float(reward) for reward in re.findall(r"mean reward (\S+)", example("torchrl_ppo"))]
    assert rewards[-1] > rewards[0] + 0.005


def test_minari_records_whole_episodes_with_their_masks(tmp_path, monkeypatch):
    import minari

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    env, generator = (
        minari.DataCollector(gymnasium.make("zoogym/Zoo-v0", max_rounds=3), record_infos=True),
        np.random.default_rng(0),
    )
    for seed in range(3):
        info, is_over = env.reset(seed=seed)[1], False
        while not is_over:
            _, _, is_over, _, info = env.step(pick(info["action_mask"], generator))
    env.create_dataset("zoo/random-v0")
    episodes = list(minari.load_dataset("zoo/random-v0"))
    assert len(episodes) == 3
    assert all(episode.infos["action_mask"][np.arange(len(episode)), episode.actions].all() for episode in episodes)


def test_these_tests_run_on_the_lower_bounds():
    for name, bound in declared_bounds().items():
        assert name == "torch" or Version(metadata.version(name)) == Version(bound), name
