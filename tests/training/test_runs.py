"""A run's folder stays whole, readable and bounded."""

import errno
import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import torch

from tests.support import DATA
from zoogym.agents import load_agent
from zoogym.benchmarks import match
from zoogym.envs import InputError
from zoogym.training.folder import read_progress, read_run
from zoogym.training.recipe import make_recipe
from zoogym.training.train import train

TINY = {"game": "okavango", "num_envs": 16, "rollout_steps": 8, "widths": [4], "evaluation_games": 10, "steps": 128}
TINY |= {"options": {"max_rounds": 2}}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and not path.name.startswith(".")}


def test_python_leaves_the_result_that_the_command_does_and_a_match_agrees(tmp_path):
    recipe = make_recipe(TINY | {"game": "zoo", "seed": 3, "evaluation_games": 250, "opponents": ["random"]})
    policy = train(recipe, tmp_path).policy
    (found,) = json.loads((tmp_path / "result.json").read_text())["evaluations"]
    expected = match("zoo", [policy, "random", "random"], 250, seed=3, max_rounds=2).summary["agents"][0]
    assert found == {"opponent": "random"} | {key: expected[key] for key in found.keys() - {"opponent"}}
    assert found.keys() >= {"games", "win_share", "interval", "wins", "draws", "losses"}


def test_a_share_that_is_all_draws_says_so(cli):
    Path("tiny.toml").write_text("num_envs = 16\nrollout_steps = 8\nwidths = [4]\nevaluation_games = 10\n")
    result = cli("train", "okavango", "--recipe", "tiny.toml", "--steps", 256, "--option", "max_rounds=1")
    assert "50.0%" in result.out
    assert "wins 0, draws 10, losses 0" in result.out
    assert "win share 50.0% (wins 0, draws " in result.err


def test_a_run_with_a_huge_curve_resumes_and_the_curve_is_thinned(tmp_path):
    train(make_recipe(TINY), tmp_path)
    tensors = safetensors.numpy.load_file(tmp_path / "resume.safetensors")
    progress = json.loads(tensors["progress"].tobytes())
    progress["curve"] = [[point, point + 1 / 3, 100, 0.25 + point % 2 / 2] for point in range(20_000)]
    tensors["progress"] = np.frombuffer(json.dumps(progress).encode().ljust(5_000_000), np.uint8)
    safetensors.numpy.save_file(tensors, tmp_path / "resume.safetensors")
    assert train(make_recipe(TINY | {"steps": 256}), tmp_path, resume=True).progress.steps == 256
    curve = read_progress(tmp_path).curve
    assert len(curve) <= 4000
    assert (curve[5]["games"], curve[5]["win_share"], curve[5]["wins"]) == (1000, 0.5, None)
    assert sum(point["games"] for point in curve) >= 2_000_000


def test_a_run_whose_state_is_missing_is_not_started_again_over_its_policy(tmp_path):
    train(make_recipe(TINY), tmp_path)
    (tmp_path / "resume.safetensors").unlink()
    before = contents(tmp_path)
    with pytest.raises(InputError, match="--start-from"):
        train(make_recipe(TINY | {"steps": 256}), tmp_path, resume=True)
    assert contents(tmp_path) == before


LONG = TINY | {"opponents": ["self"], "snapshot_steps": 1, "pool_size": 2, "checkpoint_seconds": 0, "steps": 128 * 24}


def test_checkpoints_and_snapshots_are_bounded(tmp_path):
    train(make_recipe(LONG), tmp_path)
    assert [len(list(tmp_path.glob(f"{name}/*.json"))) for name in ("checkpoints", "pool")] == [20, 2]
    (tmp_path / "checkpoints" / "step-000000000001.json").write_text("mine")
    train(make_recipe(LONG | {"steps": 128 * 32, "keep_checkpoints": 4}), tmp_path, resume=True)
    mine, *steps = sorted(int(path.stem[5:]) // 128 for path in tmp_path.glob("checkpoints/*.json"))
    assert (mine, len(steps), steps[-1], max(np.diff([0, *steps])) <= 12) == (0, 4, 32, True)
    train(make_recipe(LONG | {"steps": 128 * 40, "keep_checkpoints": 0}), tmp_path, resume=True)
    assert [len(list(tmp_path.glob(f"{name}/*.json"))) for name in ("checkpoints", "pool")] == [13, 10]


@pytest.mark.parametrize("name", ["run-2", "run-3", "run-4"])
def test_a_stored_run_resumes(name, tmp_path):
    run = shutil.copytree(DATA / "formats" / name, tmp_path / "run")
    assert train(make_recipe(read_run(run).as_dict() | {"steps": 384}), run, resume=True).progress.steps == 384


def test_a_run_that_diverges_says_so_and_keeps_its_last_good_checkpoint(tmp_path):
    deep = TINY | {"widths": [256] * 8, "final_learning_rate": 1.0}
    with pytest.raises(InputError, match=r"training diverged.*nothing was saved"):
        train(make_recipe(deep | {"learning_rate": 1.0}), tmp_path / "at once")
    rising = deep | {"learning_rate": 0.0}
    good = train(make_recipe(rising), tmp_path / "later").policy
    with pytest.raises(InputError, match=r"training diverged.*last good checkpoint is kept"):
        train(make_recipe(rising | {"steps": 128 * 3}), tmp_path / "later", resume=True)
    assert load_agent(tmp_path / "later", "okavango").fingerprint == good.fingerprint


def test_a_stored_curve_of_lists_has_named_fields():
    stored = DATA / "release-0.2" / "ppo-run"
    text = safetensors.numpy.load_file(stored / "resume.safetensors")["progress"].tobytes()
    names = ("steps", "seconds", "games", "win_share", "wins", "draws")
    curve = read_progress(stored).curve
    assert [[point[name] for name in names] for point in curve] == json.loads(text)["curve"] != []
    assert all(point["wins"] + point["draws"] + point["losses"] == point["games"] for point in curve)


def test_a_log_that_cannot_be_written_costs_one_line_and_not_the_run(cli, monkeypatch):
    def full_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("torch.utils.tensorboard.SummaryWriter.flush", full_disk)
    Path("tiny.toml").write_text("num_envs = 16\nrollout_steps = 8\nwidths = [4]\nevaluation_games = 0\n")
    result = cli("train", "okavango", "--recipe", "tiny.toml", "--steps", 256, "--json")
    assert (result.json["steps"], result.err.count("No space left"), "Traceback" in result.err) == (256, 1, False)


def test_tensorboard_reads_the_log(tmp_path):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    train(make_recipe(TINY | {"steps": 512}), tmp_path)
    log = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert {event.value for event in log.Scalars("rollout/win_share")} == {0.5}


class Killed(BaseException):
    """Nothing tidies up after it."""


def kill_after(steps):
    def watch(progress):
        if progress.steps >= steps:
            raise Killed

    return watch


def test_a_run_that_is_killed_again_and_again_keeps_its_number_of_checkpoints(tmp_path):
    recipe = make_recipe(TINY | {"checkpoint_seconds": 0, "keep_checkpoints": 3, "steps": 128 * 40})
    for rollouts in range(1, 13):
        with pytest.raises(Killed):
            train(recipe, tmp_path, resume=True, on_save=kill_after(128 * rollouts))
        assert len(list(tmp_path.glob("checkpoints/*"))) == 2 * min(rollouts, 3)


def test_a_resumed_run_drops_the_snapshots_of_steps_that_were_never_saved(tmp_path):
    values = LONG | {"checkpoint_seconds": 1e6, "steps": 128}
    train(make_recipe(values), tmp_path)
    with pytest.raises(Killed):
        train(make_recipe(values | {"steps": 128 * 9}), tmp_path, resume=True, on_progress=kill_after(128 * 5))
    progress = train(make_recipe(values | {"steps": 256}), tmp_path, resume=True).progress
    live = {member.name for member in progress.pool if not member.is_retired}
    assert {f"pool/{path.stem}" for path in tmp_path.glob("pool/*")} == live


def test_no_result_describes_an_earlier_policy(tmp_path):
    def interrupt(progress):
        raise KeyboardInterrupt

    train(make_recipe(TINY), tmp_path)
    longer = make_recipe(TINY | {"steps": 512})
    assert train(longer, tmp_path, resume=True, on_progress=interrupt).progress.steps == 256
    assert not (tmp_path / "result.json").exists()
    train(longer, tmp_path, resume=True)
    assert json.loads((tmp_path / "result.json").read_text())["steps"] == 512


def logged_steps(folder):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    return [event.step for event in EventAccumulator(str(folder / "tensorboard")).Reload().Scalars("time/fps")]


def test_the_log_has_each_step_once_after_a_kill(tmp_path):
    def copy_as_a_kill_leaves_it(progress):
        if progress.steps == 640:
            shutil.copytree(tmp_path / "run", tmp_path / "killed")

    train(make_recipe(TINY | {"steps": 256}), tmp_path / "run")
    recipe = make_recipe(TINY | {"steps": 768})
    train(recipe, tmp_path / "run", resume=True, on_progress=copy_as_a_kill_leaves_it)
    train(recipe, tmp_path / "killed", resume=True)
    assert logged_steps(tmp_path / "killed") == list(range(128, 769, 128))


def test_torch_gets_no_more_threads_than_the_process_has_cores(tmp_path, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    before, seen = torch.get_num_threads(), []
    torch.set_num_threads(4)
    try:
        train(make_recipe(TINY), tmp_path, on_progress=lambda _: seen.append(torch.get_num_threads()))
        assert (seen, torch.get_num_threads()) == ([1], 4)
    finally:
        torch.set_num_threads(before)


def test_a_run_that_is_stopped_in_its_last_evaluation_is_not_finished(tmp_path):
    def interrupt(done):
        raise KeyboardInterrupt

    assert train(make_recipe(TINY), tmp_path, on_evaluation=interrupt).interrupted
    assert not (tmp_path / "result.json").exists()
