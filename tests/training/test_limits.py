"""A limit bounds the whole run, and each part of the run gets its share."""

import json
import shutil

import pytest

from tests.support import DATA, ROOT
from zoogym.envs import InputError
from zoogym.training.folder import read_progress, read_run
from zoogym.training.recipe import first_stage_of, make_recipe, read_recipe
from zoogym.training.train import train

TINY = {"game": "okavango", "num_envs": 16, "rollout_steps": 8, "widths": [4], "evaluation_games": 0}
TINY |= {"options": {"max_rounds": 2}}


def steps_of_stages(folder):
    return [read_progress(stage).steps for stage in (folder / "first-stage", folder)]


def test_a_short_lookahead_run_meets_its_opponent_after_imitating(tmp_path):
    recipe = make_recipe({"game": "zoo", "method": "lookahead", "steps": 6000, "num_envs": 12, "evaluation_games": 0})
    seen = []
    train(recipe, tmp_path, on_progress=lambda progress: seen.append((progress.steps, progress.games)))
    assert seen[-1][1] >= recipe.num_envs
    assert 3000 <= max(steps for steps, games in seen if not games) < 6000


@pytest.mark.parametrize(
    ("limit", "imitating", "playing"),
    [({"steps": 1024}, 4, 4), ({"steps": 1}, 1, 1), ({"minutes": 1e-9}, 1, 1)],
    ids=str,
)
def test_imitation_takes_at_most_half_of_a_run(limit, imitating, playing, tmp_path):
    has_played = []
    recipe = make_recipe(TINY | limit | {"imitate": "greedy"})
    train(recipe, tmp_path, on_progress=lambda progress: has_played.append(progress.games > 0))
    assert has_played == [False] * imitating + [True] * playing


def test_a_run_can_be_all_imitation_on_request(tmp_path):
    recipe = make_recipe(TINY | {"steps": 512, "imitate": "greedy", "imitation_share": 1})
    progress = train(recipe, tmp_path).progress
    assert (progress.steps, progress.games) == (512, 0)


@pytest.mark.parametrize(
    ("changes", "first", "second"),
    [
        ({}, (0, 42_000_000), (0, 3_500_000)),
        ({"minutes": 13}, (12, 0), (1, 0)),
        ({"steps": 1300}, (0, 1200), (0, 100)),
    ],
)
def test_a_flags_limit_is_shared_as_the_recipes_own_are(changes, first, second):
    recipe = read_recipe(ROOT / "training" / "recipes" / "okavango-champion.toml", changes)
    stage = first_stage_of(recipe)
    assert [stage.minutes, stage.steps, recipe.minutes, recipe.steps] == pytest.approx([*first, *second])
    assert make_recipe(recipe.as_dict()) == recipe


def test_minutes_bound_a_first_stage_but_default_minutes_do_not():
    recipe = make_recipe(TINY | {"minutes": 2, "first_stage": {"steps": 10**9}})
    assert (first_stage_of(recipe).minutes, recipe.minutes) == (1, 1)
    recipe = make_recipe(TINY | {"first_stage": {"steps": 10**9}})
    assert (first_stage_of(recipe).minutes, recipe.minutes) == (0, 3)


def test_a_resumed_runs_new_limit_counts_its_finished_first_stage(cli, tmp_path):
    train(make_recipe(TINY | {"steps": 512, "first_stage": {"gamma": 0.5}}), "run")
    assert steps_of_stages(tmp_path / "run") == [256, 256]
    for flags, is_used_up in [(["--steps", 1024], False), (["--steps", 1024], True), ([], True)]:
        said = cli("train", "--out", "run", "--resume", *flags).err
        assert ("nothing more was trained" in said) == is_used_up
        assert steps_of_stages(tmp_path / "run") == [256, 768]
    assert "took 256 steps" in cli("train", "--out", "run", "--resume", "--steps", 200, status=2).err
    with pytest.raises(InputError, match="another first_stage"):
        train(make_recipe(TINY | {"steps": 512, "first_stage": {"gamma": 0.6}}), "run", resume=True)


def test_the_stages_of_a_stored_run_keep_their_own_limits(tmp_path):
    run = shutil.copytree(DATA / "formats" / "staged-run-2", tmp_path / "run")
    assert "steps" not in json.loads((run / "run.json").read_text())["recipe"]["first_stage"]
    train(read_run(run), run, resume=True)
    assert steps_of_stages(run) == [256, 256]
