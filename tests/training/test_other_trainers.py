"""`make test-trainers` runs these. Both environments raise at an illegal move."""

import re

import pytest

from tests.support import python

pytestmark = pytest.mark.trainers


def example(name):
    return python(f"import runpy; runpy.run_path('examples/{name}.py', run_name='__main__')").stdout


def test_rllib_trains_every_seat():
    steps, games = re.findall(r"(\d+) steps, (\d+) games", example("rllib_self_play"))[-1]
    assert (int(steps), int(games) > 10) == (3000, True)


def test_torchrl_learns():
    rewards = [float(reward) for reward in re.findall(r"mean reward (\S+)", example("torchrl_ppo"))]
    assert rewards[-1] > rewards[0] + 0.005
