"""A game needs only its own folder and one registration."""

import dataclasses
from types import SimpleNamespace

import gymnasium
import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test

from tests.support import pick, played
from zoogym.agents import load_agent
from zoogym.benchmarks import match
from zoogym.envs import InputError, layout_of, load_game, make_batch, new_game
from zoogym.envs.adapters.pettingzoo_envs import TurnEnv
from zoogym.envs.adapters.registration import register_game
from zoogym.envs.core.spec import GAMES, spec_of
from zoogym.envs.views import Views
from zoogym.ui.game_ui import ui_of
from zoogym.ui.words import move_words

# Views are optional. Any object with a protocol's members will do for one.
VIEWS = Views(
    planes=SimpleNamespace(CHANNELS=["scores"], INPUTS=np.arange(4).reshape(1, 2, 2), SQUARES=np.full((2, 2), -1))
)
UI = dataclasses.replace(ui_of(spec_of("zoo")), words=SimpleNamespace(words=lambda state, options, move: f"I {move}"))


@pytest.fixture(scope="module", autouse=True)
def _pig():
    register_game("pig", "tests.pig", "tests.pig.profile", views=__name__)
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


def test_it_has_the_views_that_it_brings_and_is_told_of_those_that_it_lacks():
    vectors, planes = (make_batch("pig", 8, seed=0, observation=kind) for kind in ("vector", "planes"))
    for batch in (vectors, planes):
        batch.reset()
        for _ in range(20):
            batch.step(batch.sample_actions())
    assert vectors.observe(0)[:, :4].any()
    assert np.array_equal(planes.observe(0), vectors.observe(0)[:, :4].reshape(8, 1, 2, 2))
    assert layout_of("pig").channels == ["scores"]
    with pytest.raises(InputError, match="pig has no positions in words"):
        new_game("pig").position()


def test_it_can_bring_words_for_people(monkeypatch):
    with pytest.raises(InputError, match="pig has no user interface"):
        move_words(new_game("pig"), "roll")
    monkeypatch.setitem(GAMES, "pig", GAMES["pig"]._replace(ui=__name__))
    assert move_words(new_game("pig"), "roll") == "I roll"
