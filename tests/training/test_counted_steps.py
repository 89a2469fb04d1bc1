"""The method lookahead learns from every step that it counts."""

import shutil

import pytest
import safetensors.numpy

from zoogym.training.recipe import make_recipe
from zoogym.training.train import train

# With a minibatch of more than a rollout, Adam takes one step for each rollout that is learnt from.
TINY = {"game": "okavango", "method": "lookahead", "widths": [8], "num_envs": 4, "minibatch": 10**6}
TINY |= {"options": {"max_rounds": 6}, "yardstick": "", "evaluation_games": 0, "checkpoint_seconds": 0}


def rollouts_learnt_from(folder):
    return int(safetensors.numpy.load_file(folder / "resume.safetensors").get("value.0.bias:step", 0))


@pytest.mark.parametrize("limit", [{"steps": 1}, {"steps": 200}, {"decisions": 600}, {"minutes": 1e-9}], ids=str)
def test_at_every_save(limit, tmp_path):
    counts = []

    def compare(progress):
        counts.append((progress.games / TINY["num_envs"], rollouts_learnt_from(tmp_path)))

    train(make_recipe(TINY | limit), tmp_path, on_save=compare)
    assert counts
    assert counts == [(rollouts, rollouts) for rollouts in range(1, len(counts) + 1)]


def test_after_ctrl_c_and_after_a_kill(tmp_path):
    def interrupt(progress):
        shutil.copytree(tmp_path / "stopped", tmp_path / "killed", dirs_exist_ok=True)
        if progress.games > TINY["num_envs"]:
            raise KeyboardInterrupt

    recipe = make_recipe(TINY | {"steps": 300})
    assert train(recipe, tmp_path / "stopped", on_progress=interrupt).interrupted
    for folder in (tmp_path / "stopped", tmp_path / "killed"):
        progress = train(recipe, folder, resume=True).progress
        assert rollouts_learnt_from(folder) == progress.games / TINY["num_envs"]


def test_the_games_after_the_imitation_are_learnt_from(tmp_path):
    progress = train(make_recipe(TINY | {"game": "zoo", "imitate": "greedy", "steps": 1}), tmp_path).progress
    assert (progress.games, rollouts_learnt_from(tmp_path)) == (TINY["num_envs"], 2)
