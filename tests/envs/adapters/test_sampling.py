"""`action_space.sample()` gives legal actions with no mask, and any other illegal action is an error."""

import copy
import pickle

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
    env.action_space.seed(0)
    for _ in range(120):
        *_, terminated, truncated, info = env.step(int(env.action_space.sample()))
        assert not info["illegal_action"]
        if terminated or truncated:
            env.reset()
    assert min(env.length_queue) >= 5


@pytest.mark.parametrize("twin", TWINS)
def test_a_vector_environments_samples_are_what_it_plays(twin):
    envs = gymnasium.make_vec(ID, 4, max_rounds=3)
    masks, envs, ended = envs.reset(seed=0)[1]["action_mask"], twin(envs), 0
    for _ in range(60):
        actions = envs.action_space.sample()
        assert actions in envs.action_space
        _, _, terminated, _, info = envs.step(actions)
        assert np.array_equal(masks[range(4), actions], masks.any(axis=1))
        assert not info["illegal_action"].any()
        masks, ended = info["action_mask"], ended + terminated.sum()
    assert ended > 4


def test_gymnasiums_own_vector_environment_needs_the_masks_and_its_actions_are_never_changed():
    envs = gymnasium.make_vec(ID, 4, "sync", max_rounds=3)
    masks = envs.reset(seed=0)[1]["action_mask"]
    envs.action_space.seed(0)
    for _ in range(40):
        masks = envs.step(envs.action_space.sample(tuple(masks)))[4]["action_mask"]
    envs.reset(seed=0)
    blind = envs.action_space.sample()
    drawn = blind.tolist()
    with pytest.raises(InputError, match="is not legal"):
        envs.step(blind)
    assert blind.tolist() == drawn


def test_only_a_sample_from_before_the_reset_is_drawn_again_and_the_info_says_so():
    env = gymnasium.make(ID, seat=0)
    env.reset(seed=0)
    env.action_space.seed(0)
    route = env.action_space.sample()
    env.step(route)
    with pytest.raises(InputError, match=f"action {route} is not legal"):
        env.step(route)
    travel = env.action_space.sample()
    env.reset(seed=0)
    with pytest.raises(InputError, match=f"action {travel} is not legal"):
        env.step(int(travel))
    _, _, terminated, _, info = env.step(travel)
    assert info["illegal_action"]
    assert not terminated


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
