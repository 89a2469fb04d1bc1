"""The log of a training loop that is the user's own."""

import json
import os
import shutil

import pytest
import torch

from tests.support import DATA, played, random_policy
from zoogym.agents import load_agent
from zoogym.benchmarks.analysis import mean_curves, read_runs
from zoogym.envs import InputError
from zoogym.training import RunLog
from zoogym.training.budget import training_of


def own_log(folder, **settings):
    usual = {"evaluate_every": 300, "evaluate_against": "random", "curve_games": 2, "method": "mine", "max_rounds": 2}
    return RunLog(folder, "okavango", **usual | settings)


def steps_of_points(folder):
    return [point["steps"] for point in json.loads((folder / "evaluations.json").read_text())["points"]]


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*.*")}


def network(activation):
    return torch.nn.Sequential(torch.nn.Linear(592, 8), activation, torch.nn.Linear(8, 261))


def test_a_resumed_log_says_where_to_go_on_and_refuses_to_go_back(tmp_path):
    log = own_log(tmp_path, checkpoint_steps=100)
    for steps in (0, 300, 400):
        log.note(random_policy("okavango"), steps)
    del log
    before = contents(tmp_path)

    log = own_log(tmp_path, checkpoint_steps=100, resume=True)
    for steps in (0, 350):
        with pytest.raises(InputError, match="is at 400 steps, and cannot go back"):
            log.note(network(torch.nn.ReLU()), steps)
    assert log.note(network(torch.nn.ReLU()), log.steps) == []
    assert contents(tmp_path) == before

    checkpoint = tmp_path / "checkpoints" / "step-000000000400.safetensors"
    log.note(network(torch.nn.ReLU()), 400, last=True)
    assert steps_of_points(tmp_path) == [300, 400]
    assert checkpoint.read_bytes() == before[checkpoint]


def test_a_log_holds_its_folder_until_it_is_closed(tmp_path):
    first = own_log(tmp_path)
    with pytest.raises(InputError, match="in use by another RunLog"):
        own_log(tmp_path / ".." / tmp_path.name, resume=True)
    first.note("greedy", 10, last=True)
    first.note("greedy", 20)  # takes the folder again
    first.close()
    with own_log(tmp_path, resume=True) as second:
        with pytest.raises(InputError, match="in use by another RunLog"):
            first.note("greedy", 30)
        second.note("greedy", 300)
    with pytest.raises(InputError, match="another log has written"):
        first.note("greedy", 600)
    assert steps_of_points(tmp_path) == [10, 300]


def test_a_damaged_record_of_what_was_spent_is_refused(tmp_path):
    own_log(tmp_path).close()
    for text, cause in [('{"format": 2}', "it has format 2"), ('{"format": 1, "steps": "many"}', "steps must be")]:
        (tmp_path / "spent.json").write_text(text)
        with pytest.raises(InputError, match=f"spent.json: {cause}"):
            own_log(tmp_path, resume=True)


def test_a_log_overwrites_no_run(tmp_path):
    own_log(tmp_path / "own").close()
    shutil.copytree(DATA / "release-0.2" / "ppo-run", tmp_path / "trained")
    for name, settings, cause in [
        ("own", {}, "add resume=True"),
        ("own", {"resume": True, "seed": 5}, "a run with seed 0"),
        ("trained", {"resume": True}, "already holds a run"),
    ]:
        with pytest.raises(InputError, match=cause):
            own_log(tmp_path / name, **settings)


def test_the_folder_plays_as_the_latest_policy_of_any_kind(tmp_path):
    pytest.importorskip("onnxruntime")
    log = own_log(tmp_path, checkpoint_steps=100)
    positions = [played("okavango", moves) for moves in range(0, 40, 2)]
    for steps, activation in [(300, torch.nn.ReLU()), (600, torch.nn.GELU()), (700, torch.nn.ReLU())]:
        module = network(activation)
        log.note(module, steps)
        saved = load_agent(tmp_path, "okavango")
        assert list(map(saved.choose, positions)) == list(map(load_agent(module, "okavango").choose, positions))
        assert training_of(tmp_path)["steps"] == steps
    assert not (tmp_path / "policy.onnx").exists()
    assert load_agent(tmp_path / "checkpoints/step-000000000600.onnx", "okavango").spec.name == "okavango"
    with pytest.raises(InputError, match="does not count decisions"):
        mean_curves(read_runs(tmp_path), "decisions")


@pytest.mark.parametrize(("agent", "cause"), [("greedy", "only a network"), ("nobody", "unknown agent")])
def test_an_agent_that_cannot_be_saved_is_refused_at_the_first_note(agent, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        own_log(tmp_path, checkpoint_steps=10**6).note(agent, 0)


def test_a_network_of_nan_is_refused_as_such_and_the_last_good_one_stays(tmp_path):
    log = own_log(tmp_path, checkpoint_steps=300)
    log.note(random_policy("okavango"), 300)
    before = contents(tmp_path)
    diverged = network(torch.nn.GELU())
    diverged[0].weight.data.fill_(float("nan"))
    with pytest.raises(InputError, match=r"NaN|finite"):
        log.note(diverged, 600)
    assert contents(tmp_path) == before


def test_a_picture_that_a_viewer_holds_open_does_not_end_the_loop(tmp_path, monkeypatch):
    def replace(draft, target):
        if os.fspath(target).endswith(".png"):
            raise PermissionError(13, "The process cannot access the file")
        os.rename(draft, target)

    monkeypatch.setattr(os, "replace", replace)
    with pytest.warns(UserWarning, match=r"curve\.png was not drawn"):
        assert len(own_log(tmp_path).note("greedy", 300)) == 1


@pytest.mark.parametrize(
    ("folder", "steps"),
    [(DATA / "release-0.2" / "own-loop", 200), (DATA / "formats" / "spent-1", 400)],
    ids=["0.2", "1"],
)
def test_a_stored_log_goes_on(folder, steps, tmp_path):
    folder = shutil.copytree(folder, tmp_path / "run")
    stored = json.loads((folder / "evaluations.json").read_text())
    named = {name: stored[name] for name in ("method", "seed")}
    with RunLog(folder, stored["game"], evaluate_every=100, resume=True, **named, **stored["options"]) as log:
        assert log.steps == training_of(folder)["steps"] == steps
