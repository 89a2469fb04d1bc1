import json
import random
import re
import runpy
import shutil
import signal
import subprocess
import time
import zipfile

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecMonitor, VecNormalize

from tests.support import DATA, ROOT, ZOOGYM, pick, played
from tests.training.test_lookahead import learner_of
from zoogym.agents import Policy, load_agent
from zoogym.benchmarks import match
from zoogym.envs import InputError
from zoogym.training import make_vec_env
from zoogym.training.folder import read_progress, read_run
from zoogym.training.opponent_pool import OpponentPool
from zoogym.training.recipe import make_recipe, read_recipe
from zoogym.training.train import train
from zoogym.training.unused_fields import without_unused_fields

TINY = {"num_envs": 16, "rollout_steps": 16, "minibatch": 128, "widths": [16], "evaluation_games": 6}
TINY_TOML = "".join(f"{name} = {value}\n" for name, value in TINY.items())


def single(**settings):
    return gymnasium.make("zoogym.envs:zoogym/Zoo-v0", on_illegal="raise", max_rounds=4, **settings)


def test_sb3_conformance(game):
    check_env(gymnasium.make(f"zoogym.envs:zoogym/{game.title()}-v0").unwrapped)


def test_the_native_vec_env_steps_like_dummy_vec_env(game):
    native = make_vec_env(game, 1, seed=3, max_rounds=3)
    dummy = VecMonitor(DummyVecEnv([lambda: gymnasium.make(f"zoogym.envs:zoogym/{game.title()}-v0", max_rounds=3)]))
    dummy.seed(3)
    last, generator, episodes = native.reset(), np.random.default_rng(0), 0
    assert np.array_equal(last, dummy.reset())
    for _ in range(80):
        actions = pick(native.env_method("action_masks"), generator)
        ours, theirs = native.step(actions), dummy.step(actions)
        np.testing.assert_equal(ours[:3], theirs[:3])
        assert not np.shares_memory(last, last := ours[0])
        if ours[2][0]:
            own, other, episodes = ours[3][0], theirs[3][0], episodes + 1
            for key in ("terminal_observation", "TimeLimit.truncated", "is_success"):
                np.testing.assert_equal(own[key], other[key])
            assert (own["episode"]["r"], own["episode"]["l"]) == (other["episode"]["r"], other["episode"]["l"])
    assert episodes >= 3


@pytest.mark.filterwarnings("ignore:The environment is already wrapped")
@pytest.mark.parametrize("kind", ["native", "dummy", "subprocess"])
def test_maskable_ppo_runs_under_sb3s_wrappers(kind):
    def wrapped():
        if kind == "native":
            return VecNormalize(VecMonitor(make_vec_env("zoo", 2, on_illegal="raise", max_rounds=4)))
        return VecNormalize(
            VecMonitor(DummyVecEnv([single] * 2) if kind == "dummy" else SubprocVecEnv([single] * 2, "fork"))
        )

    env, other = wrapped(), wrapped()
    evaluation = MaskableEvalCallback(other, n_eval_episodes=4, eval_freq=32, verbose=0)
    model = MaskablePPO("MlpPolicy", env, n_steps=32, n_epochs=1).learn(128, callback=evaluation)
    env.close()
    other.close()
    assert len(model.ep_info_buffer) > 0
    assert -0.5 <= evaluation.last_mean_reward <= 1


@pytest.mark.parametrize(
    "settings", [{}, {"activation_fn": torch.nn.ReLU, "net_arch": {"pi": [8], "vf": [4, 4]}}, {"net_arch": []}]
)
def test_an_sb3_model_plays_live_and_from_its_zip(settings, tmp_path, monkeypatch):
    model = MaskablePPO("MlpPolicy", make_vec_env("zoo", 2), policy_kwargs=settings, seed=0)
    model.save(tmp_path / "model.zip")
    with monkeypatch.context() as without_pickle:
        for module in ("pickle", "cloudpickle"):
            without_pickle.setattr(f"{module}.loads", None)
        live, loaded = load_agent(model, "zoo"), load_agent(tmp_path / "model.zip", "zoo")
    assert isinstance(live, Policy)
    for position in (played("zoo", moves) for moves in range(0, 100, 5)):
        action = model.predict(position.observation(), action_masks=position.action_mask(), deterministic=True)[0]
        assert live.choose(position) == loaded.choose(position) == position.move_of(action)
    with pytest.raises(InputError, match="does not fit okavango"):
        load_agent(tmp_path / "model.zip", "okavango")


def test_a_model_that_cannot_be_rebuilt_is_refused_with_advice(tmp_path):
    model = MaskablePPO("MlpPolicy", make_vec_env("zoo", 2), policy_kwargs={"activation_fn": torch.nn.GELU})
    model.save(tmp_path / "gelu.zip")
    with pytest.raises(InputError, match="Load the model yourself"):
        load_agent(tmp_path / "gelu.zip", "zoo")
    position = played("zoo", 5)
    action = model.predict(position.observation(), action_masks=position.action_mask(), deterministic=True)[0]
    assert load_agent(model, "zoo").choose(position) == position.move_of(action)


def test_a_zip_that_hides_an_object_among_its_weights_is_refused(tmp_path):
    MaskablePPO("MlpPolicy", make_vec_env("zoo", 2)).save(tmp_path / "model.zip")
    torch.save({"weight": random.Random()}, tmp_path / "policy.pth")
    with zipfile.ZipFile(tmp_path / "model.zip") as good, zipfile.ZipFile(tmp_path / "bad.zip", "w") as bad:
        bad.writestr("data", good.read("data"))
        bad.write(tmp_path / "policy.pth", "policy.pth")
    with pytest.raises(InputError, match="more than weights"):
        load_agent(tmp_path / "bad.zip", "zoo")


@pytest.mark.parametrize("teaching", [{}, {"imitate": "expert", "imitation_share": 1}], ids=["rewards", "imitation"])
def test_a_short_run_learns(teaching, tmp_path):
    values = {"game": "zoo", "options": {"max_rounds": 20}, "opponents": ["random"], "widths": [32], "steps": 60_000}
    values["evaluation_games"] = 0
    policy = train(
        make_recipe(values | {"num_envs": 128, "rollout_steps": 16, "minibatch": 256} | teaching), tmp_path
    ).policy
    assert match("zoo", [policy, "random", "random"], 300, max_rounds=20).agents.low[0] > 0.6


@pytest.mark.usefixtures("pictures")
def test_train_leaves_a_whole_run_and_never_overwrites_it(cli, tmp_path):
    (tmp_path / "tiny.toml").write_text(TINY_TOML + "checkpoint_seconds = 0\n")
    arguments = ["train", "okavango", "--recipe", "tiny.toml", "--out", "run", "--steps", 512, "--seed", 3]
    assert "win share against sparring" in cli(*arguments).out.splitlines()[-1]
    run = tmp_path / "run"
    assert (read_run(run).seed, json.loads((run / "run.json").read_text())["versions"]["torch"][0]) == (3, "2")
    assert json.loads((run / "policy.json").read_text())["layout"] == "okavango-effects-1"
    assert (run / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert b"train/value_loss" in next(run.glob("tensorboard/*")).read_bytes()
    assert len(list(run.glob("checkpoints/*.safetensors"))) == 2
    assert cli("match", "okavango", "run", "random", "--games", 2, "--json").json["games"] == 2
    assert "--resume" in cli(*arguments, status=2).err
    assert "another seed" in cli("train", "--out", "run", "--resume", "--seed", 4, status=2).err
    assert cli("train", "--out", "run", "--resume", "--steps", 768, "--json").json["steps"] == 768


def test_a_run_repeats_with_its_seed_and_can_start_from_another(tmp_path):
    recipe = make_recipe(TINY | {"game": "zoo", "steps": 512})
    first, again = (train(recipe, tmp_path / name).policy for name in "ab")
    assert first.fingerprint == again.fingerprint
    frozen = TINY | {"game": "zoo", "steps": 1, "start_from": str(tmp_path / "a"), "learning_rate": 0, "seed": 1}
    assert train(make_recipe(frozen), tmp_path / "c").policy.fingerprint == first.fingerprint
    with pytest.raises(InputError, match=r"widths = \[16\]"):
        train(make_recipe(frozen | {"widths": [8]}), tmp_path / "d")


SELF_PLAY = TINY | {
    "game": "zoo",
    "options": {"max_rounds": 3},
    "variants": [{"players": 2}, {"players": 5}],
    "opponents": ["self", "greedy"],
    "snapshot_steps": 256,
    "pool_size": 2,
    "final_shaping": 0,
    "steps": 2048,
}


def test_self_play_resumes_with_its_optimiser_pool_and_counters(tmp_path):
    recipe = make_recipe(SELF_PLAY)
    outcome = train(recipe, tmp_path)
    resumed = learner_of(recipe, tmp_path)
    live = [member for member in outcome.progress.pool if not member.is_retired]
    assert [member.is_snapshot for member in live] == [False, True, True]
    assert (resumed.pool.opponents, resumed.progress.games) == (live, outcome.progress.games)
    assert (resumed.policy().fingerprint, resumed.policy().shaping) == (outcome.policy.fingerprint, 0)
    states = list(resumed.network.optimizer.state.values())
    assert {int(state["step"]) for state in states} == {2048 // 128 * recipe.epochs}
    assert all(state["exp_avg_sq"].any() for state in states)


def test_variants_are_mixed_and_an_opponent_stays_for_its_game():
    env = make_vec_env("zoo", 64, ["greedy", "random"], 0, variants=[{"players": 2}, {"players": 5}], max_rounds=9)
    env.reset()
    generator, sizes = np.random.default_rng(0), set()
    for step in range(120):
        env.games.set_opponents(env.games.seated.agents, [step % 2, 1 - step % 2])
        before = env.games.seated.seatings["agents"].copy()
        _, _, dones, infos = env.step(pick(env.action_masks(), generator))
        assert np.array_equal(before[~dones], env.games.seated.seatings["agents"][~dones])
        sizes |= {len(info["opponents"]) for info in infos if "opponents" in info}
    assert sizes == {1, 4}


def test_the_pool_prefers_whom_the_learner_loses_to():
    pool = OpponentPool(["self"], 2, [], lambda member: member.name)
    for name in ("easy", "hard"):
        pool.add_snapshot(name, set())
    for _ in range(500):
        pool.note_game([0], 1.0)
        pool.note_game([1], 0.0)
    assert pool.odds()[1] > 10 * pool.odds()[0] > 0
    pool.add_snapshot("new", seated={0, 1})
    assert (pool.agents, pool.odds()[0]) == (["easy", "hard", "new"], 0)


def kill_training(folder, delay):
    """Gives the last step that was reported as saved."""
    arguments = "train zoo --recipe tiny.toml --out run --resume --minutes 2 --opponents self --option max_rounds=5"
    with subprocess.Popen([*ZOOGYM, *arguments.split()], cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        said = next(line for line in process.stderr if line.startswith("saved"))
        time.sleep(delay)
        process.kill()
        said += process.stderr.read()
    assert (process.returncode, "Traceback" in said) == (-signal.SIGKILL, False)
    return int(re.findall(r"saved at step ([\d,]+)\n", said)[-1].replace(",", ""))


@pytest.mark.parametrize("kills", [1, pytest.param(20, marks=pytest.mark.slow)])
def test_a_killed_run_resumes(kills, cli, tmp_path):
    (tmp_path / "tiny.toml").write_text(TINY_TOML + "checkpoint_seconds = 0\nsnapshot_steps = 512\npool_size = 2\n")
    generator = random.Random(0)
    steps = 0
    for kill in range(kills):
        saved = kill_training(tmp_path, delay=generator.random() if kill else 0)
        assert steps < saved <= load_agent(tmp_path / "run", "zoo").about["steps"]
        steps = read_progress(tmp_path / "run").steps
        assert saved <= steps
    assert cli("train", "--out", "run", "--resume", "--steps", steps + 1, "--json").json["steps"] == steps + 256


class PressesCtrlC:
    def __init__(self):
        self.calls = 0

    def choose_batch(self, decisions):
        self.calls += 1
        if self.calls == 200:
            signal.raise_signal(signal.SIGINT)
        return decisions.action_mask.argmax(axis=1)


def test_ctrl_c_saves(cli, tmp_path):
    (tmp_path / "tiny.toml").write_text(TINY_TOML)
    arguments = ["--recipe", "tiny.toml", "--out", "run", "--opponents", f"{__name__}:PressesCtrlC"]
    said = cli("train", "okavango", *arguments, status=130).err
    steps = load_agent(tmp_path / "run", "okavango").about["steps"]
    assert steps == read_progress(tmp_path / "run").steps > 0
    assert f"saved at step {steps:,}" in said
    assert "--out run --resume" in said


@pytest.mark.usefixtures("pictures")
def test_a_run_of_format_1_still_resumes(tmp_path):
    run = shutil.copytree(DATA / "formats" / "run-1", tmp_path / "run")
    recipe = make_recipe(read_run(run).as_dict() | {"steps": 768})
    assert train(recipe, run, resume=True).progress.steps == read_progress(DATA / "formats" / "run-1").steps + 256


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_recipe_reads_however_it_was_saved(encoding, tmp_path):
    (tmp_path / "recipe.toml").write_text(
        'game = "ZOO"\r\n\r\n  epochs =\xa03 \r\n[options]\r\nplayers = 4\r\n', encoding
    )
    expected = make_recipe({"game": "zoo", "epochs": 3, "options": {"players": 4}})
    assert read_recipe(tmp_path / "recipe.toml", {}) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("epoch = 3", "unknown recipe field 'epoch'"),
        ("gamma = 2", "gamma must be a number from 0 to 1"),
        ("widths = []", "widths must be a list"),
        ("minibatch = 1000", "must divide"),
        ('evaluate_against = ["self"]', "must name other agents"),
        ("num_envs = 65536\nrollout_steps = 65536", "at most 2,097,152"),
        ("variants = [{players = 9}]", "players must be"),
        ('game = "okavango"', "is for 'okavango', not zoo"),
        ("a" + ".a" * 40 + " = 1", "nested too deeply"),
        ("epochs 3", "not valid TOML.*line 1"),
    ],
)
def test_a_bad_recipe_is_refused(text, cause, tmp_path):
    (tmp_path / "recipe.toml").write_text(text)
    with pytest.raises(InputError, match=f"recipe.toml(, line 1|(?=: n)): .*{cause}"):
        read_recipe(tmp_path / "recipe.toml", {"game": "zoo"})


def test_the_committed_recipe_is_the_one_that_made_the_shipped_policy(game):
    recipe = read_recipe(ROOT / "training" / "recipes" / f"{game}.toml", {})
    stored = {"observation": "vector"} | load_agent("pretrained", game).about["recipe"]
    assert without_unused_fields(make_recipe(stored)).in_effect() == recipe.in_effect()
    for name in ("champion", "champion-2", "sparring"):
        recipe = read_recipe(ROOT / "training" / "recipes" / f"{game}-{name}.toml", {})
        assert make_recipe(load_agent(name, game).about["recipe"]) == recipe


def test_exploit_reports_the_gain_over_the_fair_share(cli, tmp_path):
    (tmp_path / "tiny.toml").write_text(TINY_TOML)
    found = cli("exploit", "zoo", "greedy", "--recipe", "tiny.toml", "--steps", 256, "--json").json
    assert found["gain"] == pytest.approx(found["win_share"] - 1 / 3)
    assert found["exploitability_at_least"] == 0
    assert load_agent(found["out"], "zoo").about["recipe"]["opponents"] == ["greedy"]


def test_the_pettingzoo_example_keeps_one_trajectory_a_seat(capsys):
    example = runpy.run_path(str(ROOT / "examples" / "sb3_pettingzoo.py"))
    env = example["OneSeat"](max_rounds=150)
    for seed in range(3):
        env.reset(seed=seed)
        while True:
            _, reward, terminated, truncated, _ = env.step(env.action_masks().argmax())
            if terminated or truncated:
                break
            assert (reward, env.table.agent_selection) == (0, env.learner)
        assert reward == -0.5
    example["main"](steps=256, games=6)
    assert "win share" in capsys.readouterr().out
