"""What a recipe or a flag sets takes effect, or is refused."""

import json
import os
import shutil
from pathlib import Path
from unittest import mock

import pytest

from tests.support import DATA, ROOT
from zoogym.envs import InputError
from zoogym.training.local_ray import ray_session
from zoogym.training.recipe import make_recipe, read_recipe
from zoogym.training.train import train
from zoogym.training.unused_fields import unused_fields

TINY = {"game": "okavango", "num_envs": 16, "widths": [4], "evaluation_games": 0, "steps": 1}
TINY |= {"options": {"max_rounds": 2}}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"method": "lookahead", "gamma": 0.5}, "gamma would do nothing with the method lookahead"),
        ({"exploration": 0.1}, "exploration would do nothing with the method ppo"),
        ({"imitation_steps": 5, "pool_size": 3}, "imitation_steps .* without imitate; pool_size .* without 'self'"),
        ({"method": "lookahead", "house_opponents": ["greedy"]}, "house_opponents .* without house_rules"),
        ({"shaping": 0, "final_shaping": 0, "keep_potential": False}, "keep_potential .* without shaping"),
        ({"yardstick": "expert"}, "yardstick .* without evaluation_games"),
        ({"first_stage": {"temperature": 2}}, "first_stage.temperature .* with the method ppo"),
        ({"pool_size": 3, "first_stage": {"gamma": 0.5}}, "pool_size .* without 'self'"),
        ({"imitate": "expert", "first_stage": {"imitate": "greedy"}}, "imitate .* beside the first stage's own"),
    ],
)
def test_a_field_that_would_do_nothing_is_refused_before_anything_is_written(fields, message, tmp_path):
    with pytest.raises(InputError, match=message):
        train(make_recipe(TINY | fields), tmp_path / "run")
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize(
    "fields",
    [
        {"pool_size": 3, "first_stage": {"opponents": ["self"]}},
        {"pool_size": 3, "opponents": ["self"], "first_stage": {"opponents": ["greedy"]}},
        {"imitation_steps": 5, "first_stage": {"imitate": "greedy"}},
    ],
)
def test_a_field_that_either_stage_uses_is_accepted(fields, tmp_path):
    assert not train(make_recipe(TINY | fields), tmp_path).interrupted


@pytest.mark.parametrize("path", sorted((ROOT / "training" / "recipes").glob("*.toml")), ids=lambda path: path.stem)
def test_the_shipped_recipes_have_no_such_field(path):
    for changes in [{"game": "zoo"}, {"game": "okavango"}] if path.stem == "exploit" else [{}]:
        assert not unused_fields(read_recipe(path, changes))


def test_a_stored_run_with_such_fields_resumes(cli):
    shutil.copytree(DATA / "formats" / "staged-run-2", "run")
    assert json.loads(Path("run/run.json").read_text())["recipe"]["pool_size"] == 3
    assert cli("train", "--out", "run", "--resume", "--json").json["steps"] == 256


def test_ppo_is_measured_against_its_yardstick_also_when_it_is_resumed(cli):
    train(make_recipe(TINY | {"opponents": ["greedy"], "yardstick": "random", "evaluation_games": 2}), "run")
    found = cli("train", "--out", "run", "--resume", "--json").json
    assert [evaluation["opponent"] for evaluation in found["evaluations"]] == ["greedy", "random"]
    with pytest.raises(InputError, match="unknown agent"):
        train(make_recipe(TINY | {"yardstick": "nobody", "evaluation_games": 2}), "other")
    assert not Path("other").exists()


def test_exploit_refuses_a_recipes_opponents_and_takes_its_yardstick(cli):
    tiny = "num_envs = 16\nwidths = [4]\nevaluation_games = 2\nsteps = 1\n"
    command = ["exploit", "okavango", "greedy", "--recipe", "tiny.toml", "--option", "max_rounds=2", "--json"]
    Path("tiny.toml").write_text(tiny + 'opponents = ["expert"]')
    assert "opponents would do nothing" in cli(*command, status=2).err
    Path("tiny.toml").write_text(tiny + 'yardstick = "random"')
    assert cli(*command).json["opponent"] == "greedy"


def test_workers_are_refused_on_a_cluster_that_is_already_running(monkeypatch):
    monkeypatch.setattr("zoogym.training.local_ray.import_ray", lambda local: mock.Mock(is_initialized=lambda: True))
    with pytest.raises(InputError, match="workers would do nothing"), ray_session("local", workers=2):
        pass
