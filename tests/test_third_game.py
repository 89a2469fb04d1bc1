"""A game needs only its own folder and one registration."""

import gymnasium
import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test

from tests.support import pick, played
from zoogym.agents import load_agent
from zoogym.benchmarks import match
from zoogym.envs import InputError, load_game, make_batch
from zoogym.envs.adapters.pettingzoo_envs import TurnEnv
from zoogym.envs.adapters.registration import register_game
from zoogym.envs.core.spec import GAMES


@pytest.fixture(scope="module", autouse=True)
def _pig():
    register_game("pig", "tests.pig", "tests.pig.profile")
    yield
    del GAMES["pig"]


def test_it_runs_in_a_batch():
    batch, wins = make_batch("pig", 50, seed=0, players=3), 0
    batch.reset()
    for _ in range(300):
        step = batch.step(batch.sample_actions())
        assert (step.observation.shape, step.action_mask.tolist()) == ((50, 5), [[1, 1]] * 50)
        wins += (step.rewards == 1).sum()
    assert wins > 50


@pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo")
def test_it_runs_in_pettingzoo_and_gymnasium():
    api_test(pettingzoo.make("aec", "zoogym/pig-v0") if hasattr(pettingzoo, "make") else TurnEnv("pig"), 500)
    envs, generator = gymnasium.make_vec("zoogym/Pig-v0", 8), np.random.default_rng(0)
    envs.reset(seed=0)
    assert sum(envs.step(pick(envs.action_masks(), generator))[1].sum() for _ in range(200)) < 0


def test_it_runs_in_a_match_on_workers_too():
    results = match("pig", ["greedy", "random"], 200)
    assert results.agents.low[0] > 0.7
    assert np.array_equal(match("pig", ["greedy", "random"], 200, workers=2).rows, results.rows)
    with pytest.raises(InputError, match="an agent is random, greedy, the path"):
        load_agent("expert", "pig")


def test_its_record_replays(tmp_path):
    game = played("pig", 2000)
    game.save(tmp_path / "pig.jsonl")
    assert (game.ending, str(load_game(tmp_path / "pig.jsonl"))) == ("win", str(game))
