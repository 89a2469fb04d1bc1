"""`action_space.sample()` gives legal actions with no mask, and any other illegal action is an error."""

import copy
import pickle
from itertools import product

import gymnasium
import numpy as np
import pytest
from scipy.stats import chisquare

from zoogym.envs import InputError, zoo_v0

ID = "zoogym.envs:zoogym/Zoo-v0"
TWINS = [lambda env: env, copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))]


@pytest.mark.parametrize("twin", TWINS)
def test_a_plain_loop_plays_whole_games_under_wrappers_and_in_copies(game, twin):
    env = gymnasium.make(f"zoogym/{game.title()}-v0", max_rounds=5)
    env = gymnasium.wrappers.RecordEpisodeStatistics(gymnasium.wrappers.FrameStackObservation(env, 2))
    env.reset(seed=0)
    env = twin(env)
    for _ in range(120):
        *_, terminated, truncated, info = env.step(int(env.action_space.sample()))
        assert not info["illegal_action"]
        if terminated or truncated:
            env.reset()
    assert min(env.length_queue) >= 5


@pytest.mark.parametrize(("kind", "twin"), [*product(["vector_entry_point"], TWINS), ("sync", TWINS[0])])
def test_a_vector_environments_samples_are_what_it_plays(kind, twin):
    envs = gymnasium.make_vec(ID, 4, kind, max_rounds=3)
    masks, envs, ended = envs.reset(seed=0)[1]["action_mask"], twin(envs), 0
    for _ in range(60):
        actions = envs.action_space.sample()
        assert actions in envs.action_space
        _, _, terminated, _, info = envs.step(actions)
        assert np.array_equal(masks[range(4), actions], masks.any(axis=1))
        assert not info["illegal_action"].any()
        masks, ended = info["action_mask"], ended + terminated.sum()
    assert ended > 4


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_games_in_other_processes_play_on_and_say_that_a_sample_was_replaced():
    envs = gymnasium.make_vec(ID, 2, "async")
    masks = envs.reset(seed=0)[1]["action_mask"]
    for _ in range(20):
        actions = envs.action_space.sample()
        _, _, terminated, _, info = envs.step(actions)
        assert np.array_equal(info["illegal_action"], masks[range(2), actions] == 0)
        assert not terminated.any()
        masks = info["action_mask"]
    envs.close()


def test_an_action_that_is_put_among_samples_is_still_checked():
    envs = gymnasium.make_vec(ID, 2, "sync")
    envs.reset(seed=0)
    envs.action_space.seed(0)
    actions = envs.action_space.sample()
    actions[1] = 63
    with pytest.raises(InputError, match="action 63 is not legal"):
        envs.step(actions)


@pytest.mark.parametrize("kind", ["single", "vector"])
def test_samples_are_uniform_and_follow_the_spaces_seed(kind):
    env = gymnasium.make(ID, seat=0) if kind == "single" else gymnasium.make_vec(ID, 1, seat=0)
    legal = np.ravel(env.reset(seed=0)[1]["action_mask"]) == 1
    draws = [env.action_space.seed(1) and np.ravel([env.action_space.sample() for _ in range(2000)]) for _ in range(2)]
    counts = np.bincount(draws[0], minlength=len(legal))
    assert np.array_equal(*draws)
    assert np.array_equal(counts > 0, legal)
    assert chisquare(counts[legal]).pvalue > 0.001


def test_a_mask_of_the_users_still_decides():
    env = gymnasium.make(ID)
    env.reset(seed=0)
    assert env.action_space.sample((np.arange(env.action_space.n) == 63).astype(np.int8)) == 63


@pytest.mark.parametrize("twin", TWINS)
def test_a_plain_loop_plays_pettingzoos_games(twin):
    env = zoo_v0.env(max_rounds=5)
    env.reset(seed=0)
    env = twin(env)
    for agent in env.agent_iter():
        env.step(None if env.terminations[agent] else env.action_space(agent).sample())
    assert env.game.ending == "clock"
