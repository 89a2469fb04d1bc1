"""The native VecEnv against `DummyVecEnv` over the single environment, method by method; and SB3's models."""

import warnings

import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3.common.callbacks import EvalCallback
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecNormalize

from tests.support import assert_alike, pick, played
from zoogym.agents import load_agent
from zoogym.benchmarks import match
from zoogym.envs import InputError
from zoogym.training import make_vec_env

pytestmark = pytest.mark.filterwarnings("ignore:an illegal action")


def pair(game="zoo", **settings):
    settings = {"max_rounds": 3, "shaping": 0.5} | settings
    native = make_vec_env(game, 3, **settings)
    dummy = DummyVecEnv(
        [
            lambda: Monitor(
                gymnasium.make(f"zoogym/{game.title()}-v0", **settings).unwrapped
                if "max_episode_steps" not in settings
                else gymnasium.make(f"zoogym/{game.title()}-v0", **settings)
            )
        ]
        * 3
    )
    assert native.seed(dummy.seed(5)) == [5, 6, 7]
    both((native, dummy), lambda env: (env.reset(), env.reset_infos))
    return native, dummy


def both(envs, call):
    ours, theirs = map(call, envs)
    assert_alike(ours, theirs)
    return theirs


def play(envs, steps):
    def step(env, actions):
        *arrays, infos = env.step(actions)
        for info in infos:
            info.pop("opponents", None)
            if "episode" in info:
                returned = info["episode"]["r"]
                info["episode"] = (
                    returned if env is envs[0] else pytest.approx(returned, abs=1e-4),
                    info["episode"]["l"],
                )
        return *arrays, infos, env.reset_infos

    generator, ended = np.random.default_rng(0), 0
    for _ in range(steps):
        actions = pick(both(envs, lambda env: env.env_method("action_masks")), generator)
        actions[generator.random(3) < 0.03] = 63
        ended += both(envs, lambda env, actions=actions: step(env, actions))[2].sum()
    return ended


@pytest.mark.parametrize("limit", [{}, {"max_episode_steps": 4}], ids=str)
def test_resets_and_steps_are_alike(game, limit):
    envs = pair(game, **limit)
    assert play(envs, 60) > 5
    both(envs, lambda env: env.reset())
    play(envs, 5)


def test_every_public_member_is_there():
    native, dummy = pair()
    own_buffers = {"actions", "keys", "buf_obs", "buf_dones", "buf_rews", "buf_infos"}
    assert {name for name in dir(dummy) if not name.startswith("_")} - own_buffers <= set(dir(native))
    for name in ("num_envs", "metadata", "render_mode", "observation_space", "action_space"):
        assert getattr(native, name) == getattr(dummy, name)
    assert isinstance(native.unwrapped, VecEnv)


@pytest.mark.parametrize("indices", [None, 1, [2, 0], -1])
def test_attributes_are_read_and_set_alike(indices):
    envs = native, dummy = pair(render_mode="ansi")
    native.set_attr("shaping", 2.0, indices)
    dummy.env_method("set_wrapper_attr", "shaping", 2.0, indices=indices)  # its own `set_attr` stops at a wrapper
    play(envs, 20)
    for name in ("shaping", "seat", "render_mode", "action_space"):
        both(envs, lambda env, name=name: env.get_attr(name, indices))
    for name in ("action_masks", "render"):
        both(envs, lambda env, name=name: env.env_method(name, indices=indices))
    both(envs, lambda env: [env.has_attr(name) for name in ("action_masks", "game", "nothing", "step_wait")])
    both(envs, lambda env: [env.env_is_wrapped(kind, indices) for kind in (Monitor, gymnasium.wrappers.TimeLimit)])
    both(envs, lambda env: env.env_method("reset", seed=3, indices=indices))
    play(envs, 5)


def test_set_attr_takes_effect_or_says_that_it_does_not():
    env, generator = make_vec_env("okavango", 4, seed=0), np.random.default_rng(0)
    env.reset()
    env.set_attr("shaping", 1.0)
    assert any(env.step(pick(env.action_masks(), generator))[1].any() for _ in range(10))
    for name in ("shapping", "opponents", "players", "num_envs"):
        with pytest.warns(UserWarning, match=f"setting {name} changes nothing"):
            env.set_attr(name, 3)
    with pytest.raises(InputError, match="shaping must be"):
        env.set_attr("shaping", "much")
    with pytest.raises(InputError, match="num_envs is fixed"):
        env.num_envs = 8


def test_reset_infos_have_the_masks():
    env = make_vec_env("zoo", 3, seed=0)
    env.reset()
    assert np.array_equal([info["action_mask"] for info in env.reset_infos], env.action_masks())


def test_get_images_gives_a_picture_a_game():
    env = make_vec_env("okavango", 2, seed=0, render_mode="rgb_array")
    env.reset()
    assert [image.shape for image in env.get_images()] == [(750, 1080, 3)] * 2


def test_pictures_are_alike():
    envs = pair("okavango", render_mode="rgb_array", seat=1)
    assert len(both(envs, lambda env: env.get_images())) == 3
    assert both(envs, lambda env: env.render()).shape == (1500, 2160, 3)


@pytest.mark.parametrize(
    "call",
    [lambda env: env.get_images(), lambda env: env.render(), lambda env: (env.set_options({"game": 1}), env.reset())],
)
def test_both_warn_alike(call):
    for env in pair():
        with pytest.warns(UserWarning, match="render|option 'game'"):
            call(env)


def test_without_a_seed_it_draws_one_as_sb3_does():
    def start():
        env = make_vec_env("okavango", 8, seat=1)
        np.random.seed(0)
        env.seed()
        return env.reset()

    assert np.array_equal(start(), start())


def test_an_evaluation_that_ignores_masks_is_told_what_to_use():
    envs = [make_vec_env("zoo", 2, on_illegal="raise") for _ in range(2)]
    with pytest.raises(InputError, match="MaskableEvalCallback"):
        MaskablePPO("MlpPolicy", envs[0], n_steps=32).learn(1, callback=EvalCallback(envs[1], eval_freq=1, verbose=0))


def test_a_model_loads_by_the_name_that_it_was_saved_under(tmp_path):
    model = MaskablePPO("MlpPolicy", make_vec_env("zoo", 2))
    model.save(tmp_path / "m")
    assert load_agent(tmp_path / "m", "zoo").fingerprint == load_agent(model, "zoo").fingerprint


def test_a_model_that_was_trained_under_vec_normalize_warns_and_its_advice_works(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    env = VecNormalize(make_vec_env("zoo", 4, seed=0), clip_obs=3)
    model = MaskablePPO("MlpPolicy", env, n_steps=32, n_epochs=1, seed=0).learn(128)
    model.save("model")
    for given in (MaskablePPO.load("model"), "model.zip"):
        with pytest.warns(UserWarning, match="VecNormalize") as caught:
            unaware = load_agent(given, "zoo")
    save, name, function = str(caught[0].message).split("`")[1::2]
    names = {"numpy": np, "env": env, "model": model}
    eval(save, names)
    positions = [played("zoo", moves) for moves in range(0, 200, 5)]
    moves = [
        [agent.choose(position) for position in positions]
        for agent in (load_agent(eval(function, names), "zoo"), load_agent(name, "zoo"), unaware)
    ]
    assert moves[0] == moves[1] != moves[2]
    rows = [match("zoo", [agent, "greedy"], 4, max_rounds=9).rows for agent in (name, eval(function, names))]
    assert np.array_equal(*rows)
    env.save("stats.pkl")
    with pytest.raises(InputError, match="a pickle is never read"):
        load_agent("model.zip(statistics='stats.pkl')", "zoo")


def test_normalised_rewards_alone_give_no_warning(tmp_path):
    env = VecNormalize(make_vec_env("zoo", 4, seed=0), norm_obs=False)
    MaskablePPO("MlpPolicy", env, n_steps=16, n_epochs=1).learn(1).save(tmp_path / "model")
    with warnings.catch_warnings(action="error"):
        assert load_agent(tmp_path / "model", "zoo").widths == []
