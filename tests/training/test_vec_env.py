"""The native VecEnv against `DummyVecEnv` over the single environment, method by method; and SB3's models."""

import copy
import pickle

import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy as evaluate_with_masks
from stable_baselines3.common.callbacks import EvalCallback
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecNormalize

from tests.support import assert_alike, pick
from zoogym.agents import load_agent
from zoogym.envs import InputError
from zoogym.training import make_vec_env


def pair(game="zoo", **settings):
    settings = {"max_rounds": 3, "shaping": 0.5, "on_illegal": "forfeit", "opponents": ["random", "greedy"]} | settings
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


def test_set_attr_takes_effect_or_is_refused():
    env, generator = make_vec_env("okavango", 4, seed=0), np.random.default_rng(0)
    env.reset()
    env.set_attr("shaping", 1.0)
    assert any(env.step(pick(env.action_masks(), generator))[1].any() for _ in range(10))
    for name in ("shapping", "seat", "players", "num_envs", "action_space"):
        with pytest.raises(InputError, match=f"setting {name} would change nothing"):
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
    [lambda env: env.get_images(), lambda env: env.render(), lambda env: (env.set_options({"colour": 1}), env.reset())],
)
def test_both_warn_alike(call):
    for env in pair():
        with pytest.warns(UserWarning, match="render|option 'colour'"):
            call(env)


def test_without_a_seed_it_draws_one_as_sb3_does():
    def start():
        env = make_vec_env("okavango", 8, seat=1)
        np.random.seed(0)
        env.seed()
        return env.reset()

    assert np.array_equal(start(), start())


def test_an_evaluation_that_ignores_masks_is_told_what_to_use():
    envs = [make_vec_env("zoo", 2) for _ in range(2)]
    with pytest.raises(InputError, match="MaskableEvalCallback"):
        MaskablePPO("MlpPolicy", envs[0], n_steps=32).learn(1, callback=EvalCallback(envs[1], eval_freq=1, verbose=0))


@pytest.mark.parametrize("kind", ["native", "single"])
def test_an_evaluation_that_ignores_masks_gives_no_score(kind):
    env = make_vec_env("okavango", 4, seed=0)
    model = load_agent("pretrained", "okavango").to_sb3(env)
    env = env if kind == "native" else Monitor(gymnasium.make("zoogym/Okavango-v0"))
    with pytest.raises(InputError, match="its own evaluate_policy"):
        evaluate_policy(model, env, 8)
    assert evaluate_with_masks(model, env, 8)[0] > 0


def test_the_one_action_space_samples_for_each_slot_in_turn(game):
    env = VecNormalize(make_vec_env(game, 5, seed=0, max_rounds=3))
    env.reset()
    ended = 0
    for envs in (env, copy.deepcopy(env.venv)):
        for _ in range(40):
            ended += envs.step(np.array([envs.action_space.sample() for _ in range(5)]))[2].sum()
    assert ended > 10


def test_a_saved_model_holds_a_plain_action_space(tmp_path):
    MaskablePPO("MlpPolicy", make_vec_env("zoo", 2)).save(tmp_path / "model")
    assert type(MaskablePPO.load(tmp_path / "model", make_vec_env("zoo", 2)).action_space) is gymnasium.spaces.Discrete


@pytest.mark.parametrize("observation", ["vector", "masked", "planes"])
@pytest.mark.parametrize("dtype", ["uint8", np.uint8])
def test_bytes_are_refused_as_sb3_would_misread_them(observation, dtype):
    with pytest.raises(InputError, match="leave dtype at float32"):
        make_vec_env("okavango", 2, observation=observation, dtype=dtype)


def test_a_games_option_is_refused_at_a_reset():
    env = make_vec_env("zoo", 2)
    env.set_options({"players": 5})
    with pytest.raises(InputError, match="cannot change players"):
        env.reset()
    env.set_options({})
    assert env.reset().shape[0] == 2


def test_the_seeds_that_it_gives_back_play_the_same_games():
    env = make_vec_env("okavango", 4, seat=1)
    seeds = env.seed(3)
    first = env.reset()
    assert env.get_attr("np_random_seed") == seeds
    env.seed(seeds)
    assert np.array_equal(env.reset(), first)


def test_a_league_sets_opponents_for_some_slots_and_reads_who_sat():
    env, generator = (
        make_vec_env("zoo", 4, seed=0, lineups=[["expert", "random"]], max_rounds=2),
        np.random.default_rng(0),
    )
    env.reset()
    env.set_attr("opponents", {"greedy": 1, "random": 0}, indices=[1, -1])
    assert env.get_attr("lineups") == [[["expert", "random"]], None] * 2
    met = [[] for _ in range(4)]
    for _ in range(60):
        _, _, dones, infos = env.step(pick(env.action_masks(), generator))
        for slot in np.flatnonzero(dones):
            met[slot].append([env.opponent_names[number] for number in infos[slot]["opponents"]])
    assert [games[:3] for games in met[:2]] == [
        [["expert", "random"]] * 3,
        [["expert", "random"], *[["greedy"] * 2] * 2],
    ]
    assert met[3][1] == met[1][1]


def test_a_model_that_is_set_again_plays_with_its_new_weights():
    env = make_vec_env("okavango", 2, seed=0)
    model, prints = MaskablePPO("MlpPolicy", env, n_steps=8, batch_size=16, n_epochs=1), set()
    for _ in range(2):
        env.set_attr("opponents", [model])
        prints |= {getattr(agent, "fingerprint", None) for agent in env.games.seated.agents}
        assert load_agent(model, "okavango").fingerprint in prints
        model.learn(16)
    assert pickle.loads(pickle.dumps(env)).opponent_names == env.opponent_names


def test_a_model_loads_by_the_name_that_it_was_saved_under(tmp_path):
    model = MaskablePPO("MlpPolicy", make_vec_env("zoo", 2))
    model.save(tmp_path / "m")
    assert load_agent(tmp_path / "m", "zoo").fingerprint == load_agent(model, "zoo").fingerprint
