"""The native vector environment against `SyncVectorEnv` over the single one, method by method; and PettingZoo's."""

import inspect

import gymnasium
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from tests.support import assert_alike, pick
from zoogym.envs import InputError, okavango_v0, zoo_v0

SEEDS = [5, 6, 99]
ID = "zoogym.envs:zoogym/Zoo-v0"


def pair(game="zoo", mode=AutoresetMode.NEXT_STEP, **settings):
    name = f"zoogym.envs:zoogym/{game.title()}-v0"
    settings = {"max_rounds": 3, "shaping": 0.5, "on_illegal": "forfeit"} | settings
    native = gymnasium.make_vec(name, 3, autoreset_mode=mode, **settings)
    return native, gymnasium.make_vec(name, 3, "sync", {"autoreset_mode": mode}, **settings)


def both(envs, call):
    ours, theirs = map(call, envs)
    assert_alike(ours, theirs)
    return theirs


def reset_some(env, chosen, seed=None):
    """Gymnasium's info has no masks for the other games, and ours has."""
    observations, info = env.reset(seed=seed, options={"reset_mask": chosen})
    return observations, info | {"action_mask": info["action_mask"][chosen]}


def play(envs, steps, generator):
    """Now and then an action is illegal. Gives how many episodes ended."""
    ended = 0
    for _ in range(steps):
        actions = pick(both(envs, lambda env: env.call("action_masks")), generator)
        actions[generator.random(3) < 0.03] = 63
        _, _, terminated, truncated, _ = both(envs, lambda env, actions=actions: env.step(actions))
        done, ended = terminated | truncated, ended + (terminated | truncated).sum()
        if done.any() and (envs[1].autoreset_mode == AutoresetMode.DISABLED or generator.random() < 0.3):
            both(envs, lambda env, done=done: reset_some(env, done))
    return ended


@pytest.mark.parametrize("limit", [{}, {"max_episode_steps": 4}, {"max_episode_steps": 1}], ids=str)
@pytest.mark.parametrize("mode", AutoresetMode)
def test_resets_and_steps_are_alike(game, mode, limit):
    envs, generator = pair(game, mode, opponents=["random", "greedy"], **limit), np.random.default_rng(0)
    both(envs, lambda env: env.reset(seed=SEEDS))
    assert play(envs, 60, generator) > 5
    both(envs, lambda env: reset_some(env, np.array([True, True, False]), [1, None, 2]))
    play(envs, 5, generator)
    both(envs, lambda env: env.reset())
    play(envs, 5, generator)


@pytest.mark.parametrize("mode", AutoresetMode)
def test_a_reset_mask_restarts_its_games_alone(mode):
    native, _ = pair(mode=mode)
    first, info = native.reset(seed=0)
    later = native.step(pick(info["action_mask"], np.random.default_rng(0)))[0].copy()
    fresh, _ = native.reset(seed=0, options={"reset_mask": np.array([True, False, False])})
    assert not np.array_equal(first[0], later[0])
    assert_alike(fresh, np.vstack([first[:1], later[1:]]))


def test_every_public_member_and_keyword_is_there():
    native, stock = pair()
    assert {name for name in dir(stock) if not name.startswith("_")} - set(dir(native)) == {"env_fns"}
    assert set(inspect.signature(SyncVectorEnv).parameters) - set(inspect.signature(type(native)).parameters) == {
        "env_fns"
    }
    for name in ("num_envs", "metadata", "render_mode", "autoreset_mode", "copy", "observation_mode", "closed"):
        assert getattr(native, name) == getattr(stock, name)
    for name in ("observation_space", "action_space", "single_observation_space", "single_action_space"):
        assert getattr(native, name) == getattr(stock, name)


def test_attributes_are_read_and_set_alike():
    envs, generator = pair(render_mode="ansi"), np.random.default_rng(0)
    both(envs, lambda env: env.reset(seed=SEEDS))
    for name, values in {
        "shaping": [0.0, 1.0, 2.0],
        "shaping_discount": 0.5,
        "keep_potential": (True, False, True),
        "on_illegal": "forfeit",
    }.items():
        both(envs, lambda env, name=name, values=values: env.set_attr(name, values))
        play(envs, 12, generator)
    for name in (
        "seat",
        "np_random_seed",
        "opponents",
        "shaping",
        "keep_potential",
        "on_illegal",
        "render_mode",
        "observation_space",
        "action_space",
        "render",
    ):
        both(envs, lambda env, name=name: env.get_attr(name))
    both(envs, lambda env: [game.record() for game in env.get_attr("game")])
    both(envs, lambda env: env.call("reset", seed=3))
    both(envs, lambda env: (env.close(), env.closed))


@pytest.mark.parametrize("mode", ["ansi", "rgb_array"])
def test_renders_are_alike(mode):
    envs = pair("okavango", render_mode=mode, seat=1)
    both(envs, lambda env: env.reset(seed=SEEDS))
    assert len(both(envs, lambda env: env.render())) == 3


@pytest.mark.parametrize(
    "call",
    [
        lambda env: env.reset(seed=[1, 2]),
        lambda env: env.reset(options={"reset_mask": np.array([True])}),
        lambda env: env.step(np.array([0, 0])),
        lambda env: env.set_attr("shaping", [1.0]),
        lambda env: env.set_attr("shaping", -1.0),
        lambda env: env.set_attr("seat", 1),
        lambda env: env.get_attr("nothing"),
    ],
)
def test_both_refuse_the_same_mistakes(call):
    for env in pair():
        env.reset(seed=0)
        with pytest.raises((ValueError, AssertionError, AttributeError, IndexError)):
            call(env)


def test_one_seed_gives_the_first_game_what_a_single_environment_gets_and_neighbours_share_none():
    native, stock = pair("okavango", seat=1, players=4, opponents="random")
    first, second = (native.reset(seed=seed)[0] for seed in (0, 1))
    assert np.array_equal(first[0], stock.reset(seed=0)[0][0])
    assert len(np.unique(np.vstack([first, second]), axis=0)) == 6


def test_a_game_without_a_history_gives_no_record():
    native, _ = pair()
    native.reset(seed=0)
    with pytest.raises(InputError, match="has no record"):
        native.get_attr("game")[0].record()


def test_every_info_has_the_same_keys():
    env, generator = gymnasium.make(ID, max_rounds=2), np.random.default_rng(0)
    infos, is_over = [env.reset(seed=0)[1]], False
    while not is_over:
        _, _, is_over, _, info = env.step(pick(infos[-1]["action_mask"], generator))
        infos.append(info)
    assert len({tuple((key, type(value)) for key, value in info.items()) for info in infos}) == 1


@pytest.mark.parametrize("mode", AutoresetMode)
def test_lists_of_frames_are_alike(mode):
    envs, generator = pair(mode=mode, render_mode="ansi_list"), np.random.default_rng(0)
    both(envs, lambda env: (env.reset(seed=SEEDS), env.render_mode, env.metadata))
    lengths = set()
    for steps in (0, 1, 2, 5, 5, 9, 9):
        play(envs, steps, generator)
        lengths |= set(map(len, both(envs, lambda env: env.render())))
    assert len(lengths) > 4
    assert envs[0].render() == ([], [], [])


def test_a_list_of_pictures_has_the_reset_and_each_step():
    envs = gymnasium.make_vec(ID, 1, render_mode="rgb_array_list")
    envs.step(pick(envs.reset(seed=0)[1]["action_mask"], np.random.default_rng(0)))
    assert [frame.shape for frame in envs.render()[0]] == [(750, 1080, 3)] * 2


@pytest.mark.parametrize("module", [okavango_v0, zoo_v0])
def test_a_subclass_of_the_aec_environment_is_always_asked_to_observe(module):
    class Marked(module.raw_env):
        def observe(self, agent):
            return super().observe(agent) | {"mark": agent}

    env, generator = Marked(max_rounds=2), np.random.default_rng(0)
    env.reset(seed=0)
    for agent in env.agent_iter():
        view, _, terminated, truncated, _ = env.last()
        assert view["mark"] == agent
        env.step(None if terminated or truncated else pick(view["action_mask"], generator))


@pytest.mark.parametrize("make", [okavango_v0.env, zoo_v0.env, zoo_v0.parallel_env])
def test_a_pettingzoo_environment_has_a_state(make):
    env = make(players=3)
    env.reset(seed=0)
    assert env.state_space.contains(env.state())
    assert np.array_equal(env.state().reshape(3, -1)[2], env.observe("player_2")["observation"])
