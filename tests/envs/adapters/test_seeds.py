"""What was never seeded differs between copies, and what an environment calls its seed plays its games again."""

import copy
import json

import gymnasium
import numpy as np
import pytest

from zoogym.envs import make_batch, okavango_v0
from zoogym.training import make_vec_env

ID = "zoogym.envs:zoogym/Okavango-v0"
BUSY = {"players": 4, "seat": 3, "opponents": "random"}  # so that first observations differ


def firsts(env, **arguments):
    """The first observations of three games in a row."""
    return np.array([env.reset(**arguments)[0], env.reset()[0], env.reset()[0]])


def tiles_of(env):
    return str([env.reset() or env.game.record() for _ in range(16)])


UNSEEDED = {
    "single": (lambda: gymnasium.make(ID, **BUSY), lambda env: firsts(env).tobytes()),
    "vector": (lambda: gymnasium.make_vec(ID, 2, **BUSY), lambda env: firsts(env).tobytes()),
    "sb3": (lambda: make_vec_env("okavango", 4, **BUSY), lambda env: env.reset().tobytes()),
    "batch": (lambda: make_batch("okavango", 32), lambda env: env.reset().observation.tobytes()),
    "aec": (okavango_v0.env, tiles_of),
}


@pytest.mark.parametrize("kind", UNSEEDED)
def test_copies_made_before_any_reset_play_other_games(kind):
    make, games_of = UNSEEDED[kind]
    env = make()
    assert len({games_of(copy.deepcopy(env)) for _ in range(3)}) == 3


@pytest.mark.parametrize("is_read_first", [False, True])
def test_an_unseeded_environments_seed_plays_its_games_again(is_read_first):
    env = gymnasium.make(ID, **BUSY)
    seeds = {env.np_random_seed} if is_read_first else set()
    first = firsts(env)
    (seed,) = seeds | {env.np_random_seed}
    assert np.array_equal(firsts(env, seed=seed), first)


@pytest.mark.parametrize("seed", [None, 7, [5, 6, 9], [5, None, None]], ids=str)
def test_a_vector_environments_seeds_play_its_games_again_together_and_alone(seed):
    envs = gymnasium.make_vec(ID, 3, **BUSY)
    first = firsts(envs, seed=seed)
    seeds = json.loads(json.dumps(envs.np_random_seed))
    assert envs.get_attr("np_random_seed") == tuple(seeds)
    assert np.array_equal(firsts(envs, seed=seeds), first)
    assert np.array_equal(firsts(gymnasium.make(ID, **BUSY), seed=seeds[2]), first[:, 2])


def test_a_list_of_seeds_reads_back_and_seeds_each_slots_generator():
    envs = gymnasium.make_vec(ID, 2)
    envs.reset(seed=[5, 6])
    assert envs.np_random_seed == (5, 6)
    assert envs.get_attr("np_random")[1].random() == np.random.default_rng(6).random()
    envs.reset(seed=[1, 2], options={"reset_mask": np.array([False, True])})
    assert envs.np_random_seed == (5, 2)
