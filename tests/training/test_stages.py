"""A recipe with a first stage is two runs, one starting from the other."""

import pytest

from zoogym.benchmarks.analysis import read_runs
from zoogym.envs import InputError
from zoogym.training.folder import read_run
from zoogym.training.recipe import make_recipe
from zoogym.training.train import train

TINY = {"game": "okavango", "widths": [8], "num_envs": 4, "steps": 200, "evaluation_games": 0, "imitate": "greedy"}
TINY |= {"options": {"max_rounds": 9}}
FIRST = {"steps": 400, "learning_rate": 0.01}


@pytest.mark.parametrize("method", [{"method": "lookahead"}, {"method": "ppo", "rollout_steps": 8}], ids=str)
def test_it_gives_what_two_runs_give(method, tmp_path):
    train(make_recipe(TINY | method | FIRST), tmp_path / "first")
    second = make_recipe(TINY | method | {"start_from": str(tmp_path / "first"), "imitate": ""})
    staged = train(make_recipe(TINY | method | {"first_stage": FIRST}), tmp_path / "staged")
    assert staged.policy.fingerprint == train(second, tmp_path / "second").policy.fingerprint
    assert read_run(tmp_path / "staged" / "first-stage") == read_run(tmp_path / "first")


def test_a_run_that_is_stopped_in_its_first_stage_goes_on_through_both(cli, tmp_path):
    def interrupt(progress):
        raise KeyboardInterrupt

    recipe = make_recipe(TINY | {"method": "lookahead", "first_stage": FIRST})
    assert train(recipe, tmp_path / "runs" / "a", on_progress=interrupt).interrupted
    assert not (tmp_path / "runs" / "a" / "policy.json").exists()
    done = cli("train", "--out", "runs/a", "--resume", "--json")
    assert 200 <= done.json["steps"] < 400
    in_first_stage = ["first stage" in line for line in done.err.splitlines() if "steps at" in line]
    assert (in_first_stage[0], in_first_stage[-1]) == (True, False)
    assert set(read_runs(tmp_path / "runs").step_limit) == {200, 400}


@pytest.mark.parametrize(
    ("stage", "message"),
    [
        (3, "first_stage must be a dict"),
        ({"stpes": 1}, "unknown recipe field 'stpes'"),
        ({"gamma": 2}, "gamma must be"),
        ({"options": 2}, "options must be"),
        ({"options": {"players": 9}}, "players"),
        ({"widths": [4]}, "widths is set for the whole run"),
        ({"first_stage": {}}, "first_stage is set for the whole run"),
    ],
)
def test_a_bad_first_stage_is_refused_before_any_training(stage, message):
    with pytest.raises(InputError, match=message):
        make_recipe(TINY | {"first_stage": stage})
