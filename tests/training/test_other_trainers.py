"""`make test-trainers` runs these. The trainers' environments raise at an illegal move."""

import importlib
import pickle
import re
import sysconfig
from importlib import metadata
from itertools import product

import gymnasium
import numpy as np
import pytest
from packaging.version import Version

from tests.support import declared_bounds, pick, python
from zoogym.envs import new_game

pytestmark = pytest.mark.trainers


def example(name):
    return python(f"import runpy; runpy.run_path('examples/{name}.py', run_name='__main__')").stdout


def test_rllib_trains_every_seat():
    steps, games = re.findall(r"(\d+) steps, (\d+) games", example("rllib_self_play"))[-1]
    assert (int(steps), int(games) > 10) == (3000, True)


def test_torchrl_learns():
    rewards = [float(reward) for reward in re.findall(r"mean reward (\S+)", example("torchrl_ppo"))]
    assert rewards[-1] > rewards[0] + 0.005


def test_tianshou_trains_with_masks():
    steps, games, updates = map(int, re.findall(r"\d+", example("tianshou_dqn")))
    assert (steps, games > 20, updates > 0) == (4000, True, True)


def spiel_game(name, **parameters):
    import pyspiel

    importlib.import_module("zoogym.envs.adapters.open_spiel")
    return pyspiel.load_game(f"zoogym_{name}", parameters)


@pytest.mark.parametrize(("name", "players"), [*product(["okavango"], range(2, 5)), *product(["zoo"], range(2, 7))])
def test_open_spiels_own_check_passes(name, players):
    import pyspiel

    game = spiel_game(name, players=players, max_rounds=12)
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)
    assert game.num_players() == players


def test_a_process_that_used_open_spiel_ends_cleanly():
    code = "import pyspiel, zoogym.envs.adapters.open_spiel; print(pyspiel.load_game('zoogym_zoo').new_initial_state())"
    assert "ZOO, round 1" in python(code).stdout


def test_open_spiels_mcts_plays_whole_games_that_are_ours(game):
    from open_spiel.python.algorithms import mcts

    options = {"tiles": "cross:12 bend:9", "variant": "easy"} if game == "okavango" else {"prices": "bear:2000"}
    spiel, generator = spiel_game(game, max_rounds=8, **options), np.random.RandomState(0)
    bot = mcts.MCTSBot(spiel, 2, 8, mcts.RandomRolloutEvaluator(1, generator), random_state=generator)
    state = pickle.loads(pickle.dumps(spiel)).new_initial_state()
    own = new_game(game, chance="manual", **state.positions.ruleset.options)
    while not state.is_terminal():
        outcomes = state.chance_outcomes()
        choice = outcomes[generator.randint(len(outcomes))][0] if outcomes else bot.step(state)
        own.play(state.action_to_string(state.current_player(), choice))
        state.apply_action(choice)
    assert (own.over, own.rewards, own.observation(1).tolist()) == (True, state.returns(), state.observation_tensor(1))
    assert own.options.get("tiles", own.options.get("prices")) in ({"bend": 9, "cross": 12}, {"bear": 2000})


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
        (installed,) = metadata.distributions(name=name, path=[sysconfig.get_path("purelib")])  # not Ray's own copies
        assert name == "torch" or Version(installed.version) == Version(bound), name
